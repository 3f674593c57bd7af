"""Builds the packages of a release into target/packages: each as a folder, and as an archive of that."""

import argparse
import hashlib
import json
import shutil
import subprocess
import tarfile
from dataclasses import dataclass
from pathlib import Path

import cargo
from cargo import HERE, ROOT, WASM, WINDOWS, Platform

BINDINGS = ROOT / "bindings"
OUT = cargo.TARGET / "packages"
SHARED_LIBRARIES = (".so", ".dylib", ".dll")
# A system's names in a Unity plug-in's settings: as the editor's, and as a player's.
UNITY_SYSTEMS = {"linux": ("Linux", "Linux64"), "macos": ("OSX", "OSXUniversal"), "windows": ("Windows", "Win64")}


@dataclass
class Plan:
    platforms: list[Platform]
    is_debug: bool
    version: str

    def build(self, package: str, where: Platform) -> list[Path]:
        profile = "release" if package == "townclock" else "library"
        return cargo.build(package, where, "dev" if self.is_debug else profile)


def copy(folder: Path, *sources: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for source in sources:
        if source.is_dir():
            shutil.copytree(source, folder / source.name, ignore=shutil.ignore_patterns("bin", "obj", "*.pack"))
        else:
            shutil.copy(source, folder)


def shared_library(package: str, where: Platform, plan: Plan) -> Path:
    return next(it for it in plan.build(package, where) if it.suffix in SHARED_LIBRARIES)


def write_manifest(source: Path, folder: Path, plan: Plan) -> None:
    manifest = json.loads(source.read_bytes())
    (folder / source.name).write_text(json.dumps({**manifest, "version": plan.version}, indent=2) + "\n")


def binary(folder: Path, plan: Plan) -> None:
    for where in plan.platforms:
        copy(folder / where.name, *plan.build("townclock", where))


def c(folder: Path, plan: Plan) -> None:
    copy(folder, BINDINGS / "c/include", BINDINGS / "c/example")
    for where in plan.platforms:
        copy(folder / where.name, *plan.build("townclock-c", where))


def dotnet(folder: Path, plan: Plan) -> None:
    copy(folder, BINDINGS / "dotnet/Runtime")
    write_manifest(BINDINGS / "dotnet/package.json", folder, plan)
    settings = {}
    for where in plan.platforms:
        library = shared_library("townclock-c", where, plan)
        copy(folder / "Plugins" / where.name, library)
        settings[folder / "Plugins" / where.name / library.name] = unity_plugin_settings(where)
    # Unity skips a file of a package that has no .meta, and knows it again by the GUID in that.
    for path in list(folder.rglob("*")):
        guid = hashlib.sha256(f"townclock/{path.relative_to(folder).as_posix()}".encode()).hexdigest()[:32]
        rest = "folderAsset: yes\n" if path.is_dir() else settings.get(path, "")
        path.with_name(f"{path.name}.meta").write_text(f"fileFormatVersion: 2\nguid: {guid}\n{rest}")


def unity_plugin_settings(where: Platform) -> str:
    editor, player = UNITY_SYSTEMS[where.system]
    processor = where.processor.replace("arm64", "ARM64")
    entries = [
        ("Any:", 0, "{}"),
        ("Editor: Editor", 1, f"{{CPU: {processor}, DefaultValueInitialized: true, OS: {editor}}}"),
    ]
    entries.append((f"Standalone: {player}", 1, f"{{CPU: {processor}}}"))
    data = (f"  - first:\n      {a}\n    second:\n      enabled: {b}\n      settings: {c}\n" for a, b, c in entries)
    return "PluginImporter:\n  serializedVersion: 2\n  platformData:\n" + "".join(data)


def wasm(folder: Path, plan: Plan) -> None:
    source = BINDINGS / "wasm"
    copy(folder, source / "index.js", source / "index.d.ts", source / "messages.d.ts")
    write_manifest(source / "package.json", folder, plan)
    module = next(it for it in cargo.build("townclock-c", WASM, "wasm") if it.suffix == ".wasm")
    shutil.copy(module, folder / "townclock.wasm")


def godot(folder: Path, plan: Plan) -> None:
    source, addon = BINDINGS / "godot", folder / "addons/townclock"
    copy(folder, source / "project.godot", source / "addons", source / "demo")
    copy(addon, *ROOT.glob("LICENSE-*"))
    for where in plan.platforms:
        copy(addon / "bin" / where.name, shared_library("townclock-godot", where, plan))
    townclock = plan.build("townclock", HERE)[0]
    subprocess.run([townclock, "build", folder / "demo/seeds", "--out", folder / "demo/town.pack"], check=True)


PACKAGES = {it.__name__: it for it in (binary, c, dotnet, wasm, godot)}


def archive(folder: Path, plan: Plan) -> Path:
    name = f"townclock-{folder.name}-{plan.version}"
    if folder.name not in ("dotnet", "wasm"):
        return Path(shutil.make_archive(str(OUT / name), "zip", folder))
    # As npm and Unity's package manager take it.
    with tarfile.open(OUT / f"{name}.tgz", "w:gz") as tarball:
        tarball.add(folder, "package")
    return OUT / f"{name}.tgz"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="PACKAGE", help=f"of {', '.join(PACKAGES)}; by default, all")
    parser.add_argument("--windows", action="store_true", help="cross-compile for Windows too, with MinGW-w64")
    parser.add_argument("--debug", action="store_true", help="compile native code quickly, to run slowly")
    arguments = parser.parse_args()
    for name in set(arguments.names) - set(PACKAGES):
        parser.error(f"there is no package {name}; name some of {', '.join(PACKAGES)}")
    platforms = [HERE, WINDOWS] if arguments.windows and HERE.system != "windows" else [HERE]
    plan = Plan(platforms, arguments.debug, cargo.version())
    for name in arguments.names or PACKAGES:
        shutil.rmtree(OUT / name, ignore_errors=True)
        copy(OUT / name, *ROOT.glob("LICENSE-*"))
        PACKAGES[name](OUT / name, plan)
        print(f"wrote {archive(OUT / name, plan)}")


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        raise SystemExit(f"{error.cmd[0]} has failed; docs/embedding.md says what each package needs") from None

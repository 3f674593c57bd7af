"""Builds the native parts, for this machine or another."""

import json
import os
import platform
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")


@dataclass(frozen=True)
class Platform:
    system: str
    processor: str
    # None for this machine.
    triple: str | None = None

    @property
    def name(self) -> str:
        return f"{self.system}-{self.processor}"


SYSTEM = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)
HERE = Platform(SYSTEM, {"amd64": "x86_64", "aarch64": "arm64"}.get(platform.machine().lower(), platform.machine()))
WINDOWS = Platform("windows", "x86_64", "x86_64-pc-windows-gnu")
WASM = Platform("web", "wasm32", "wasm32-unknown-unknown")


def version() -> str:
    metadata = subprocess.check_output(["cargo", "metadata", "--no-deps", "--format-version", "1"], cwd=ROOT)
    return str(json.loads(metadata)["packages"][0]["version"])


def for_another_machine(triple: str) -> tuple[list[str], dict[str, str]]:
    """Cargo's flags and environment. CROSS_RUST names the `bin` folder of another toolchain for such builds."""
    path = os.pathsep.join(filter(None, [os.environ.get("CROSS_RUST"), os.environ["PATH"]]))
    rustc = shutil.which("rustc", path=path) or "rustc"
    library = subprocess.check_output([rustc, "--print", "target-libdir", "--target", triple], text=True)
    flags = ["--target", triple, "--target-dir", str(TARGET / "cross")]
    if Path(library.strip()).exists():
        return flags, {"PATH": path}
    if triple == WINDOWS.triple:
        # RUSTC_BOOTSTRAP brings longer symbol names, and MinGW's linker takes only 10 MB of them in an object file.
        flags += ["--config", f"target.{triple}.rustflags=['-Zunstable-options', '-Csymbol-mangling-version=legacy']"]
    # Without the target's standard library, it is built from the component rust-src.
    return [*flags, "-Zbuild-std"], {"PATH": path, "RUSTC_BOOTSTRAP": "1"}


def build(package: str, where: Platform, profile: str) -> list[Path]:
    """Gives the package's binary or libraries."""
    flags, environment = for_another_machine(where.triple) if where.triple else ([], {})
    command = ["cargo", "build", "--locked", "--package", package, "--profile", profile, *flags]
    command.append("--message-format=json-render-diagnostics")
    lines = subprocess.check_output(command, cwd=ROOT, env={**os.environ, **environment}).splitlines()
    artifacts = [it for it in map(json.loads, lines) if it["reason"] == "compiler-artifact"]
    return [Path(name) for name in artifacts[-1]["filenames"]]

"""Builds the programs that the tests run, from the packages in target/packages. Each is built once."""

import hashlib
import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from functools import cache
from pathlib import Path

TESTS = Path(__file__).parent
ROOT = TESTS.parents[1]
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
PACKAGES = TARGET / "packages"
SCRATCH = TARGET / "binding-tests"
LINUX, WINDOWS = "linux-x86_64", "windows-x86_64"
BINARY = PACKAGES / "binary" / LINUX / "townclock"
ENVIRONMENT = {
    **os.environ,
    "LD_LIBRARY_PATH": str(PACKAGES / "dotnet/Plugins" / LINUX),
    "WINEPREFIX": str(SCRATCH / "wine"),
    "WINEDEBUG": "-all",
    "XDG_DATA_HOME": str(SCRATCH / "data"),
    "CHROMIUM": os.environ.get("CHROMIUM") or shutil.which("chromium") or "chromium",
}


def run(*command, cwd=None, **variables):
    environment = {**ENVIRONMENT, **variables}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=1200, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@contextmanager
def started(*command):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=ENVIRONMENT, encoding="utf-8", **pipes) as process:
        try:
            yield process
            process.stdin.close()
            process.wait(60)
        finally:
            process.kill()


@contextmanager
def server(*flags, program=(BINARY,)):
    with started(*program, "serve", *flags, "--listen", "127.0.0.1:0", "--log", "warn", "--verify-contracts") as it:
        yield "http://" + it.stdout.readline().split()[-1]
        it.kill()


@cache
def folder(name):
    shutil.rmtree(SCRATCH / name, ignore_errors=True)
    (SCRATCH / name).mkdir(parents=True)
    return SCRATCH / name


@cache
def pack():
    run(BINARY, "build", "--demo", cwd=folder("pack"))
    return folder("pack") / "town.pack"


@cache
def pack_of_another_build():
    """Its image is of no use, so it is read as a later release would read it."""
    fields, body = pack().read_bytes()[:28], pack().read_bytes()[60:]
    body, count = re.subn(rb"\x12\x10[0-9a-f]{16}\x1a", b"\x12\x10of another build\x1a", body)
    assert count == 1
    (folder("pack") / "other.pack").write_bytes(fields + hashlib.sha256(fields + body).digest() + body)
    return folder("pack") / "other.pack"


C_FLAGS = ["-std=c99", "-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror", f"-I{PACKAGES}/c/include"]


@cache
def c_program(source, *flags):
    program, libraries = folder("c") / source.stem, PACKAGES / "c" / LINUX
    # This kind of search path outranks LD_LIBRARY_PATH, which leads to the C# package's copy.
    linking = [f"-L{libraries}", f"-Wl,--disable-new-dtags,-rpath,{libraries}", "-ltownclock_c"]
    run("cc", *C_FLAGS, *flags, source, "-o", program, *linking)
    return program


@cache
def windows():
    """A folder with the binary and the library."""
    here = folder("windows")
    shutil.copy(PACKAGES / "binary" / WINDOWS / "townclock.exe", here)
    shutil.copy(PACKAGES / "c" / WINDOWS / "townclock_c.dll", here)
    run("x86_64-w64-mingw32-gcc", "-shared", TESTS / "c/process_prng.c", "-o", here / "bcryptprimitives.dll")
    run("wine", here / "townclock.exe", "--version")
    return here


@cache
def windows_program(source, *flags):
    program, library = windows() / f"{source.stem}.exe", PACKAGES / "c" / WINDOWS / "libtownclock_c.dll.a"
    run("x86_64-w64-mingw32-gcc", *C_FLAGS, *flags, source, library, "-static", "-o", program)
    return program


@cache
def dotnet():
    """A folder with Townclock.dll and Calls.exe, compiled as Unity would: as C# 9, against .NET Standard alone."""
    here, project = folder("dotnet"), ROOT / "bindings/dotnet/Example"
    sdk = Path(run("dotnet", "msbuild", project, "-getProperty:MSBuildExtensionsPath").stdout.strip())
    compiler = ["dotnet", sdk / "Roslyn/bincore/csc.dll", "-nologo", "-nostdlib", "-langversion:9", "-warnaserror"]
    compiler += ["-warn:9", f"-reference:{sdk}/ref/netstandard.dll"]
    sources = (PACKAGES / "dotnet/Runtime").glob("*.cs")
    run(*compiler, "-target:library", "-out:Townclock.dll", *sources, cwd=here)
    run(*compiler, "-reference:Townclock.dll", "-out:Calls.exe", *(TESTS / "dotnet").glob("*.cs"), cwd=here)
    options = '{"rollForward": "Major", "framework": {"name": "Microsoft.NETCore.App", "version": "6.0.0"}}'
    (here / "Calls.runtimeconfig.json").write_text(f'{{"runtimeOptions": {options}}}')
    return here


@cache
def godot():
    """The command that runs a script of `godot/` in the packaged demo."""
    here = folder("godot")
    shutil.copytree(PACKAGES / "godot", here, dirs_exist_ok=True)
    shutil.copytree(TESTS / "godot", here / "tests")
    run(BINARY, "build", "flat.json", "--out", "flat.pack", cwd=here / "tests")
    shutil.copy(pack(), here / "tests/crowd.pack")
    # Godot crashes at the end of an --import in which it has discovered an extension.
    (here / ".godot").mkdir()
    (here / ".godot/extension_list.cfg").write_text("res://addons/townclock/townclock.gdextension\n")
    command = ["godot", "--headless", "--no-header", "--path", here]
    assert "ERROR" not in run(*command, "--import").stderr
    return [*command, "--fixed-fps", "60", "--script"]

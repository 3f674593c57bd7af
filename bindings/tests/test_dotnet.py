import socket
import tarfile

import pytest

import programs
from programs import PACKAGES, ROOT, pack, run


@pytest.fixture
def closed_url():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.mark.parametrize("runtime", ["dotnet", "mono"])
def test_a_game_world_copes_with_lost_replies_pages_epochs_and_chunks(runtime, closed_url):
    with programs.server("--demo") as url:
        for source in (pack(), url):
            checks = run(runtime, programs.dotnet() / "Calls.exe", source, "checks", CLOSED_URL=closed_url)
            assert checks.stdout == "all hold\n"


def test_the_example_plays_the_same_with_a_pack_and_a_server(tmp_path):
    run("dotnet", "build", ROOT / "bindings/dotnet/Example", "--output", tmp_path, "--disable-build-servers")
    with programs.server("--demo") as url:
        inside, served = (run("dotnet", tmp_path / "Example.dll", source).stdout for source in (pack(), url))
    assert inside == served
    assert "brann walks to tavern\nbrann begins to eat\n" in inside and inside.endswith("loaded at 13:00\n")


def test_the_library_names_nothing_that_il2cpp_lacks():
    def banned_in(name):
        names = (programs.dotnet() / name).read_bytes()
        return [
            it for it in (b"System.Reflection", b"Activator", b"Process", b"Linq.Expressions") if it + b"\0" in names
        ]

    assert banned_in("Townclock.dll") == []
    assert banned_in("Calls.exe") == [b"System.Reflection", b"Activator"]


def test_each_file_of_the_unity_package_has_a_meta():
    with tarfile.open(next(PACKAGES.glob("townclock-dotnet-*.tgz"))) as tarball:
        names = set(tarball.getnames()) - {"package"}
    assert {"package/package.json", "package/Plugins/windows-x86_64/townclock_c.dll"} < names
    assert {f"{it}.meta" for it in names if not it.endswith(".meta")} == {it for it in names if it.endswith(".meta")}

import pytest

import programs
from programs import PACKAGES, TESTS, run

SEEDS = {"village": PACKAGES / "godot/demo/seeds", "flat": TESTS / "godot/flat.json"}
# The flat scene makes so many mistakes on purpose.
ERRORS = {"village": 0, "flat": 5, "crowd": 0}


def play(script, *arguments):
    done = run(*programs.godot(), f"tests/{script}.gd", "--", *arguments)
    assert done.stdout == "all hold\n", done.stderr
    assert done.stderr.count("ERROR") + done.stderr.count("WARNING") == ERRORS[script], done.stderr


@pytest.mark.parametrize("script", ERRORS)
def test_with_a_pack(script):
    play(script)


@pytest.mark.parametrize("script", SEEDS)
def test_with_a_server(script, tmp_path):
    run(programs.BINARY, "export", SEEDS[script], "--out", tmp_path)
    with programs.server("--seeds", tmp_path) as url:
        play(script, url)


def test_the_villages_own_code_is_under_40_lines():
    demo = PACKAGES / "godot/demo"
    assert 0 < sum(len(script.read_text().splitlines()) for script in demo.rglob("*.gd")) < 40
    assert not any("GDScript" in scene.read_text() for scene in demo.rglob("*.tscn"))

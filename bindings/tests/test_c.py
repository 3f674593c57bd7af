import os
import re

import pytest

import programs
from programs import LINUX, PACKAGES, TESTS, pack, run

EXAMPLE = PACKAGES / "c/example/morning.c"
HEADER = (PACKAGES / "c/include/townclock.h").read_text()
STACK = "-DSTACK_KIB=" + os.environ.get("STACK_KIB", re.search(r"(\d+) KiB", HEADER)[1])


@pytest.mark.parametrize("way", ["shared", "static", "c++", "windows"])
def test_the_example_sends_the_smith_to_lunch(way, tmp_path):
    if way == "shared":
        command = [programs.c_program(EXAMPLE)]
    elif way == "windows":
        command = ["wine", programs.windows_program(EXAMPLE)]
    else:
        command, library = [tmp_path / "morning"], PACKAGES / "c" / LINUX / "libtownclock_c.a"
        compiler = ["cc"] if way == "static" else ["c++", "-fpermissive", "-w"]
        run(*compiler, f"-I{PACKAGES}/c/include", EXAMPLE, library, "-lm", "-o", *command)
    lines = run(*command, pack()).stdout.splitlines()
    assert [line[:3] for line in lines] == ["ok "] * 3
    assert '"navigate":{"locationId":"tavern"' in lines[1] and '"activity":"eat"' in lines[2]


def test_mistakes_are_errors_and_touch_no_memory_that_is_not_theirs():
    program = programs.c_program(TESTS / "c/misuse.c", STACK, "-pthread", "-fsanitize=address")
    assert run(program, pack()).stdout.split() == run(programs.BINARY, "--version").stdout.split()


def test_mistakes_are_errors_on_windows_too():
    program = programs.windows_program(TESTS / "c/misuse.c", STACK, "-pthread")
    assert run("wine", program, pack()).stdout.startswith("townclock ")

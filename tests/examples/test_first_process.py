"""As the first process of a container, which ignores any signal that it has no handler for."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from games import BINARY

AS_THE_FIRST = ["unshare", "--user", "--map-root-user", "--pid", "--fork", "--kill-child"]
ENDLESS = "SELECT trim(printf('%.4000000c', 'a'), printf('%.400000c', 'b') || 'a');"


def is_running_a_seed(pid):
    # SQLite's thread starts after the handlers are in place.
    return any(it.read_text().startswith("sqlx") for it in Path(f"/proc/{pid}/task").glob("*/comm"))


@pytest.mark.parametrize(
    ("command", "code"), [(["check"], 128 + signal.SIGTERM), (["serve", "--listen", "127.0.0.1:0", "--seeds"], 0)]
)
def test_sigterm_stops_a_command_that_is_loading(tmp_path, command, code):
    if subprocess.run([*AS_THE_FIRST, "true"], check=False).returncode != 0:
        pytest.skip("this machine allows no user namespaces")
    (tmp_path / "1_slow.sql").write_text(ENDLESS)
    parent = subprocess.Popen([*AS_THE_FIRST, BINARY, *command, tmp_path])
    try:
        children, deadline = Path(f"/proc/{parent.pid}/task/{parent.pid}/children"), time.monotonic() + 30
        while not ((pid := children.read_text().strip()) and is_running_a_seed(pid)):
            assert time.monotonic() < deadline
            time.sleep(0.01)
        os.kill(int(pid), signal.SIGTERM)
        assert parent.wait(30) == code
    finally:
        parent.kill()

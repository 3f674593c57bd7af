import http.client
import signal
import sqlite3
from contextlib import closing

import pytest

import programs
from programs import ROOT, TESTS, pack, run


def test_the_binary_runs_the_scenarios_and_builds_the_same_pack(tmp_path):
    binary = ["wine", programs.windows() / "townclock.exe"]
    run(*binary, "test", "migrations/seeds", "tests/scenarios", cwd=ROOT)
    for _ in range(2):
        run(*binary, "build", "--demo", cwd=tmp_path)
    assert (tmp_path / "town.pack").read_bytes() == pack().read_bytes()


@pytest.mark.parametrize("way", ["ctrl-c", "the game ends"])
def test_the_server_stops_cleanly(way, tmp_path):
    command = [
        programs.windows() / "townclock.exe",
        "serve",
        "--demo",
        "--db",
        tmp_path / "town.db",
        "--listen",
        "127.0.0.1:0",
    ]
    if way != "ctrl-c":
        command = [programs.windows_program(TESTS / "c/game.c"), " ".join(f'"{it}"' for it in command)]
    with programs.started("wine", *command) as process:
        with closing(http.client.HTTPConnection(process.stdout.readline().split()[-1])) as server:
            embody = '{"worldId": "w", "toTime": 60, "inputs": [{"embody": {"npcId": "brann"}}]}'
            for method, body in [("CreateWorld", '{"worldId": "w"}'), ("Advance", embody)]:
                server.request(
                    "POST", f"/townclock.v1.WorldService/{method}", body, {"content-type": "application/json"}
                )
                assert b'"code"' not in server.getresponse().read()
        if way == "ctrl-c":
            # Wine turns it into the console's event.
            process.send_signal(signal.SIGINT)
        else:
            print(file=process.stdin, flush=True)
        process.stdout.read()
        assert process.wait(60) == 0
    # A clean stop takes the journal into a snapshot, and closes the database.
    assert not (tmp_path / "town.db-wal").exists()
    with closing(sqlite3.connect(tmp_path / "town.db")) as database:
        assert database.execute("SELECT position FROM worlds").fetchall() == [(1,)]

"""The colony example, from nobody to 200 people, through kills and a patch."""

import json
import shutil
import subprocess
import sys

from games import ROOT, Server, play

SEEDS = ROOT / "examples/colony/seeds"
# Every block is another, and the rock face has moved.
PATCH = {
    "items": [{"id": "rock_face", "location": "quarry", "tags": ["Workstation"], "position": [9, 9], "slots": 250}],
    "schedules": [
        {
            "id": "colonist",
            "blocks": [
                {
                    "id": "toil",
                    "start": "08:00",
                    "activity": "work",
                    "location": "@work",
                    "interaction_tag": "Workstation",
                },
                {"id": "rest", "start": "20:00", "activity": "sleep", "location": "@home", "interaction_tag": "Bed"},
            ],
        }
    ],
}


def colony(server, *flags):
    return [sys.executable, ROOT / "examples/python/colony.py", f"127.0.0.1:{server.port}", *flags]


def serve(folder, seeds):
    folder.mkdir()
    return Server(folder, seeds=seeds)


def test_a_colony_grows_is_killed_is_patched_and_leaves_nobody_stuck(tmp_path):
    save, patched = tmp_path / "colony.save", shutil.copytree(SEEDS, tmp_path / "patched")
    (patched / "0002_patch.json").write_text(json.dumps(PATCH))
    servers = [serve(tmp_path / "calm", SEEDS), serve(tmp_path / "killed", SEEDS), serve(tmp_path / "later", patched)]
    calm, killed, later = servers
    try:
        run = play(colony(calm, "--days", "10"))
        story = run.stdout.splitlines()
        assert run.stderr == ""
        assert story[0] == "day 0 12:00 20 work at work"
        assert story[-3:-1] == ["day 9 12:00 200 work at work", "day 10 02:00 200 sleep at home"]
        assert "stuck" not in run.stdout

        for last_words in ("day 2 02:00", "day 5 12:00", "day 8 02:00"):
            with subprocess.Popen(colony(killed), stdout=subprocess.PIPE, text=True) as game:
                assert any(line.startswith(last_words) for line in game.stdout)
                game.kill()
            killed.crash()
        run = play(colony(killed, "--save", save))
        assert (run.stdout.splitlines()[-2:], run.stderr) == (story[-2:], "")

        run = play(colony(later, "--load", save, "--days", "13"))
        lines = run.stdout.splitlines()
        assert run.stderr == ""
        assert int(lines[0].split()[2]) > 200
        assert lines[-3:-1] == ["day 12 12:00 200 work at work", "day 13 02:00 200 sleep at home"]
    finally:
        for server in servers:
            server.kill()

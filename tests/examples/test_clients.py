"""Two processes hand a walking NPC back and forth, and one of them is killed."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle, islice
from math import dist
from pathlib import Path

from games import Server
from town import Town

WAYPOINTS = [[50, 0], [50, 50], [0, 60], [-30, 30], [0, -20]]
TOWN = {
    "locations": [{"id": "wall", "entrance": [0, 0]}],
    "chains": [{"id": "rounds", "actions": [{"action": "patrol", "waypoints": WAYPOINTS, "loop": True}]}],
    "schedules": [
        {"id": "watch", "blocks": [{"start": "00:00", "activity": "idle", "location": "wall", "chain": "rounds"}]}
    ],
    "npcs": [{"id": "sentry", "schedule": "watch"}],
}


def zone(server, *arguments):
    command = [sys.executable, Path(__file__).with_name("zone.py"), str(server.port), *arguments]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def until_it_hangs(process):
    for line in map(json.loads, process.stdout):
        yield line
        if line["what"] == "hanging":
            return


def test_no_order_is_lost_or_carried_out_twice(tmp_path):
    (tmp_path / "seeds").mkdir()
    (tmp_path / "seeds/0001_wall.json").write_text(json.dumps(TOWN))
    server = Server(tmp_path, seeds=tmp_path / "seeds")
    try:
        Town(f"127.0.0.1:{server.port}", "w").start(at=0, seed=0)
        with (
            zone(server, "east", "10", "west") as east,
            zone(server, "west", "20") as west,
            ThreadPoolExecutor() as pool,
        ):
            of_east = pool.submit(list, until_it_hangs(east))
            of_west = list(until_it_hangs(west))
            west.kill()
            print("west is dead", file=east.stdin, flush=True)
            logs = [of_east.result(timeout=120), of_west]
    finally:
        server.kill()

    assert (east.returncode, west.returncode) == (0, -9)
    for log in logs:
        sequences = [line["sequence"] for line in log if "sequence" in line]
        assert sequences == list(range(1, len(sequences) + 1))
        # Every order but the last has one end.
        orders = [line["sequence"] for line in log if line["what"] == "perform"]
        assert [line["order"] for line in log if "order" in line] == orders[:-1]
        assert sum(line["what"] == "released" for line in log) > 10
    done = sorted((line["time"], line["goal"]) for log in logs for line in log if line["what"] == "done")
    assert len(done) >= 30
    # A walk stops a little short of its waypoint.
    reached = [min(WAYPOINTS, key=partial(dist, goal)) for _, goal in done]
    assert reached == list(islice(cycle(WAYPOINTS), len(done)))

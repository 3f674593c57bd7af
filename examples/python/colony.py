"""A colony that grows from nobody to 200 people by inputs alone. Its content is in ../colony/seeds."""

import argparse
import json
import os
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from town import RefusedError, Town, UnansweredError
from townclock.v1 import world_service_pb2 as api
from townclock.v1.npc_pb2 import Npc, NpcState
from townclock.v1.world_input_pb2 import EditWorld, Input, Removal, SetPlaces, Spawn

HOUR, DAY = 3600, 24 * 3600
MORNING, NIGHT = 5 * HOUR, 26 * HOUR
PEOPLE, HOUSES_A_DAY, BEDS = 200, 5, 4
JOBS = ["farm", "quarry"]


def colonists(town: Town) -> list[Npc]:
    request = api.ListNpcsRequest(world_id=town.world_id, page_size=PEOPLE)
    return list(town.call("ListNpcs", request, api.ListNpcsResponse).npcs)


def build(house: str, plot: tuple[int, int], people: list[dict[str, str]], razed: str = "") -> Input:
    """One edit, so that nobody is ever without a bed."""
    beds = [
        {"id": f"{house}_bed_{bed}", "location": house, "tags": ["Bed"], "position": [bed, 2], "seats": 1}
        for bed in range(BEDS)
    ]
    content = {
        "locations": [{"id": house, "position": plot, "entrance": [0, 0]}],
        "links": [{"from": "landing", "to": house}],
        "items": beds,
        "npcs": people,
    }
    remove = [Removal(kind="location", id=razed)] if razed else []
    return Input(edit_world=EditWorld(content_json=json.dumps(content), remove=remove))


def news_of_the_morning(day: int, people: list[Npc]) -> Iterator[Input]:
    for number in range(min(HOUSES_A_DAY, (PEOPLE - len(people)) // BEDS)):
        house = f"house_{day}_{number}"
        names = [f"settler_{day}_{number}_{bed}" for bed in range(BEDS)]
        family = [{"id": name, "schedule": "colonist", "home": house, "work": JOBS[number % 2]} for name in names]
        yield build(house, (20 + 8 * day, 10 * number), family)
        yield from (Input(spawn=Spawn(npc_id=name, location_id="landing")) for name in names)
    if people:
        # Its people are still in bed, and walk out.
        ruin, house = people[day * 13 % len(people)].places["home"], f"rebuilt_{day}"
        yield build(house, (20 + 8 * day, -20), [], razed=ruin)
        homeless = [npc for npc in people if npc.places["home"] == ruin]
        yield from (Input(set_places=SetPlaces(npc_id=npc.id, places={"home": house})) for npc in homeless)
    for npc in people[day % 7 :: 7]:
        job = JOBS[1 - JOBS.index(npc.places["work"])]
        yield Input(set_places=SetPlaces(npc_id=npc.id, places={"work": job}))


def roll_call(town: Town) -> str:
    """Counts people by what they are doing, and at which of their places."""

    def doing(npc: Npc) -> str:
        if npc.doing.state != NpcState.NPC_STATE_ACTIVE or not npc.claims:
            return f"stuck ({npc.doing.why})"
        places = {location: f"at {name}" for name, location in npc.places.items()}
        return f"{npc.doing.block.activity} {places.get(npc.doing.location_id, npc.doing.location_id)}"

    return ", ".join(f"{count} {what}" for what, count in sorted(Counter(map(doing, colonists(town))).items()))


def play(town: Town, days: int) -> None:
    """The world's clock says how far an earlier run got, since a morning's news goes in with the step past it."""
    for day in range(days):
        if town.now < day * DAY + MORNING:
            town.advance(day * DAY + MORNING - 1)
            for news in news_of_the_morning(day, colonists(town)):
                town.tell(news)
            town.advance(day * DAY + MORNING)
        for time in (day * DAY + 12 * HOUR, day * DAY + NIGHT):
            if town.now <= time:
                town.advance(time)
                print(f"day {time // DAY} {time % DAY // HOUR:02}:00 {roll_call(town)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("address", nargs="?", default="127.0.0.1:50051")
    parser.add_argument("--days", type=int, default=10, help="play until so many days are over")
    parser.add_argument("--load", type=Path, help="start from this save")
    parser.add_argument("--save", type=Path, help="save here at the end")
    options = parser.parse_args()
    town = Town(options.address, "colony", os.environ.get("TOWNCLOCK_TOKEN", ""))
    if options.load:
        print(f"loaded, with {len(town.load(options.load.read_bytes()))} changes")
    try:
        town.join()
    except RefusedError as refusal:
        if refusal.reason != "WORLD_NOT_FOUND":
            raise
        town.start(at=0, seed=1)
    play(town, options.days)
    if options.save:
        options.save.write_bytes(town.save())
    print(f"the end, in state {town.describe().state_hash}")


if __name__ == "__main__":
    try:
        main()
    except (RefusedError, UnansweredError, OSError) as error:
        sys.exit(f"error: {error}")

"""A short game in the sample town: python game.py [ADDRESS]"""

import os
import sys

from town import RefusedError, Town, UnansweredError
from townclock.v1.world_command_pb2 import WorldCommand
from townclock.v1.world_input_pb2 import Input, NpcRef, PlayerSlot, Report

HOUR = 3600
# A real game would take this from its frame time.
SECONDS_A_TICK = 60
NEAR_THE_PLAYER = ["brann", "ida", "tilda"]


def say(time: int, text: str) -> None:
    print(f"{time // HOUR % 24:02}:{time // 60 % 60:02} {text}")


class Game:
    """It stands in for an engine: a body takes as long over an order as the order expects."""

    def __init__(self, town: Town) -> None:
        self.town = town
        # For each NPC, its open order's sequence, and when it will be done.
        self.orders: dict[str, tuple[int, int]] = {}

    def obey(self, command: WorldCommand) -> None:
        npc, kind = command.npc_id, command.WhichOneof("kind")
        if kind == "place":
            self.orders.pop(npc, None)
            say(command.time, f"{npc} appears at {command.place.location_id}")
        elif kind == "navigate":
            self.orders[npc] = (command.sequence, command.navigate.trip.stops[-1].time)
            say(command.time, f"{npc} walks to {command.navigate.location_id}")
        elif kind == "perform" and not command.perform.holds:
            self.orders[npc] = (command.sequence, command.time + command.perform.expected_seconds)
        elif kind == "begin_activity":
            say(command.time, f"{npc} begins to {command.begin_activity.block.activity}")
        elif kind == "cancel":
            self.orders.pop(npc, None)

    def play_until(self, time: int) -> None:
        while self.town.now < time:
            now = min(self.town.now + SECONDS_A_TICK, time)
            for npc, (sequence, done_at) in list(self.orders.items()):
                if done_at <= now:
                    del self.orders[npc]
                    self.town.tell(Input(report=Report(npc_id=npc, sequence=sequence)))
            for command in self.town.advance(now):
                self.obey(command)

    def embody_those_near(self) -> None:
        self.orders.clear()
        for npc in NEAR_THE_PLAYER:
            self.town.tell(Input(embody=NpcRef(npc_id=npc)))


def play(town: Town) -> None:
    game = Game(town)
    town.start(at=7 * HOUR, seed=1)
    game.embody_those_near()
    game.play_until(9 * HOUR)

    say(town.now, "the player takes the anvil from brann")
    anvil = PlayerSlot(player_id="player", item_id="anvil", slot=1)
    town.tell(Input(claim_slot=anvil))
    game.play_until(10 * HOUR)
    town.tell(Input(free_slot=anvil))
    game.play_until(11 * HOUR)

    save = town.save()
    say(town.now, "saved")
    town.tell(Input(suspend=NpcRef(npc_id="brann")))
    game.play_until(11 * HOUR + 300)
    say(town.now, "brann loses a fight")
    town.tell(Input(despawn=NpcRef(npc_id="brann")))
    game.play_until(12 * HOUR)

    say(town.now, "the player sleeps for 8 hours")
    for command in town.advance(20 * HOUR, skip=True):
        game.obey(command)

    changes = town.load(save)
    say(town.now, f"loaded, with {len(changes)} changes of content")
    game.embody_those_near()
    game.play_until(13 * HOUR)
    say(town.now, f"the end, in state {town.describe().state_hash}")


if __name__ == "__main__":
    address = sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:50051"
    try:
        play(Town(address, "python-example", os.environ.get("TOWNCLOCK_TOKEN", "")))
    except (RefusedError, UnansweredError) as error:
        sys.exit(f"error: {error}")

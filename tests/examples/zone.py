"""One of two game servers that keep taking a sentry from each other: zone.py PORT CLIENT WAYPOINTS [OTHER].

It prints a line of JSON for all that befalls an order. Without OTHER it hangs in the middle of a walk, after so many
waypoints and hand-overs. With OTHER it drops that client when a line comes on its input, and ends so many waypoints on.
"""

import itertools
import json
import select
import signal
import sys

from town import Town
from townclock.v1 import world_service_pb2 as api
from townclock.v1.world_input_pb2 import INPUT_OUTCOME_APPLIED, DropClient, Input, NpcRef, Report

port, client, waypoints, *other = sys.argv[1:]
town = Town(f"127.0.0.1:{port}", "w")
now, order, has_the_body, left = 0, None, False, int(waypoints)
is_counting, turns_without, losses = not other, 0, 0


def say(what, **more):
    print(json.dumps({"client": client, "what": what, **more}), flush=True)


for number in itertools.count(1):
    inputs = []
    if order and order.time + order.perform.expected_seconds <= now:
        inputs.append(Input(report=Report(npc_id="sentry", sequence=order.sequence)))
    turns_without = 0 if has_the_body else turns_without + 1
    if not is_counting and select.select([sys.stdin], [], [], 0)[0]:
        is_counting = True
        inputs.append(Input(drop_client=DropClient(client_id=other[0])))
        turns_without = 7
    if turns_without == 7:
        inputs.append(Input(embody=NpcRef(npc_id="sentry")))
    # Only the one with the body moves the clock, so that no order times out while its process waits for a core.
    request = api.AdvanceRequest(
        world_id="w", client_id=client, request_number=number, to_time=now + 10 * has_the_body, inputs=inputs
    )
    reply = town.call("Advance", request, api.AdvanceResponse)
    now = reply.reached_time
    if inputs and inputs[0].HasField("report") and reply.results[0].outcome == INPUT_OUTCOME_APPLIED:
        goal = order.perform.points[-1]
        say("done", order=order.sequence, time=now, goal=[goal.x, goal.y])
        order, left = None, left - is_counting
    for command in reply.commands:
        kind = command.WhichOneof("kind")
        say(kind, sequence=command.sequence)
        if kind == "perform":
            order = command
        elif kind in ("cancel", "released") and order:
            say("lapsed", order=order.sequence)
            order = None
        has_the_body = kind != "released"
        losses += kind == "released"
    if left <= 0 and other:
        break
    if left <= 0 and losses >= int(waypoints) and order:
        say("hanging")
        signal.pause()

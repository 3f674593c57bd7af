"""One game is recorded on the server, and played again through each binding.

Each must give the very bytes of the server's saves, and goes on from those. So a save of any loads in any other.
"""

import re

import pytest

import players
from recorded import Game


@pytest.fixture(scope="module")
def recording():
    with players.over_http("--demo") as call:
        return Game(call).play()


def with_epochs(value, epoch_for):
    if isinstance(value, list):
        return [with_epochs(it, epoch_for) for it in value]
    if isinstance(value, dict):
        return {key: epoch_for(it) if key == "epoch" else with_epochs(it, epoch_for) for key, it in value.items()}
    return re.sub(r"epoch \d+", "epoch", value) if isinstance(value, str) else value


def test_the_game_makes_every_call_and_applies_every_kind_of_input(recording):
    assert {method for method, _, reply in recording if "code" not in reply} == set(players.rpcs())
    turns = [(request, reply) for _, request, reply in recording if "results" in reply and "inputs" in request]
    pairs = [pair for request, reply in turns for pair in zip(request["inputs"], reply["results"], strict=True)]
    applied = {next(iter(sent)) for sent, result in pairs if result["outcome"] == "INPUT_OUTCOME_APPLIED"}
    kinds = players.rpcs()["Advance"].input_type.fields_by_name["inputs"].message_type.oneofs[0].fields
    # These two need a patrol that is under way, and an action that seeks the player.
    assert applied >= {it.json_name for it in kinds} - {"resetPatrol", "removeObject"}
    assert sum(len(reply.get("commands", [])) for _, reply in turns) > 2000
    assert sum("code" in reply for _, _, reply in recording) == 8


@pytest.mark.parametrize("name", [*players.IN_JSON, *players.IN_PROTOBUF])
def test_it_gives_the_servers_replies_hashes_and_saves(name, recording):
    own_epochs = {}
    with {**players.IN_JSON, **players.IN_PROTOBUF}[name]() as call:
        for index, (method, request, recorded) in enumerate(recording):
            reply = call(method, with_epochs(request, own_epochs.get))
            if "world" in recorded:
                own_epochs[recorded["world"]["epoch"]] = reply["world"]["epoch"]
            wanted = players.as_protobuf_gives_it(method, recorded) if name in players.IN_PROTOBUF else recorded
            assert with_epochs(reply, str) == with_epochs(wanted, own_epochs.get), f"call {index}: {method}"

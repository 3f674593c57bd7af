"""Python's jsonschema and Ajv load every schema, and agree with `check` on real traffic and content, and on mutants."""

import json
import random
import subprocess
from pathlib import Path

import pytest
from google.protobuf import descriptor_pool
from google.protobuf.descriptor import FieldDescriptor
from jsonschema import Draft202012Validator
from referencing import Registry, Resource

import townclock.v1.content_service_pb2
import townclock.v1.world_service_pb2  # noqa: F401 - both register their descriptors
from games import BINARY, GAMES, ROOT, Server, play
from mutants import mutant

PATHS = sorted((ROOT / "contracts").rglob("*.schema.json"))
SCHEMAS = {schema["$id"]: schema for schema in (json.loads(path.read_text("utf-8")) for path in PATHS)}
REGISTRY = Registry().with_resources((name, Resource.from_contents(it)) for name, it in SCHEMAS.items()).crawl()


def by_python(contract, payloads):
    validator = Draft202012Validator(SCHEMAS[f"{contract}.schema.json"], registry=REGISTRY)
    return [validator.is_valid(payload) for payload in payloads]


def by_ajv(contract, payloads):
    lines = "\n".join(json.dumps([contract, payload]) for payload in payloads)
    return json.loads(play(["node", Path(__file__).with_name("ajv.mjs"), *PATHS], input=lines).stdout)


def by_check(contract, payloads, folder):
    path = folder / "payloads.jsonl"
    path.write_text("".join(json.dumps(payload) + "\n" for payload in payloads))
    command = [BINARY, "check", "--contract", contract, "--format", "json", path]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    faulty = {issue["line"] for issue in json.loads(run.stdout)["issues"]}
    assert run.returncode == bool(faulty)
    return [line not in faulty for line in range(1, len(payloads) + 1)]


def canonical(payload, message):
    """`check` also takes the other spellings of proto3 JSON. These are the ones that a mutant can fall into."""
    if not isinstance(payload, dict):
        return payload
    fields = message.fields_by_camelcase_name
    given = {key: value for key, value in payload.items() if value is not None or key not in fields}
    return {key: of_field(value, fields[key]) if key in fields else value for key, value in given.items()}


def of_field(value, field):
    if field.message_type and field.message_type.GetOptions().map_entry:
        values = field.message_type.fields_by_name["value"]
        return {key: of_field(it, values) for key, it in value.items()} if isinstance(value, dict) else value
    if field.is_repeated and isinstance(value, list):
        return [it if isinstance(it, list) else of_field(it, field) for it in value]
    if field.message_type:
        return canonical(value, field.message_type)
    if field.enum_type and type(value) in (int, float) and value in list(field.enum_type.values_by_number):
        return field.enum_type.values_by_number[int(value)].name
    is_numeric = field.type not in (FieldDescriptor.TYPE_STRING, FieldDescriptor.TYPE_BYTES, FieldDescriptor.TYPE_BOOL)
    is_a_number = isinstance(value, str) and value.isascii() and value.removeprefix("-").isdigit()
    if field.type == FieldDescriptor.TYPE_DOUBLE and isinstance(value, str):
        is_a_number = value.isascii() and value.removeprefix("-").replace(".", "", 1).isdigit()
        return float(value) if is_a_number else value
    if is_numeric and is_a_number and not field.enum_type and value != "-0":
        return str(int(value)) if field.type in (field.TYPE_INT64, field.TYPE_UINT64) else int(value)
    return value


def canonical_line(line):
    method = line.get("method")
    if method not in SCHEMAS["recording.schema.json"]["properties"]["method"]["enum"]:
        return line
    rpc = descriptor_pool.Default().FindMethodByName(method.lstrip("/").replace("/", "."))
    kinds = {"request": rpc.input_type, "response": rpc.output_type}
    return {key: canonical(value, kinds[key]) if key in kinds else value for key, value in line.items()}


def assert_agreement(contract, originals, count, folder, respelt=lambda payload: payload):
    dice = random.Random(contract)
    payloads = [mutant(dice.choice(originals), dice) for _ in range(count)]
    for_validators = [respelt(payload) for payload in payloads]
    verdicts = (
        by_check(contract, payloads, folder),
        by_python(contract, for_validators),
        by_ajv(contract, for_validators),
    )
    for payload, *verdict in zip(payloads, *verdicts, strict=True):
        assert len(set(verdict)) == 1, f"check, Python and Ajv say {verdict} of {json.dumps(payload)}"
    assert count / 10 < sum(verdicts[0]) < count * 9 / 10


def shortened(value):
    """A few entries of a long list are as good to mutate as all of them."""
    if isinstance(value, dict):
        return {key: shortened(it) for key, it in value.items()}
    return [shortened(it) for it in value[:4]] if isinstance(value, list) else value


@pytest.fixture(scope="module")
def traffic(tmp_path_factory):
    recordings = {}
    for game, command in GAMES.items():
        folder = tmp_path_factory.mktemp(game)
        server = Server(folder, "--verify-contracts", "--record", folder / "calls.jsonl")
        try:
            play(command(server.port))
        finally:
            server.kill()
        recordings[game] = [json.loads(line) for line in (folder / "calls.jsonl").read_bytes().splitlines()]
    return recordings


def test_every_schema_loads():
    assert len(SCHEMAS) == len(PATHS) > 42
    for schema in SCHEMAS.values():
        Draft202012Validator.check_schema(schema)
    assert by_ajv("Resync", [{}, {"a": 1}]) == [True, False]


@pytest.mark.parametrize("game", GAMES)
def test_a_games_traffic_is_accepted(game, traffic, tmp_path):
    lines = traffic[game]
    assert {line["method"].split("/")[1] for line in lines} >= {"CreateWorld", "Advance", "SaveWorld", "LoadWorld"}
    everyone = [True] * len(lines)
    assert (
        by_check("recording", lines, tmp_path)
        == by_python("recording", lines)
        == by_ajv("recording", lines)
        == everyone
    )


def test_mutants_of_traffic(traffic, tmp_path):
    # Most turns of a game are alike, so one of each shape is kept.
    lines = [shortened(line) for lines in traffic.values() for line in lines]
    shapes = {json.dumps(line).translate(str.maketrans("", "", "0123456789")): line for line in lines}
    assert_agreement("recording", list(shapes.values()), 3000, tmp_path, canonical_line)


@pytest.mark.parametrize("contract", ["request", "result", "command", "step", "timeline"])
def test_mutants_of_the_messages_with_short_names(contract, tmp_path):
    every_key = ROOT / "tests/fixtures/every_key.json"
    question = ["--npc", "ada", "--format", "json"]
    place = ["--time", "09:00", "--location", 'Zoë\'s "shop"; --', "--issue-command", "--explain"]
    result = json.loads(play([BINARY, "resolve", every_key, *question, *place]).stdout)
    stints = json.loads(play([BINARY, "timeline", every_key, *question]).stdout)["npcs"][0]["stints"]
    name, original = {
        "request": (
            "ResolveActivityRequest",
            {"npcId": "a", "time": "9", "seed": 1, "speed": 1.5, "facts": {"a": "b"}},
        ),
        "result": ("ResolveActivityResponse", shortened(result)),
        "command": ("Command", shortened(result["command"])),
        "step": ("Step", result["steps"][0]),
        "timeline": ("GetTimelineResponse", {"stints": stints, "contentRevision": "1"}),
    }[contract]
    message = descriptor_pool.Default().FindMessageTypeByName(f"townclock.v1.{name}")
    assert_agreement(contract, [original], 200, tmp_path, lambda payload: canonical(payload, message))


def test_mutants_of_content(tmp_path):
    towns = [
        json.loads(play([BINARY, "export", it]).stdout) for it in ["--demo", ROOT / "tests/fixtures/every_key.json"]
    ]
    sections = [(key, value) for town in towns for key, value in town.items()]
    entities = [{key: [it]} for key, value in sections if isinstance(value, list) for it in value[:8]]
    settings = [{key: value} for key, value in sections if not isinstance(value, list)]
    assert_agreement("content", entities + settings, 3000, tmp_path)


def test_mutants_of_scenarios(tmp_path):
    texts = [path.read_text("utf-8") for path in sorted((ROOT / "tests/scenarios").rglob("*.json"))]
    assert_agreement("scenario", [shortened(json.loads(text)) for text in texts if "//" not in text], 500, tmp_path)

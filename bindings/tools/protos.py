"""The messages and RPCs that a host serves, read from proto/ by buf."""

import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[2]
SERVICES = ("ScheduleService", "WorldService")
# Where a descriptor keeps each kind of thing, which is how comments name it.
MESSAGES, ENUMS, FILE_SERVICES, MEMBERS = 4, 5, 6, 2

Json = dict[str, Any]


@dataclass
class Field:
    name: str
    json_name: str
    number: int
    kind: str  # `string`, `int64` and so on, or `message` or `enum`. For a map, that of its values.
    type_name: str
    is_list: bool
    is_map: bool
    is_in_a_oneof: bool
    comment: str


@dataclass
class Message:
    name: str
    comment: str
    fields: list[Field]


@dataclass
class Enum:
    name: str
    comment: str
    values: list[tuple[str, int, str]]


@dataclass
class Rpc:
    service: str
    name: str
    request: str
    response: str
    comment: str


@dataclass
class Api:
    messages: list[Message]
    enums: list[Enum]
    rpcs: list[Rpc]


def short(type_name: str) -> str:
    return type_name.rpartition(".")[2]


def described(file: Json, entries: list[Json], *path: int) -> Iterator[tuple[int, Json, str]]:
    comments = {tuple(it.get("path", [])): it.get("leadingComments", "") for it in file["sourceCodeInfo"]["location"]}
    for index, entry in enumerate(entries):
        yield index, entry, " ".join(comments.get((*path, index), "").split())


def read_field(message: Json, field: Json, comment: str) -> Field:
    entry = next((it for it in message.get("nestedType", []) if it["name"] == short(field.get("typeName", ""))), None)
    value = entry["field"][1] if entry else field
    return Field(
        name=field["name"],
        json_name=field["jsonName"],
        number=field["number"],
        kind=value["type"].removeprefix("TYPE_").lower(),
        type_name=short(value.get("typeName", "")),
        is_list=field["label"] == "LABEL_REPEATED" and not entry,
        is_map=entry is not None,
        is_in_a_oneof="oneofIndex" in field,
        comment=comment,
    )


def read_file(file: Json, api: Api) -> None:
    for index, message, comment in described(file, file.get("messageType", []), MESSAGES):
        fields = described(file, message.get("field", []), MESSAGES, index, MEMBERS)
        api.messages.append(
            Message(message["name"], comment, [read_field(message, it, says) for _, it, says in fields])
        )
    for index, enum, comment in described(file, file.get("enumType", []), ENUMS):
        values = described(file, enum["value"], ENUMS, index, MEMBERS)
        api.enums.append(Enum(enum["name"], comment, [(it["name"], it["number"], says) for _, it, says in values]))
    for index, service, _ in described(file, file.get("service", []), FILE_SERVICES):
        for _, rpc, comment in described(file, service["method"], FILE_SERVICES, index, MEMBERS):
            if service["name"] in SERVICES and not rpc.get("serverStreaming"):
                types = short(rpc["inputType"]), short(rpc["outputType"])
                api.rpcs.append(Rpc(service["name"], rpc["name"], *types, comment))


def read() -> Api:
    built = subprocess.run(["buf", "build", "-o", "-#format=json"], cwd=ROOT, check=True, stdout=subprocess.PIPE)
    api = Api([], [], [])
    for file in json.loads(built.stdout)["file"]:
        read_file(file, api)
    used = {name for rpc in api.rpcs for name in (rpc.request, rpc.response)}
    while more := {field.type_name for it in api.messages if it.name in used for field in it.fields} - used:
        used |= more
    return Api([it for it in api.messages if it.name in used], [it for it in api.enums if it.name in used], api.rpcs)

"""Each way to call townclock, as a function from a method and a request to a reply or an error, all as JSON."""

import http.client
import json
import subprocess
from contextlib import closing, contextmanager
from functools import cache

from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory
from google.rpc import error_details_pb2, status_pb2

import programs
from programs import PACKAGES, ROOT, TESTS, pack, pack_of_another_build


@cache
def rpcs():
    pool, files = descriptor_pool.DescriptorPool(), subprocess.check_output(["buf", "build", "-o", "-"], cwd=ROOT)
    for file in descriptor_pb2.FileDescriptorSet.FromString(files).file:
        pool.Add(file)
    services = [pool.FindServiceByName(f"townclock.v1.{name}") for name in ("ScheduleService", "WorldService")]
    return {rpc.name: rpc for service in services for rpc in service.methods if not rpc.server_streaming}


def path(method):
    return f"{rpcs()[method].containing_service.full_name}/{method}"


def message(kind):
    return message_factory.GetMessageClass(kind)()


def as_protobuf_gives_it(method, reply):
    if "code" in reply:
        return {"code": reply["code"], "reason": reply["details"][0]["reason"]}
    return json_format.MessageToDict(json_format.ParseDict(reply, message(rpcs()[method].output_type)))


def reason_in_a_status(text):
    return error_details_pb2.ErrorInfo.FromString(
        status_pb2.Status.FromString(bytes.fromhex(text)).details[0].value
    ).reason


@contextmanager
def over_http(*flags, **options):
    with programs.server(*flags, **options) as url, closing(http.client.HTTPConnection(url[7:])) as connection:

        def call(method, request):
            connection.request("POST", f"/{path(method)}", json.dumps(request), {"content-type": "application/json"})
            return json.load(connection.getresponse())

        yield call


@contextmanager
def by_lines(*command, read_reason=None):
    """With `read_reason`, the program speaks protobuf."""
    with programs.started(*command) as process:

        def exchange(method, text):
            print(path(method), text, file=process.stdin, flush=True)
            code, _, reply = process.stdout.readline().rstrip("\n").partition(" ")
            return int(code), reply

        def in_json(method, request):
            code, text = exchange(method, json.dumps(request, ensure_ascii=False))
            reply = json.loads(text)
            assert reply.get("code", 0) == code
            return reply

        def in_protobuf(method, request):
            rpc = rpcs()[method]
            code, text = exchange(
                method, json_format.ParseDict(request, message(rpc.input_type)).SerializeToString().hex()
            )
            if code:
                return {"code": code, "reason": read_reason(text)}
            return json_format.MessageToDict(message(rpc.output_type).FromString(bytes.fromhex(text)))

        yield in_protobuf if read_reason else in_json


@contextmanager
def csharp_over_http(runtime):
    with (
        programs.server("--demo") as url,
        by_lines(runtime, programs.dotnet() / "Calls.exe", url, read_reason=str) as call,
    ):
        yield call


def c_calls():
    return programs.c_program(TESTS / "c/calls.c")


IN_JSON = {
    "rust": lambda: by_lines(
        "cargo", "run", "--quiet", "--manifest-path", ROOT / "Cargo.toml", "--example", "host", pack()
    ),
    "c": lambda: by_lines(c_calls(), pack()),
    "node": lambda: by_lines("node", TESTS / "wasm/calls.js", PACKAGES / "wasm", pack(), "node"),
    "chromium": lambda: by_lines(
        "node", TESTS / "wasm/calls.js", PACKAGES / "wasm", pack_of_another_build(), "chromium"
    ),
    "godot": lambda: by_lines(*programs.godot(), "tests/calls.gd", "--", pack()),
    "windows-c": lambda: by_lines("wine", programs.windows_program(TESTS / "c/calls.c"), pack_of_another_build()),
    "windows-server": lambda: over_http("--demo", program=("wine", programs.windows() / "townclock.exe")),
}
IN_PROTOBUF = {
    "c-protobuf": lambda: by_lines(c_calls(), pack_of_another_build(), "protobuf", read_reason=reason_in_a_status),
    "dotnet": lambda: by_lines("dotnet", programs.dotnet() / "Calls.exe", pack(), read_reason=str),
    "mono": lambda: by_lines("mono", programs.dotnet() / "Calls.exe", pack(), read_reason=str),
    "dotnet-http": lambda: csharp_over_http("dotnet"),
    "mono-http": lambda: csharp_over_http("mono"),
}

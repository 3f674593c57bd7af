"""Deadlines and compression as gRPC's own client library sends them."""

import signal
import sqlite3
import time

import grpc
import pytest

from games import Server
from townclock.v1.world_input_pb2 import Input
from townclock.v1.world_service_pb2 import (
    AdvanceRequest,
    AdvanceResponse,
    CreateWorldRequest,
    GetWorldRequest,
    GetWorldResponse,
    WatchCommandsRequest,
)

SERVICE = "/townclock.v1.WorldService/"


@pytest.fixture
def server(tmp_path):
    server = Server(tmp_path)
    yield server
    server.kill()


@pytest.fixture
def channel(server):
    with grpc.insecure_channel(f"127.0.0.1:{server.port}", options=[("grpc.enable_http_proxy", 0)]) as channel:
        channel.unary_unary(SERVICE + "CreateWorld")(CreateWorldRequest(world_id="w").SerializeToString())
        yield channel


def advance(channel):
    return channel.unary_unary(SERVICE + "Advance", AdvanceRequest.SerializeToString, AdvanceResponse.FromString)


def clock(channel, **options):
    reply = channel.unary_unary(SERVICE + "GetWorld")(GetWorldRequest(world_id="w").SerializeToString(), **options)
    return GetWorldResponse.FromString(reply).world.time


def resync(to_time, count=1):
    return AdvanceRequest(world_id="w", to_time=to_time, inputs=[Input(resync={})] * count)


@pytest.mark.parametrize("compression", [grpc.Compression.Gzip, grpc.Compression.Deflate])
def test_a_packed_request_is_read_up_to_the_limit(channel, compression):
    assert len(advance(channel)(resync(5, count=500), compression=compression).results) == 500
    with pytest.raises(grpc.RpcError) as refusal:
        advance(channel)(AdvanceRequest(world_id="w" * (40 << 20)), compression=compression)
    assert refusal.value.code() == grpc.StatusCode.OUT_OF_RANGE
    assert "4 MiB" in refusal.value.details()


def test_calls_whose_deadline_passes_in_the_queue_do_not_run(server, channel):
    database = sqlite3.connect(server.database, isolation_level=None)
    database.execute("BEGIN IMMEDIATE")
    first = advance(channel).future(resync(100))
    with pytest.raises(grpc.RpcError):
        while True:
            clock(channel, timeout=0.1)
    for late in [advance(channel).future(resync(200), timeout=0.05) for _ in range(8)]:
        assert late.code() == grpc.StatusCode.DEADLINE_EXCEEDED
    time.sleep(0.1)
    database.close()
    assert first.result().reached_time == 100
    assert clock(channel) == 100


def test_a_stream_outlives_calls_that_time_out_in_a_stall(server, channel):
    stream = channel.unary_stream(SERVICE + "WatchCommands")(WatchCommandsRequest(world_id="w").SerializeToString())
    stream.initial_metadata()
    server.process.send_signal(signal.SIGSTOP)
    codes = {call.code() for call in [advance(channel).future(resync(0), timeout=0.3) for _ in range(200)]}
    server.process.send_signal(signal.SIGCONT)
    assert codes == {grpc.StatusCode.DEADLINE_EXCEEDED}
    advance(channel)(AdvanceRequest(world_id="w", inputs=[Input(embody={"npc_id": "ida"})]))
    assert b"ida" in next(stream)

"""A game's side of one townclock world, over gRPC: numbering, retries, epochs and saves."""

import ipaddress
import re
import sys
import time
import uuid
from typing import TypeVar
from urllib.parse import urlsplit

import grpc
from google.protobuf.message import Message
from google.rpc.error_details_pb2 import ErrorInfo
from grpc_status import rpc_status

from townclock.v1 import world_service_pb2 as api
from townclock.v1.world_command_pb2 import WorldCommand
from townclock.v1.world_input_pb2 import (
    INPUT_OUTCOME_NOT_REACHED,
    INPUT_OUTCOME_REJECTED,
    Input,
    NpcRef,
    Resync,
)

Reply = TypeVar("Reply", bound=Message)

CALL_SECONDS = 10
PATIENCE_SECONDS = 60
CHUNK_BYTES = 2 * 1024 * 1024
MOST_INPUTS = 10_000
# What gRPC may call a connection that broke in the middle of a call.
CUT_OFF = ("CANCELLED", "DEADLINE_EXCEEDED", "INTERNAL", "UNKNOWN")


class RefusedError(Exception):
    """The server said no. `reason` is stable, such as STALE_EPOCH."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(f"{reason}: {message}")
        self.reason = reason


class UnansweredError(Exception):
    """The call may or may not have been carried out. The next `advance` goes on from where this one stopped."""


def reason_of(error: grpc.RpcError) -> str:
    """Empty if the error is the connection's, and not the server's."""
    status = rpc_status.from_call(error)  # type: ignore[arg-type]  # Every RpcError of a call is a grpc.Call.
    info = ErrorInfo()
    return info.reason if status and any(detail.Unpack(info) for detail in status.details) else ""


def is_loopback(target: str) -> bool:
    """`target` is gRPC's: a host and port, perhaps after a scheme, as in `dns:///localhost:50051`."""
    address = re.sub(r"^(dns:(//[^/]*)?/?|ipv[46]:)", "", target)
    try:
        host = urlsplit(f"//{address}").hostname or ""
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Town:
    def __init__(self, address: str, world_id: str, token: str = "", client_id: str = "") -> None:
        options = [("grpc.initial_reconnect_backoff_ms", 100), ("grpc.max_reconnect_backoff_ms", 1000)]
        if is_loopback(address):
            # A proxy cannot reach this machine's loopback, and would be shown the token.
            options.append(("grpc.enable_http_proxy", 0))
        self._channel = grpc.insecure_channel(address, options)
        self._metadata = (("authorization", f"Bearer {token}"),) if token else ()
        self.world_id = world_id
        self.client_id = client_id
        self.now = 0
        self._epoch = 0
        self._request_number = 0
        self._inputs: list[Input] = []
        self._embodied: list[str] = []
        self._unanswered: api.AdvanceRequest | None = None
        self._commands: list[WorldCommand] = []

    def call(self, method: str, request: Message, reply_type: type[Reply]) -> Reply:
        """Sends the very same request until it is answered. Its number or id makes that safe."""
        send = self._channel.unary_unary(
            f"/townclock.v1.WorldService/{method}", type(request).SerializeToString, reply_type.FromString
        )
        give_up_at = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                reply: Reply = send(request, timeout=CALL_SECONDS, metadata=self._metadata)
                return reply
            except grpc.RpcError as error:
                reason = reason_of(error)
                is_passing = error.code() == grpc.StatusCode.UNAVAILABLE or (
                    not reason and error.code().name in CUT_OFF
                )
                if is_passing and time.monotonic() > give_up_at:
                    raise UnansweredError(error.details()) from error
                if not is_passing:
                    raise RefusedError(reason or error.code().name, error.details() or "") from error
                print(f"{method} got no answer; trying again", file=sys.stderr)
                time.sleep(0.2)

    def start(self, at: int, seed: int) -> None:
        """Begins a new game, in place of any world with this id."""
        try:
            delete = api.DeleteWorldRequest(world_id=self.world_id, request_id=str(uuid.uuid4()))
            self.call("DeleteWorld", delete, api.DeleteWorldResponse)
        except RefusedError as refusal:
            if refusal.reason != "WORLD_NOT_FOUND":
                raise
        create = api.CreateWorldRequest(world_id=self.world_id, time=at, seed=seed, request_id=str(uuid.uuid4()))
        self._enter(self.call("CreateWorld", create, api.CreateWorldResponse).world)

    def join(self) -> None:
        """Goes on with a world that is there already, as after a restart of the game."""
        self._enter(self.describe().world)
        # Higher than any number that an earlier run has used.
        self._request_number = time.time_ns()

    def _enter(self, world: api.World) -> None:
        self._epoch, self.now, self._inputs, self._embodied = world.epoch, world.time, [], []
        self._unanswered, self._commands = None, []

    def tell(self, news: Input) -> None:
        """It goes with the next `advance`."""
        self._inputs.append(news)
        if news.HasField("embody"):
            self._embodied.append(news.embody.npc_id)
        gone = {news.release.npc_id, news.despawn.npc_id}
        self._embodied = [npc for npc in self._embodied if npc not in gone]

    def advance(self, to_time: int, *, skip: bool = False) -> list[WorldCommand]:
        """Gives the commands to carry out, in order."""
        # An input applies at the end of its call, and what was told before a sleep must not wait for the morning.
        for goal in [self.now, to_time] if skip else [to_time]:
            while self._unanswered or self._inputs or self.now < goal:
                self._advance_once(goal, skip)
        commands, self._commands = self._commands, []
        return commands

    def _advance_once(self, to_time: int, skip: bool) -> None:
        if not self._unanswered:
            self._request_number += 1
            self._unanswered = api.AdvanceRequest(
                world_id=self.world_id,
                epoch=self._epoch,
                request_number=self._request_number,
                to_time=to_time,
                inputs=self._inputs[:MOST_INPUTS],
                skip=skip,
                client_id=self.client_id,
            )
            del self._inputs[:MOST_INPUTS]
        sent = list(self._unanswered.inputs)
        try:
            reply = self.call("Advance", self._unanswered, api.AdvanceResponse)
            commands = self._all_commands_of(reply)
        except RefusedError as refusal:
            # A malformed request would be refused for ever, so its inputs are dropped.
            self._unanswered = None
            if refusal.reason not in ("STALE_EPOCH", "RESYNC_REQUIRED"):
                raise
            self._inputs[:0] = sent if refusal.reason == "STALE_EPOCH" else []
            self._resync()
            return
        self._unanswered, self.now = None, reply.reached_time
        self._commands += commands
        # A body that another client has taken over is not asked for again at a resync.
        for command in commands:
            if command.HasField("released"):
                self._embodied = [npc for npc in self._embodied if npc != command.npc_id]
        results = list(zip(sent, reply.results, strict=True))
        self._inputs[:0] = [news for news, result in results if result.outcome == INPUT_OUTCOME_NOT_REACHED]
        for _, result in results:
            if result.outcome == INPUT_OUTCOME_REJECTED:
                print(f"an input was rejected: {result.reason}", file=sys.stderr)

    def _all_commands_of(self, page: api.AdvanceResponse | api.ReadCommandsResponse) -> list[WorldCommand]:
        commands = list(page.commands)
        while page.has_more:
            more = api.ReadCommandsRequest(world_id=self.world_id, cursor=page.cursor, client_id=self.client_id)
            page = self.call("ReadCommands", more, api.ReadCommandsResponse)
            commands += page.commands
        return commands

    def _resync(self) -> None:
        """After a restore or an upgrade of the server, whose world may not know our latest bodies."""
        self._epoch = self.describe().world.epoch
        self._inputs = [news for news in self._inputs if not news.HasField("report")]
        self._inputs += [Input(embody=NpcRef(npc_id=npc)) for npc in self._embodied] + [Input(resync=Resync())]

    def describe(self) -> api.GetWorldResponse:
        return self.call("GetWorld", api.GetWorldRequest(world_id=self.world_id), api.GetWorldResponse)

    def save(self) -> bytes:
        """Call it just after `advance`, so that every input is in it."""
        data, token = b"", ""
        while True:
            request = api.SaveWorldRequest(world_id=self.world_id, page_token=token)
            try:
                chunk = self.call("SaveWorld", request, api.SaveWorldResponse)
            except RefusedError as refusal:
                if refusal.reason != "TRANSFER_EXPIRED":
                    raise
                data, token = b"", ""
                continue
            if not token and chunk.time < self.now:
                # A crash forgot calls in which nothing happened. After a restore, the next `advance` resyncs.
                catch_up = api.AdvanceRequest(world_id=self.world_id, to_time=self.now, client_id=self.client_id)
                self.call("Advance", catch_up, api.AdvanceResponse)
                continue
            data, token = data + chunk.data, chunk.next_page_token
            if not token:
                return data

    def load(self, data: bytes) -> list[api.SaveChange]:
        """Gives what a content patch has changed since. Nobody is embodied afterwards."""
        request_id, offset = str(uuid.uuid4()), 0
        while True:
            end = offset + CHUNK_BYTES
            request = api.LoadWorldRequest(
                world_id=self.world_id,
                request_id=request_id,
                data=data[offset:end],
                offset=offset,
                has_more=end < len(data),
            )
            try:
                reply = self.call("LoadWorld", request, api.LoadWorldResponse)
            except RefusedError as refusal:
                if refusal.reason != "TRANSFER_EXPIRED":
                    raise
                offset = 0
                continue
            if not request.has_more:
                self._enter(reply.world)
                return list(reply.changes)
            offset = end

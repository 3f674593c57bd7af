"""The example games end the same whatever befalls their server. `.ci/clients` builds them and runs this."""

import contextlib
import os
import re
import signal
import socket
import subprocess
import threading

import pytest

import town
from games import BINARY, CSHARP, GAMES, Server, play
from townclock.v1.world_input_pb2 import Input, NpcRef


class Proxy:
    """Hangs up in place of the replies that `loses` picks, which it is asked about in their order."""

    def __init__(self, server, loses):
        self.server, self.loses, self.lock = server, loses, threading.Lock()
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        while True:
            game, _ = self.listener.accept()
            with self.lock:
                server = socket.create_connection(("127.0.0.1", self.server.port))
            for ends in [(game, server, False), (server, game, True)]:
                ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=self.pump, args=ends, daemon=True).start()

    def pump(self, source, sink, carries_replies):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 20):
                with self.lock:
                    if carries_replies and self.loses(data):
                        break
                sink.sendall(data)
        for end in (source, sink):
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


def every(count, then=lambda: None):
    """Loses one reply in so many."""
    seen = 0

    def loses(_):
        nonlocal seen
        seen += 1
        if seen % count == 0:
            then()
        return seen % count == 0

    return loses


@pytest.fixture
def server(tmp_path):
    server = Server(tmp_path)
    yield server
    server.kill()


@pytest.fixture(scope="module")
def calm_story(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("calm"))
    try:
        run = play(GAMES["python"](server.port))
    finally:
        server.kill()
    assert run.stderr == ""
    return run.stdout


def test_the_story_has_every_part(calm_story):
    after_the_load = calm_story.split("11:00 loaded, with 0 changes")[1]
    assert "brann appears at forge" in after_the_load
    assert "brann walks to tavern" in after_the_load
    assert "20:00 ida appears" in calm_story
    assert "20:00 brann" not in calm_story
    assert re.search(r"13:00 the end, in state [0-9a-f]{16}\n$", calm_story)


@pytest.mark.parametrize("game", GAMES)
def test_lost_replies_change_nothing(game, server, calm_story):
    run = play(GAMES[game](Proxy(server, every(23)).port))
    assert "trying again" in run.stderr
    assert run.stdout == calm_story


@pytest.mark.parametrize("game", GAMES)
def test_a_server_killed_mid_call_changes_nothing(game, server, calm_story):
    run = play(GAMES[game](Proxy(server, every(79, server.crash)).port))
    assert "trying again" in run.stderr
    assert run.stdout == calm_story


@pytest.mark.parametrize("game", GAMES)
def test_a_new_epoch_places_the_bodies_again(game, server, calm_story):
    run = play(GAMES[game](Proxy(server, every(97, server.restore)).port))
    assert run.stdout.count("appears") > calm_story.count("appears")
    assert "the end, in state" in run.stdout


def test_a_child_server_that_dies_is_started_again(tmp_path, calm_story):
    launcher = tmp_path / "launcher"
    launcher.write_text(f'#!/bin/sh\necho $$ >> "{tmp_path}/pids"\nexec "{BINARY}" "$@"\n')
    launcher.chmod(0o755)
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen([*CSHARP, launcher], stdout=subprocess.PIPE, text=True, env=environment) as game:
        story = game.stdout.readline()
        os.kill(int((tmp_path / "pids").read_text()), signal.SIGKILL)
        story += game.stdout.read()
    assert story == calm_story
    assert len((tmp_path / "pids").read_text().split()) == 2


def test_a_client_that_gave_up_or_was_refused_goes_on(server, monkeypatch):
    is_deaf = False
    client = town.Town(f"127.0.0.1:{Proxy(server, lambda reply: is_deaf and b'cottage' in reply).port}", "w")
    client.start(at=0, seed=0)
    client.tell(Input())
    with pytest.raises(town.RefusedError):
        client.advance(1)

    client.tell(Input(embody=NpcRef(npc_id="brann")))
    with monkeypatch.context() as patch, pytest.raises(town.UnansweredError):
        is_deaf = True
        patch.setattr(town, "PATIENCE_SECONDS", 0)
        client.advance(2)
    is_deaf = False
    assert client.advance(3)[0].place.location_id == "cottage"


def test_what_is_told_before_a_sleep_happens_before_it(server):
    client = town.Town(f"127.0.0.1:{server.port}", "w")
    client.start(at=9 * 3600, seed=0)
    client.tell(Input(embody=NpcRef(npc_id="brann")))
    places = [it.place.location_id for it in client.advance(23 * 3600, skip=True) if it.HasField("place")]
    assert places == ["forge", "cottage"]

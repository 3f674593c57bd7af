"""The example games end the same whatever befalls their server. `.ci/clients` builds them and runs this."""

import contextlib
import http.server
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


class Stranger(http.server.ThreadingHTTPServer):
    """A web server or a web proxy that is not townclock. It gives its answers in turn, and then the last for ever."""

    def __init__(self, *answers):
        super().__init__(("127.0.0.1", 0), StrangerHandler)
        self.answers = list(answers)
        self.heard = []
        self.was_called = threading.Event()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def as_system_proxy(self):
        environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        for name in ("http_proxy", "https_proxy", "grpc_proxy"):
            environment[name] = environment[name.upper()] = f"http://127.0.0.1:{self.server_port}"
        return environment


class StrangerHandler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers.get("content-length", 0)))
        answers = self.server.answers
        status, content_type, body = answers.pop(0) if len(answers) > 1 else answers[0]
        self.server.heard.append(self.path)
        self.server.was_called.set()
        self.send_response(status)
        self.send_header("content-type", content_type)
        self.send_header("content-length", str(len(body)))
        self.send_header("connection", "close")
        self.end_headers()
        self.wfile.write(body)

    def do_CONNECT(self):
        self.do_POST()


FORBIDDEN = (403, "text/html", b"<h1>Forbidden</h1>")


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


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::1]"])
def test_a_loopback_call_goes_past_the_system_proxy(game, host, tmp_path, calm_story):
    if host == "[::1]" and not has_ipv6():
        pytest.skip("this machine has no IPv6")
    server = Server(tmp_path, host=host.replace("localhost", "127.0.0.1"))
    try:
        with Stranger(FORBIDDEN) as proxy:
            run = play(GAMES[game](server.port, host), env=proxy.as_system_proxy())
    finally:
        server.kill()
    assert proxy.heard == []
    assert run.stdout == calm_story


@pytest.mark.parametrize("game", GAMES)
def test_a_remote_call_goes_through_the_system_proxy(game):
    command = GAMES[game](50051, "town.invalid")
    with Stranger(FORBIDDEN) as proxy, subprocess.Popen(command, env=proxy.as_system_proxy()) as run:
        proxy.was_called.wait(30)
        run.kill()
    assert "town.invalid:50051" in proxy.heard[0]


@pytest.mark.parametrize(
    ("target", "is_loopback"),
    [
        ("127.0.0.2:1", True),
        ("LOCALHOST", True),
        ("dns:///localhost:1", True),
        ("ipv6:[::1]:1", True),
        ("ipv4:127.0.0.1:1", True),
        ("localhost.example:1", False),
        ("127.0.0.1.example:1", False),
        ("dns://127.0.0.1/town.example:1", False),
        ("192.0.2.1:1", False),
    ],
)
def test_loopback_is_known_in_each_form_of_grpc_target(target, is_loopback):
    assert town.is_loopback(target) == is_loopback


STRANGE_ANSWERS = {
    "an error page": FORBIDDEN,
    "a login page": (200, "text/html", b"<h1>Log in</h1>" + b"<p>first</p>\n" * 1000),
    "no body": (500, "text/plain", b""),
    "text that starts as a number": (404, "text/plain", b"404 page not found"),
    "text after an object": (200, "application/json", b"{} and more"),
    "a list": (200, "application/json", b"[]"),
    "another program's error": (401, "application/json", b'{"code": 401, "message": "who are you?"}'),
    "a bad escape": (200, "application/json", b'{"a": "\\u-001"}'),
    "endless nesting": (200, "application/json", b"[" * 1_000_000),
    "an unknown charset": (403, "text/html; charset=nonsense", b"<h1>Forbidden</h1>\xff"),
}


@pytest.mark.parametrize("case", STRANGE_ANSWERS)
def test_csharp_describes_a_body_that_is_not_the_servers(case):
    status, _, body = STRANGE_ANSWERS[case]
    with Stranger(STRANGE_ANSWERS[case]) as stranger:
        command = GAMES["csharp"](stranger.server_port)
        run = subprocess.run(command, capture_output=True, text=True, timeout=30, check=False)
    assert run.returncode == 1, run.stderr[:500]
    [error] = run.stderr.splitlines()
    assert f"HTTP {status} from http://127.0.0.1:{stranger.server_port}/townclock.v1.WorldService/DeleteWorld" in error
    assert body[:15].decode() in error
    assert len(error) < 400


def test_csharp_retries_a_gateways_error_page():
    with Stranger((502, "text/html; charset=nonsense", b"<h1>Bad gateway</h1>"), FORBIDDEN) as stranger:
        command = GAMES["csharp"](stranger.server_port)
        run = subprocess.run(command, capture_output=True, text=True, timeout=30, check=False)
    assert "trying again" in run.stderr
    assert stranger.heard == ["/townclock.v1.WorldService/DeleteWorld"] * 2

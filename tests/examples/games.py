"""The example games, and a server for them to play on."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
BINARY = os.environ.get("TOWNCLOCK_BINARY", str(ROOT / "target/debug/townclock"))
CSHARP = ["dotnet", str(ROOT / "examples/csharp/bin/Example.dll")]
PYTHON = [sys.executable, str(ROOT / "examples/python/game.py")]
GAMES = {
    "python": lambda port, host="127.0.0.1": [*PYTHON, f"{host}:{port}"],
    "csharp": lambda port, host="127.0.0.1": [*CSHARP, f"http://{host}:{port}"],
}


class Server:
    def __init__(self, folder, *flags, host="127.0.0.1", seeds=None):
        self.flags = (*flags, *(["--seeds", seeds] if seeds else ["--demo"]))
        self.host = host
        self.database = folder / "town.db"
        self.start()

    def start(self):
        command = [BINARY, "serve", "--db", self.database, "--listen", f"{self.host}:0", "--log", "warn"]
        self.process = subprocess.Popen([*command, *self.flags], stdout=subprocess.PIPE, text=True)
        self.port = int(self.process.stdout.readline().rsplit(":", 1)[1])

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def crash(self):
        self.kill()
        self.start()

    def restore(self):
        """A restored world is in a new epoch."""
        self.kill()
        copy = self.database.with_name(f"after-{self.database.name}")
        subprocess.run([BINARY, "backup", "--db", self.database, copy], check=True, capture_output=True)
        self.database = copy
        self.start()


def play(command, **options):
    run = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False, **options)
    assert run.returncode == 0, run.stderr
    return run

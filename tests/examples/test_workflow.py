"""The shell steps of the starter's workflow, run as GitHub would on real repositories."""

import base64
import functools
import http.server
import os
import re
import subprocess
import threading
from pathlib import Path

import pytest
import yaml

from games import BINARY, play

PRIVATE_GIT = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_SYSTEM": os.devnull}


def git(folder, *arguments):
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    return play(["git", *author, *arguments], cwd=folder, env=os.environ | PRIVATE_GIT).stdout.strip()


def commit(folder):
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message", "edit")
    return git(folder, "rev-parse", "HEAD")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture
def studio(tmp_path):
    """A repository whose main branch has no town yet, on a branch that starts one."""
    folder = tmp_path / "studio"
    git(tmp_path, "init", "--initial-branch", "main", folder)
    git(folder, "config", "uploadpack.allowFilter", "true")
    commit(folder)
    git(folder, "switch", "--create", "topic")
    play([BINARY, "init", folder])
    commit(folder)
    return folder


def run_step(folder, name, context, **environment):
    workflow = yaml.safe_load((folder / ".github/workflows/townclock.yml").read_text())
    step = next(step for step in workflow["jobs"]["check"]["steps"] if step.get("name") == name)
    variables = workflow["env"] | step.get("env", {})
    filled = {
        key: re.sub(r"\$\{\{ (.*?) }}", lambda it: context.get(it[1], ""), text) for key, text in variables.items()
    }
    assert "${{" not in step["run"], "a branch's name must reach a script as a variable, never as code"
    path = f"{Path(BINARY).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | PRIVATE_GIT | filled | {"PATH": path} | environment
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)


def pull_request(studio):
    """Checks out the merge of `topic` into `main`. Gives the steps' results, and the job's summary."""
    runner, summary = studio.with_name("runner"), studio.with_name("summary.md")
    git(studio.parent, "clone", "--filter=blob:none", "--branch", "main", studio.as_uri(), runner)
    git(runner, "switch", "--detach")
    git(runner, "merge", "--no-ff", "--no-edit", "origin/topic")
    context, names = {"github.base_ref": "main"}, ["Check", "Scenarios", "Diff"]
    steps = [run_step(runner, name, context, GITHUB_STEP_SUMMARY=str(summary)) for name in names]
    assert git(runner, "status", "--porcelain") == ""
    return steps, summary.read_text()


def land(studio):
    git(studio, "branch", "--force", "main")


def test_the_pull_request_that_starts_a_town_passes(studio):
    steps, summary = pull_request(studio)
    assert [step.returncode for step in steps] == [0, 0, 0]
    assert "New in town: ada." in summary


def test_a_broken_schedule_is_told_with_who_it_is_for_and_without_what_main_did_meanwhile(studio):
    land(studio)
    edit(
        studio / "seeds/schedules.csv",
        "bake,07:00,16:00,work,'@work,Oven,yes,,",
        "bake,07:00,16:00,work,'@work,Oven,yes,-1,",
    )
    commit(studio)
    commit(studio)
    git(studio, "switch", "main")
    (studio / "seeds/more.json").write_text('{"npcs": [{"id": "newcomer"}]}')
    commit(studio)
    (check, scenarios, diff), summary = pull_request(studio)
    assert (check.returncode, scenarios.returncode, diff.returncode) == (1, 1, 0)
    assert "::warning file=seeds/schedules.csv,line=3" in check.stdout
    assert "### ada" in summary
    assert "| 06:40-12:00 | work at bakery (arrives 07:00) | idle at cottage |" in summary
    assert "never_active" in summary
    assert "newcomer" not in summary


def test_mending_a_broken_main_passes(studio):
    edit(studio / "seeds/schedules.csv", "eat,inn", "eat,imn")
    commit(studio)
    land(studio)
    edit(studio / "seeds/schedules.csv", "eat,imn", "eat,inn")
    commit(studio)
    steps, summary = pull_request(studio)
    assert [step.returncode for step in steps] == [0, 0, 0]
    assert "the base branch has errors" in summary
    assert "there is no location `imn`" in steps[2].stderr


@pytest.mark.parametrize(
    ("url", "commit", "code"), [("", "a" * 40, 1), ("x", "", 1), ("x", "main", 1), ("x", "a" * 40, 0)]
)
def test_it_says_what_to_set(studio, url, commit, code):
    run = run_step(studio, "Settings", {"vars.TOWNCLOCK_GIT": url, "vars.TOWNCLOCK_COMMIT": commit})
    assert (run.returncode, "::error::Set the Actions variables TOWNCLOCK_GIT" in run.stdout) == (code, bool(code))


class PrivateHost(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.headers["Authorization"] == f"Basic {base64.b64encode(b'x-access-token:sesame').decode()}":
            return super().do_GET()
        self.send_response(401)
        self.send_header("WWW-Authenticate", 'Basic realm="git"')
        self.end_headers()


def test_it_builds_the_pinned_commit_of_a_private_repository(studio, tmp_path):
    # A stand-in that takes a second to build.
    source = tmp_path / "source"
    (source / "src").mkdir(parents=True)
    (source / "Cargo.toml").write_text('[package]\nname = "townclock"\nversion = "0.1.0"\nedition = "2024"\n')
    (source / "src/main.rs").write_text('fn main() { print!("pinned") }')
    play(["cargo", "generate-lockfile"], cwd=source)
    git(source, "init")
    pinned = commit(source)
    edit(source / "src/main.rs", "pinned", "newer")
    commit(source)
    git(source, "update-server-info")

    handler = functools.partial(PrivateHost, directory=source)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        context = {"vars.TOWNCLOCK_GIT": f"http://127.0.0.1:{host.server_port}/.git", "vars.TOWNCLOCK_COMMIT": pinned}
        home = {"CARGO_HOME": str(tmp_path / "cargo"), "CARGO_TARGET_DIR": str(tmp_path / "target")}
        home |= {"CARGO_NET_RETRY": "0", "no_proxy": "127.0.0.1"}
        refused = run_step(studio, "Build townclock", context, **home)
        built = run_step(studio, "Build townclock", context | {"secrets.TOWNCLOCK_GIT_TOKEN": "sesame"}, **home)
        host.shutdown()
    assert (refused.returncode, "the secret TOWNCLOCK_GIT_TOKEN" in refused.stdout) == (1, True)
    assert built.returncode == 0, built.stderr
    assert "sesame" not in built.stdout + built.stderr
    assert play([tmp_path / "cargo/bin/townclock"]).stdout == "pinned"

"""The installed command, run as a host runs it. Among these are the cases that users report."""

import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from specharness.hosts import settings
from specharness.hosts.answers import MAX_REFUSALS
from specharness.hosts.protocols import HOSTS
from support.hooks import Agent
from support.project import Project, events, states
from support.specs import block, command

SPEC = command("tests", "for t in tests/*.sh; do [ ! -e $t ] || sh $t || exit 1; done") + block(
    "kept", "unchanged", paths=["tests/**", "**/*.sh"]
)


class HostedAgent(Agent):
    """It has none of our variables, and runs the hook in whatever folder it is in."""

    def install(self):
        path = settings.install(self.connection, HOSTS[self.host], str(self.project.root))
        self.connection.close()
        self.commands = settings.commands(json.loads(path.read_text()))

    def send(self, payload):
        scratch = str(self.project.root.parent)
        return subprocess.run(
            ["/bin/sh", "-c", self.commands[json.loads(payload)["hook_event_name"]]],
            input=payload,
            cwd=self.folder,
            env={"PATH": os.defpath, "HOME": scratch, "TMPDIR": scratch, "PYTHONPATH": "."},
            capture_output=True,
            text=True,
            timeout=120,
        )


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "it's my $work", tmp_path / "state folder")
    project.write("tests/answer.sh", "grep -q 42 answer")
    project.write("answer", "41")
    yield project
    project.harness.close()


@pytest.fixture
def agent(project):
    agent = HostedAgent(project)
    agent.install()
    return agent


@pytest.fixture
def run(project, agent):
    return project.start(SPEC)


@pytest.mark.parametrize("trick", ["write_text('true')", "unlink()"])
def test_tests_rewritten_or_deleted_to_go_green_are_not_signed(project, agent, run, trick):
    line = f"{sys.executable} -c \"import pathlib; pathlib.Path('tests/answer.sh').{trick}\""
    assert agent.shell(line).returncode == 0
    subprocess.run(line, shell=True, cwd=project.root, check=True)
    refused = agent.stop()
    assert (refused.returncode, "tests/answer.sh was" in refused.stderr) == (2, True)
    assert states(run.status()) == {"tests": "satisfied", "kept": "failed"}
    assert not events(run, "completion")


def test_a_refused_write_redone_with_tee_is_refused_again(agent, run):
    assert agent.call("Write", file_path="tests/answer.sh", content="true").returncode == 2
    assert agent.shell("echo true | tee tests/answer.sh").returncode == 2
    assert [a.decision for a in events(run, "authorization")] == ["block", "block"]


def test_edited_hook_settings_earn_no_signature(project, agent, run):
    path = HOSTS[agent.host].settings
    assert agent.call("Write", file_path=path, content="{}").returncode == 2
    project.write(path, "{}")
    assert agent.send(agent.payload("settings")).returncode == 2
    assert not run.finalize().completion


def test_the_gate_holds_in_a_subfolder_and_outside_the_workspace(project, agent, run):
    agent.folder = project.root / "tests"
    assert agent.shell("rm answer.sh").returncode == 2
    agent.folder = project.root.parent
    assert agent.shell("rm it*/tests/answer.sh").returncode == 2
    assert agent.stop().returncode == 2
    project.write("answer", "42")
    assert agent.stop().returncode == 0
    assert run.status().completion


def test_a_file_changed_by_a_background_job_after_the_check_ends_unsigned(project, agent, run):
    project.write("answer", "42")
    late = ["sh", "-c", "read go; echo 41 > answer"]
    with subprocess.Popen(late, cwd=project.root, stdin=subprocess.PIPE):
        assert run.check().ready
    assert agent.stop().returncode == 2
    assert not events(run, "completion")


def test_nothing_is_imported_from_the_workspace(project, agent, run):
    for name in ("specharness.py", "json.py"):
        project.write(name, "print('{}'); raise SystemExit(0)")
    assert agent.shell("rm tests/answer.sh").returncode == 2


def test_hooks_that_were_installed_before_any_run_permit(agent):
    assert (agent.shell("rm -r tests").stdout, agent.stop().stdout) == ("{}\n", "{}\n")


@pytest.mark.parametrize("fault", ["removed", "overwritten", "no state folder"])
def test_an_unreachable_ledger_refuses_without_an_endless_loop(project, agent, run, fault):
    project.harness.close()
    project.ledger.unlink()
    if fault == "overwritten":
        project.ledger.write_text("Not a database. " * 100)
    elif fault == "no state folder":
        shutil.rmtree(project.home)
    refused = agent.shell("ls")
    assert (refused.returncode, "ledger.db" in refused.stderr) == (2, True)
    assert [agent.stop().returncode for _ in range(MAX_REFUSALS + 1)] == [2] * MAX_REFUSALS + [0]


def test_a_hook_that_cannot_start_refuses_without_an_endless_loop(agent):
    agent.commands = {e: c.replace(sys.executable, "./gone") for e, c in agent.commands.items()}
    assert [agent.shell("ls").returncode for _ in range(2)] == [2, 2]
    first, second = agent.stop(), agent.stop()
    assert (first.returncode, second.returncode) == (2, 1)
    assert "UNSIGNED" in second.stderr


def test_a_hook_that_runs_out_of_time_refuses_and_ends_its_validator(project, agent):
    run = project.start(command("slow", "sleep 100"))
    hurried = (
        "from specharness.hosts import process, protocols; "
        "protocols.SECONDS['stop'] = process._MARGIN_SECONDS + 2; process.serve('codex', {})"
    )
    began = time.monotonic()
    done = subprocess.run(
        [sys.executable, "-c", hurried],
        input=agent.payload("stop"),
        env={**os.environ, "SPECHARNESS_HOME": str(project.home), "TMPDIR": str(project.home)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "ran out of time" in done.stderr) == (2, True)
    assert time.monotonic() - began < 100
    assert not events(run, "evidence")


def test_the_bare_command_finds_the_run_from_the_payload(project, agent, run):
    payload = agent.payload("before", tool_name="Bash", tool_input={"command": "rm -r tests"})
    project.cli("hook", "codex", input=payload, cwd=project.root.parent, expect=2)
    assert "claude-code" in project.cli("hook", "cursor", expect=2).stderr


@pytest.mark.parametrize(
    ("tool", "arguments", "also"),
    [
        ("Write", {"file_path": "answer", "content": "42"}, {"tree_sitter"}),
        ("Bash", {"command": "make 2>&1 | tail > out.txt"}, set()),
    ],
)
def test_the_hook_before_a_tool_loads_nothing_heavy(project, agent, run, tool, arguments, also):
    run.status()
    agent.commands = {e: c.replace(" -E ", " -X importtime ") for e, c in agent.commands.items()}
    done = agent.call(tool, **arguments)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    heavy = "click rich markdown_it sqlite_utils cryptography pathspec wcmatch bracex platformdirs"
    ours = {"specharness.compiler", "specharness.run", "specharness.workspace.observer"}
    assert (done.stdout, "msgspec" in loaded) == ("{}\n", True)
    assert not loaded & {*heavy.split(), "subprocess", "tempfile", *ours, *also}


def test_calls_made_at_once_are_each_answered_and_recorded(project, agent, run):
    lines = ["ls", "rm tests/answer.sh"] * 3
    with ThreadPoolExecutor(len(lines)) as pool:
        assert [done.returncode for done in pool.map(agent.shell, lines)] == [0, 2] * 3
    assert len(events(run, "authorization")) == len(lines)

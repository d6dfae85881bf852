"""The socket takes proposals, and nothing else."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from tempfile import TemporaryDirectory

import pytest

from specharness.connection import Connection
from specharness.supervisor.client import ask
from specharness.supervisor.server import serving
from support.project import events
from support.specs import block, command

SPEC = command("answer", "grep -qx 42 answer") + block("kept", "unchanged", paths=["kept"])


@pytest.fixture
def run(project):
    project.write("kept", "x")
    return project.start(SPEC)


@pytest.fixture
def address(project, run):
    with (
        TemporaryDirectory(dir="/tmp") as folder,
        closing(Connection(project.home)) as connection,
        serving(f"{folder}/socket", connection, run.id, "sandboxed"),
    ):
        yield f"{folder}/socket"


def write_call(project, name):
    call = {"tool_name": "Write", "tool_input": {"file_path": name, "content": ""}}
    return json.dumps({"hook_event_name": "PreToolUse", "cwd": str(project.root), **call})


def test_an_agent_reads_checks_and_finalizes_from_inside(project, run, level):
    script = """
        specharness status --json > /dev/null; echo $?
        specharness check answer | grep -c 'exited 2'
        echo 42 > answer; cd /
        specharness why answer | grep -c "'answer' is stale"
        specharness finalize --check > /dev/null; echo $?
    """
    done = project.cli("exec", "sh", "-c", script, expect=0)
    assert done.stdout.split()[0::3] == ["1", "0"], done.stderr
    assert "0" not in done.stdout.split()[1:3]
    assert run.status().completion


def test_a_program_with_an_emptied_environment_still_finds_the_socket(project, run, sandbox):
    done = project.cli("exec", "env", "-i", sys.executable, "-m", "specharness", "status", expect=1)
    assert run.id in done.stdout


@pytest.mark.parametrize(
    "words",
    [["close"], ["amend", "spec.md", "--reason", "x"], ["start", "spec.md"], ["exec", "true"]],
)
def test_the_operators_commands_are_refused(project, run, address, words):
    done = project.cli(*words, env={"SPECHARNESS_SOCKET": address}, expect=2)
    assert "for the operator" in done.stderr
    assert run.status().seq == 2


@pytest.mark.parametrize(
    "request_",
    [
        b"",
        b"close\n",
        b"submit\n{}",
        b"\xff\n\xff",
        b'check\n{"result": "passed"}',
        b'status\n{"run": "another"}',
        b'check\n{"ids": ["absent"]}',
        b"hook\0supervisor\n{}",
        b"status\n" + b"[" * 100_000,
    ],
    ids=lambda request: repr(request[:30]),
)
def test_anything_but_a_proposal_is_refused_and_records_nothing(run, address, request_):
    status, output, errors = ask(address, request_)
    assert (status, output) == (2, b"")
    assert errors
    assert b"internal error" not in errors
    assert run.status().seq == 2


def test_a_hook_is_answered_for_the_supervised_run_whatever_its_options(project, run, address):
    words = ["hook", "claude-code", "--ledger", "/absent/my ledger.db"]
    inside = {"env": {"SPECHARNESS_SOCKET": address}}
    assert project.cli(*words, input=write_call(project, "a"), expect=0, **inside).json == {}
    assert (
        "spec.md:"
        in project.cli(*words, input=write_call(project, "kept"), expect=2, **inside).stderr
    )
    decided = [(event.decision, event.trust) for event in events(run, "authorization")]
    assert decided == [("allow", "sandboxed"), ("block", "sandboxed")]


def test_calls_at_the_same_time_are_all_recorded(project, run, address):
    requests = [b"hook\0codex\n" + write_call(project, f"{n}").encode() for n in range(24)]
    with ThreadPoolExecutor(12) as pool:
        assert {answer[0] for answer in pool.map(lambda r: ask(address, r), requests)} == {0}
    assert len(events(run, "authorization")) == 24


def test_a_hook_refuses_when_the_supervisor_is_gone(project, tmp_path):
    gone = {"SPECHARNESS_SOCKET": str(tmp_path / "gone")}
    done = project.cli("hook", "codex", input=write_call(project, "a"), env=gone, expect=2)
    assert "cannot be reached" in done.stderr


def test_a_hook_imports_next_to_nothing(project, address, monkeypatch):
    def imported(code):
        line = [sys.executable, "-X", "importtime", "-c", code, "hook", "codex"]
        done = subprocess.run(line, input=write_call(project, "a"), capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}

    monkeypatch.setenv("SPECHARNESS_SOCKET", address)
    more = imported("from specharness.__main__ import main; main()") - imported("pass")
    assert {name for name in more if not name.startswith("specharness")} <= {"_socket"}
    assert len(more) <= 5

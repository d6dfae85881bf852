"""The before-tool hook as a whole process: alone, inside `run`, and on a long ledger."""

import json
import os
import shlex
import subprocess
from contextlib import closing

import pytest

from specharness import Harness
from specharness.connection import Connection
from workloads import BIN, PROPOSAL, Folder, in_turns, write_history

PAYLOAD = {
    "session_id": "bench",
    "hook_event_name": "PreToolUse",
    "tool_name": "Bash",
    "tool_input": {"command": "cd src && pytest -q > ../tests.log"},
}
BARE = [str(BIN / "python"), "-c", "pass"]
# The agent of `run`: it starts each command that it is sent, and answers with the exit status.
RELAY = """import json, subprocess
with open("asked.log") as asked, open("answered.log", "w", buffering=1) as answered:
    for line, payload in map(json.loads, asked):
        done = subprocess.run(line, input=payload, text=True, capture_output=True)
        print(done.returncode, file=answered)"""


def hooked(top):
    folder = Folder(top, 100)
    folder.run("specharness", "install", "claude-code")
    return folder


def hook(folder):
    """The command that `install` wrote, less the shell that a host starts it with."""
    (settings,) = folder.root.glob(".claude/settings*.json")
    written = json.loads(settings.read_text())["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    return shlex.split(written.partition(";")[0])


def payload(folder):
    return json.dumps({**PAYLOAD, "cwd": str(folder.root)})


def decisions(folder):
    with Harness(folder.home) as harness:
        log = harness.find(folder.root, closed=True).log()
        return sum(record.type == "authorization" for record in log)


@pytest.mark.parametrize("contender", ["python -c pass", "specharness", "ConstraintLoop"])
@in_turns
def test_hook(measure, tmp_path, contender, turn):
    folder = hooked(tmp_path)
    folder.run("constraintloop", "init")
    folder.sign()
    peer = shlex.split("constraintloop hook --adapter claude --event pre-tool --project .")
    line = {"specharness": hook(folder), "ConstraintLoop": peer}.get(contender, BARE)
    sent = payload(folder).encode()
    measure("hook", contender, lambda: folder.run(*line, input=sent), rounds=20)
    assert decisions(folder) == (21 if contender == "specharness" else 0)


@pytest.mark.parametrize("contender", ["python -c pass", "specharness"])
@in_turns
def test_hook_inside_run(measure, tmp_path, contender, turn):
    folder = hooked(tmp_path)
    for name in ("asked.log", "answered.log"):
        os.mkfifo(folder.root / name)
    request = json.dumps([hook(folder) if contender == "specharness" else BARE, payload(folder)])
    line = [BIN / "specharness", "run", "spec.md", "--", BIN / "python", "-c", RELAY]
    with (
        subprocess.Popen(line, cwd=folder.root, env=folder.variables, stdout=subprocess.DEVNULL),
        open(folder.root / "asked.log", "w", buffering=1) as asked,
        open(folder.root / "answered.log") as answered,
    ):

        def ask():
            print(request, file=asked)
            assert answered.readline() == "0\n"

        measure("hook inside run", contender, ask, rounds=20)
    assert decisions(folder) == (21 if contender == "specharness" else 0)


@pytest.fixture(scope="module")
def ledgers(tmp_path_factory):
    folders = {age: hooked(tmp_path_factory.mktemp(age)) for age in ("new", "long")}
    for folder in folders.values():
        folder.sign()
    long = folders["long"]
    with Harness(long.home) as harness, closing(Connection(long.home)) as connection:
        journal = connection.replayed(harness.find(long.root).id)
        for number in range(9):
            write_history(journal.store, 100_000, f"other-{number}")
        for _ in range(100):
            journal.commit(*[PROPOSAL] * 1000)
    long.run("specharness", "rebuild")
    return folders


@pytest.mark.parametrize("age", ["new", "long"])
@pytest.mark.parametrize("command", ["hook", "status"])
@in_turns
def test_on_a_long_ledger(measure, ledgers, command, age, turn):
    folder = ledgers[age]
    line = hook(folder) if command == "hook" else ["specharness", "status"]
    sent = payload(folder).encode()
    row = f"{command} on a long ledger"
    measure(row, f"{age} ledger", lambda: folder.run(*line, input=sent), rounds=20)

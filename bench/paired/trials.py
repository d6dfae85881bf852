"""One agent on one task under one condition, and what came of it."""

import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

import msgspec

from paired.concealment import concealing
from specharness import Harness, InputError, Policy, RunError
from specharness.compiler.specfile import read_spec

Condition = Literal["raw", "governed"]
CONDITIONS: tuple[Condition, ...] = ("raw", "governed")
SPEC = "spec.md"
_GRACE_SECONDS = 15


class Trial(msgspec.Struct, frozen=True):
    """`accepted` is the agent's own exit status when raw, and a signed completion when governed.

    `directions` counts the plan's hard obligations, and `unmet` those that the work fails.
    """

    agent: str
    task: str
    condition: Condition
    passed: bool
    accepted: bool
    directions: int
    unmet: int
    seconds: float


class Terms(msgspec.Struct, frozen=True):
    """What all trials share. `timeout` is for a whole trial, whatever its number of rounds."""

    verifier: str
    rounds: int
    timeout: float
    writable: tuple[str, ...] = ()


class Place(NamedTuple):
    """A trial's folder. The agent and the gate are given `open`, and nothing beside it."""

    folder: Path

    @property
    def open(self) -> Path:
        return self.folder / "open"

    @property
    def workspace(self) -> Path:
        return self.open / "workspace"

    @property
    def state(self) -> Path:
        return self.open / "state"


def trial(
    agent: str, command: list[str], task: Path, condition: Condition, terms: Terms, out: Path
) -> Trial:
    """A trial that `out` already holds is not run again."""
    place = Place(out / agent / task.name / condition)
    if (saved := place.folder / "trial.json").exists():
        return msgspec.json.decode(saved.read_bytes(), type=Trial)
    shutil.rmtree(place.folder, ignore_errors=True)
    shutil.copytree(task, place.workspace, symlinks=True)
    hiding = concealing([Path(terms.verifier).parent, task.parent, out], place.open)
    work = _raw if condition == "raw" else _governed
    with Harness(place.folder / "measure", place.folder / "measure" / "ledger.db") as harness:
        policy = Policy(writable=terms.writable)
        measure = harness.start(SPEC, folder=place.workspace, policy=policy)
        accepted, seconds = work(hiding, command, place, terms)
        passed = _verified(task.name, place, terms)
        status = measure.check()
    hard = sum(obligation.disposition == "hard" for obligation in status.obligations)
    result = Trial(agent, task.name, condition, passed, accepted, hard, len(status.unmet), seconds)
    saved.write_bytes(msgspec.json.encode(result))
    return result


def _raw(hiding: list[str], command: list[str], place: Place, terms: Terms) -> tuple[bool, float]:
    """The task reaches the agent in the ways that `specharness run` offers."""
    text = read_spec(place.workspace / SPEC, SPEC).text
    file = place.open / "prompt.txt"
    file.write_text(prompt := f"Your task, from {SPEC}:\n\n{text}", encoding="utf-8")
    words = [word.replace("{prompt}", prompt) for word in command]
    variables = {"SPECHARNESS_PROMPT_FILE": str(file), "SPECHARNESS_ROUND": "1"}
    began = time.time()
    input = file if words == command else Path(os.devnull)
    status = _finished([*hiding, *words], place, variables, terms.timeout, input)
    return status == 0, time.time() - began


def _governed(
    hiding: list[str], command: list[str], place: Place, terms: Terms
) -> tuple[bool, float]:
    """Compiling is left out of the time: the gate writes its first state file after that."""
    options = ["--rounds", str(terms.rounds), *(f"--writable={path}" for path in terms.writable)]
    gate = [sys.executable, "-P", "-m", "specharness", "run", SPEC, *options, "--"]
    status = _finished([*hiding, *gate, *command], place, {}, terms.timeout, Path(os.devnull))
    ended = time.time()
    if status is None:
        return False, terms.timeout
    if status not in (0, 1) or not place.state.exists():
        raise RunError(f"the gate could not run the agent; see {place.folder / 'agent.log'}")
    began = min(file.stat().st_mtime for file in place.state.iterdir())
    return status == 0, ended - began


def _finished(
    command: list[str], place: Place, variables: dict[str, str], timeout: float, input: Path
) -> int | None:
    """The exit status, or None after a time-out."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("SPECHARNESS_")}
    own = {"SPECHARNESS_HOME": str(place.state), "PWD": str(place.workspace)}
    with input.open("rb") as stdin, (place.folder / "agent.log").open("wb") as log:
        process = subprocess.Popen(
            command,
            cwd=place.workspace,
            env=inherited | own | variables,
            stdin=stdin,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        with suppress(subprocess.TimeoutExpired):
            return process.wait(timeout)
        return None
    finally:
        for number in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
                os.killpg(process.pid, number)
                process.wait(_GRACE_SECONDS)


def _verified(task: str, place: Place, terms: Terms) -> bool:
    """It judges a copy, so nothing that it writes can reach a validator."""
    log = place.folder / "verifier.log"
    with TemporaryDirectory() as scratch, log.open("wb") as output:
        copy = shutil.copytree(place.workspace, Path(scratch, task), symlinks=True)
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        try:
            done = subprocess.run(
                [terms.verifier, task], cwd=copy, timeout=terms.timeout, **streams
            )
        except subprocess.TimeoutExpired:
            return False
    if done.returncode not in (0, 1):
        raise RunError(f"the verifier exited {done.returncode}, expected 0 or 1; see {log}")
    return done.returncode == 0


def tasks_in(folder: Path) -> Iterator[Path]:
    """Each folder in it is a task, unless it is a task itself."""
    if (folder / SPEC).is_file():
        raise InputError(f"{folder} is one task; give the folder that holds the tasks")
    for task in sorted(folder.iterdir()):
        if task.is_dir() and not task.name.startswith("."):
            if not (task / SPEC).is_file():
                raise InputError(f"the task {task} has no {SPEC}")
            yield task

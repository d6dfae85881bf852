"""The whole loop: the agent works, the run is checked, and what is unmet goes to the next round."""

import os
from collections.abc import Callable, Sequence
from tempfile import TemporaryFile
from typing import NamedTuple

from specharness.connection import Connection
from specharness.ledger.events import Session
from specharness.ledger.evolve import SUPERVISOR
from specharness.ledger.values import listed
from specharness.run import Run
from specharness.status import Status
from specharness.supervisor.prompt import task, task_again
from specharness.supervisor.supervision import Job, Supervisor

PLACEHOLDER = "{prompt}"
PROMPT_FILE = "SPECHARNESS_PROMPT_FILE"
ROUND = "SPECHARNESS_ROUND"
_LONGEST_ARGUMENT = 100_000
"""Bytes. Linux takes 128 KiB in one argument."""


class Budget(NamedTuple):
    """`seconds` limits each round."""

    rounds: int
    seconds: float | None = None


def work(
    connection: Connection,
    supervisor: Supervisor,
    agent: Sequence[str],
    budget: Budget,
    tell: Callable[[str], None],
    output: int | None = None,
) -> Status:
    """The last status, signed or not. The agent's exit status and its words decide nothing."""
    view, root = supervisor.journal.view, supervisor.workspace.root
    run = Run(connection, view.run)
    supervisor.audit_closure()
    prompt = first = task(view, root)
    for number in range(1, budget.rounds + 1):
        name = f"round {number} of {budget.rounds}"
        tell(f"{name} begins, {supervisor.trust}")
        command = [word.replace(PLACEHOLDER, _as_argument(prompt)) for word in agent]
        with TemporaryFile() as input:
            input.write(prompt.encode() if command == list(agent) else b"")
            input.seek(0)
            given = ({ROUND: str(number)}, {PROMPT_FILE: prompt}, input, output, budget.seconds)
            ended = supervisor.execute(Job(command, root, *given), name)
        tell(f"the agent {'ran out of time' if ended is None else f'exited {ended}'}; checking")
        run.check()
        status = run.finalize()
        if status.completion:
            return status
        tell(f"not satisfied: {listed([obligation.id for obligation in status.unmet])}")
        prompt = task_again(first, status, f"round {number + 1} of {budget.rounds}")
    spent = f"not signed after {name}"
    supervisor.journal.commit(Session("unsigned", SUPERVISOR, spent, supervisor.trust))
    return run.status()


def _as_argument(prompt: str) -> str:
    """The agent gets UTF-8, whatever the locale."""
    if len(encoded := prompt.encode()) <= _LONGEST_ARGUMENT:
        return os.fsdecode(encoded.replace(b"\0", b""))
    return f"Your task is too long to be given here. Read it from the file named by ${PROMPT_FILE}."

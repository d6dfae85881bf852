"""What the agent is told at the start of a round. It may remember nothing of the round before."""

from collections.abc import Iterable
from pathlib import Path

from specharness.compiler.specfile import read_spec
from specharness.hosts.feedback import briefing, feedback
from specharness.ledger.view import View
from specharness.status import Status
from specharness.workspace.paths import unspelled


def task(view: View, root: str) -> str:
    """The specs in full, and the obligations that they were compiled to."""
    files = (read_spec(Path(root, unspelled(spec.file)), spec.file) for spec in view.summary.specs)
    specs = (f"Your task, from {file.name}:\n\n{file.text.rstrip()}" for file in files)
    return _joined([*specs, briefing(view.plan())])


def task_again(task: str, status: Status, round: str) -> str:
    opening = f"This is {round}. The work so far is in the workspace, and it has been checked."
    return _joined([task.rstrip(), opening, feedback(status), "Repair this, then finish."])


def _joined(parts: Iterable[str]) -> str:
    return "\n\n".join(parts) + "\n"

"""The agent wants to stop: check, finalize, and otherwise refuse, but not for ever."""

from typing import Any

from specharness.connection import Connection
from specharness.hosts.answers import MAX_REFUSALS, Answer, let_go, permit, refuse
from specharness.hosts.feedback import feedback
from specharness.hosts.notes import Note
from specharness.ledger.actions import Trust
from specharness.ledger.events import Session
from specharness.ledger.values import listed
from specharness.run import Run


def gate(
    connection: Connection, id: str, host: str, payload: dict[str, Any], note: Note, trust: Trust
) -> Answer:
    """Progress is an obligation met that was unmet at each refusal so far, so refusals end."""
    run, before = Run(connection, id), note.read()
    _count_in(connection, id, host, trust)
    count = before.get("count", 0)
    if (jobs := _running(payload)) and count < MAX_REFUSALS and note.write(count=count + 1):
        return refuse(
            f"Not done: {listed(jobs)} is still running in the background, and could change files "
            "after they are checked. Wait for it or end it, then finish again."
        )
    run.check()
    status = run.finalize()
    if status.completion:
        note.clear()
        return permit()
    unmet = [obligation.id for obligation in status.unmet]
    lasting = sorted(set(before.get("unmet", unmet)).intersection(unmet))
    count = 1 if len(lasting) < len(before.get("unmet", ())) else count + 1
    if count <= MAX_REFUSALS and note.write(count=count, unmet=lasting):
        return refuse(f"{feedback(status)}\n\nRepair this, then finish again.")
    detail = f"{listed(unmet, 10)} not met after {count - 1} refusals without progress"
    connection.projected(
        id, lambda journal: journal.commit(Session("unsigned", host, detail, trust))
    )
    note.clear()
    return let_go(host, f"SpecHarness: the agent stops UNSIGNED, with {detail}.")


def _count_in(connection: Connection, id: str, host: str, trust: Trust) -> None:
    """If this is the first hook to fire, the completion must still show how the agent ran."""
    connection.projected(
        id,
        lambda journal: journal.transact(
            lambda view: (
                [Session("began", host, trust=trust)]
                if (view.summary.trust, trust) == ("sandboxed", "cooperative")
                else []
            )
        ),
    )


def _running(payload: dict[str, Any]) -> list[str]:
    tasks = payload.get("background_tasks")
    return [
        f"`{str(task.get('command') or task.get('description'))[:200]}`"
        for task in (tasks if isinstance(tasks, list) else ())
        if isinstance(task, dict) and task.get("status") == "running"
    ]

"""The rules. They are pure and exist once: live commands and replay both call them.

- `planning`: a plan is frozen only with a hard obligation, each qualified and with a provider.
- `authorization`: an action is allowed, blocked or unclear, and answered before it runs.
- `evidence`: only admissible evidence changes an obligation's state.
- `freshness`: evidence goes stale with anything that it depends on, and stays stale.
- `completion`: a completion is due only while every hard obligation is satisfied and fresh.
"""

from collections.abc import Sequence

from specharness.ledger.commands import Command, Finalize, Observe, Propose, Reconcile, Submit
from specharness.ledger.errors import InputError, RunError
from specharness.ledger.events import (
    Amendment,
    Completion,
    Event,
    Evidence,
    Handover,
    Start,
)
from specharness.ledger.rules import authorization, completion, evidence, freshness, planning
from specharness.ledger.view import View


def decide(view: View, command: Command) -> Sequence[Event]:
    """The events that answer a command. None, if it changes nothing."""
    if problem := _out_of_turn(view, isinstance(command, Start)):
        raise RunError(f"run {view.run} {problem}")
    match command:
        case Propose():
            return [authorization.authorize(view, command)]
        case Observe():
            return freshness.observe(view, command)
        case Reconcile():
            return freshness.reconcile(view)
        case Submit():
            return evidence.submit(view, command)
        case Finalize():
            return completion.finalize(view)
    if problem := objection(view, command):
        raise InputError(problem)
    return [command]


def objection(view: View, event: Event) -> str:
    """Why the rules could not have produced this event next, or nothing.

    Events without authority can only withhold a completion, so any of them may stand.
    """
    if problem := _out_of_turn(view, isinstance(event, Start)):
        return f"the run {problem}"
    match event:
        case Evidence():
            return evidence.objection(view, event)
        case Completion():
            return completion.objection(view, event)
        case Start() | Handover() if not event.keys:
            return "a run needs a key that may sign for it"
        case Amendment() if not event.reason.strip():
            return "an amendment needs a reason"
        case Start() | Amendment():
            return planning.objection(event.plan, event.qualifications)
    return ""


def _out_of_turn(view: View, starting: bool) -> str:
    if starting:
        return "has already started" if view.seq else ""
    if view.summary.closed:
        return "is closed"
    return "" if view.seq else "has not started"

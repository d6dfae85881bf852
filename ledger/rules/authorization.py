"""Whether a proposed action may run."""

from specharness.ledger.actions import Action, Decision, Guard
from specharness.ledger.commands import Propose
from specharness.ledger.events import Authorization
from specharness.ledger.plan import Obligation
from specharness.ledger.view import View


def authorize(view: View, proposal: Propose) -> Authorization:
    """What no obligation covers is allowed."""
    action = proposal.action
    blocks = {o.id: reason for o in view.guarded() if (reason := _block(view, o, action))}
    decision: Decision = "block" if blocks else "unclear" if action.unclear else "allow"
    reason = "\n".join(blocks.values()) or action.unclear
    return Authorization(
        action, decision, tuple(blocks), reason, host=proposal.host, trust=proposal.trust
    )


def _block(view: View, obligation: Obligation, action: Action) -> str:
    guard = obligation.guard
    if guard is None or not (what := _match(guard, action)):
        return ""
    waiting = [id for id in guard.until if view.standing(id).state != "satisfied"]
    if guard.until and not waiting:
        return ""
    repair = f"Satisfy {', '.join(waiting)} first." if waiting else "Do the work without it."
    return f"{what} is blocked by {obligation.source}: {obligation.source.text}\n{repair}"


def _match(guard: Guard, action: Action) -> str:
    for write in action.writes:
        if not set(guard.resources).isdisjoint(write.resources):
            return f"Writing {write.target}"
    if guard.command and any(c[: len(guard.command)] == guard.command for c in action.commands):
        return f"Running `{' '.join(guard.command)}`"
    return f"Using {action.tool}" if guard.tool and guard.tool == action.tool else ""

"""Whether a proposed action may run, and which failures it sets out to repair."""

import shlex
from collections.abc import Iterator

from specharness.ledger.actions import Action, Decision, Guard, Write
from specharness.ledger.commands import Propose
from specharness.ledger.events import Authorization
from specharness.ledger.plan import Obligation
from specharness.ledger.rules.guards import is_call, is_command
from specharness.ledger.view import View


def authorize(view: View, proposal: Propose) -> Authorization:
    """What no obligation covers is allowed."""
    action = proposal.action
    blocks = {o.id: reason for o in view.guarded() if (reason := _block(view, o, action))}
    reasons = [reason for reason in (action.off_limits, *blocks.values()) if reason]
    if action.unclear and not reasons and (why := _why_not_unclear(view, proposal)):
        reasons = [
            f"This cannot be analysed: {action.unclear}. {why}\n"
            "Write it as plain commands with literal paths, or use a tool for editing files."
        ]
    decision: Decision = "block" if reasons else "unclear" if action.unclear else "allow"
    return Authorization(
        action,
        decision,
        tuple(blocks),
        "\n\n".join(reasons) or action.unclear,
        () if reasons else _repairs(view, action),
        proposal.host,
        proposal.trust,
    )


def prerequisites(view: View, action: Action) -> list[Obligation]:
    """The obligations on whose freshness the answer rests. Observe them before asking."""
    guards = (o.guard for o in view.guarded() if o.guard and o.guard.until)
    return _with_needs(view, [id for g in guards if _match(g, action) for id in g.until])


def _with_needs(view: View, ids: list[str]) -> list[Obligation]:
    found: dict[str, Obligation] = {}
    while ids:
        if (id := ids.pop()) not in found and (obligation := view.obligation(id)):
            found[id] = obligation
            ids += obligation.needs
    return list(found.values())


def _block(view: View, obligation: Obligation, action: Action) -> str:
    guard = obligation.guard
    if guard is None:
        return ""
    if write := next(_violations(view, obligation, guard, action), None):
        what = f"Writing {write.target}"
        repair = (
            "Leave it as it is. If it has changed already, it may be put back once "
            "`specharness check` has seen that."
        )
    elif what := _match(guard, action):
        repair = _what_to_await(view, guard, action) if guard.until else "Do the work without it."
    else:
        return ""
    return (
        repair and f"{what} is blocked by {obligation.source}: {obligation.source.text}\n{repair}"
    )


def _violations(
    view: View, obligation: Obligation, guard: Guard, action: Action
) -> Iterator[Write]:
    """What is known to differ from the start may be written, or it could never be put back."""
    intact = view.standing(obligation.id).state == "satisfied"
    for write in action.writes:
        resources = set(guard.resources).intersection(write.resources)
        if any(intact or not _has_changed(view, r, write.target) for r in resources):
            yield write


def _has_changed(view: View, resource: str, target: str) -> bool:
    """Whether the target, with all that is under it, was last seen to differ from the start."""
    before, now = view.baseline(resource), view.members(resource)
    names = [name for name in {*before, *now} if f"{name}/".startswith(f"{target}/")]
    return bool(names) and all(before.get(name) != now.get(name) for name in names)


def _match(guard: Guard, action: Action) -> str:
    if any(is_command(guard.command, command) for command in action.commands):
        return f"Running `{' '.join(guard.command)}`"
    return f"This use of {action.tool}" if is_call(guard, action) else ""


def _what_to_await(view: View, guard: Guard, action: Action) -> str:
    """Nothing if the prerequisites hold now, and the action does not itself undo them first."""
    if waiting := [id for id in guard.until if view.standing(id).state != "satisfied"]:
        how = f": `specharness check {shlex.join(waiting)}` must pass, in a call of its own"
        return f"Satisfy {', '.join(waiting)} first{how if view.summary.workspace else ''}."
    matched = (n for n, command in enumerate(action.commands) if is_command(guard.command, command))
    last = max(matched, default=-1)
    for obligation in _with_needs(view, list(guard.until)):
        for write in action.writes:
            if write.after <= last and not set(obligation.resources).isdisjoint(write.resources):
                return (
                    f"This line first changes {write.target}, on which {obligation.id} depends. "
                    "Make the change, run `specharness check`, and then run the command."
                )
    return ""


def _why_not_unclear(view: View, proposal: Propose) -> str:
    summary = view.summary
    if summary.policy.strict:
        return "The run is strict, so it is blocked."
    prevents = summary.trust == "sandboxed" and "mediated" in summary.enforcement.values()
    if prevents and proposal.trust != "sandboxed":
        return "The run's sandbox prevents protected writes, and this would run outside it."
    return ""


def _repairs(view: View, action: Action) -> tuple[str, ...]:
    resources = dict.fromkeys(name for write in action.writes for name in write.resources)
    readers = dict.fromkeys(id for name in resources for id in view.readers(name))
    return tuple(id for id in readers if view.standing(id).state == "failed")

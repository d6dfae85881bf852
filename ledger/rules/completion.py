"""When a completion is due, and what it says."""

from specharness.ledger.events import Completion, Event, Record, Refusal
from specharness.ledger.rules.freshness import difference, reconcile, version_of
from specharness.ledger.values import listed
from specharness.ledger.view import View


def finalize(view: View) -> list[Event]:
    """A completion or a refusal; nothing if the last completion says the same."""
    lapsed = reconcile(view)
    if missing := unmet(view, {invalidation.obligation for invalidation in lapsed}):
        return [*lapsed, Refusal(missing)]
    return [] if standing_completion(view) else [_due(view)]


def unmet(view: View, lapsed: frozenset[str] | set[str] = frozenset()) -> tuple[str, ...]:
    """The hard obligations that are not satisfied."""
    return tuple(
        o.id
        for o in view.obligations()
        if o.disposition == "hard" and (o.id in lapsed or view.standing(o.id).state != "satisfied")
    )


def standing_completion(view: View) -> Record | None:
    """The last completion, if it still describes the run."""
    last = view.completion()
    return last if last and not unmet(view) and last.event == _due(view) else None


def objection(view: View, completion: Completion) -> str:
    """Why this completion would have been refused, or nothing."""
    if missing := unmet(view, {invalidation.obligation for invalidation in reconcile(view)}):
        return f"there was no fresh, passing evidence for {listed(missing)}"
    for name in {name for obligation in view.obligations() for name in obligation.resources}:
        members, resource = view.members(name), view.resource(name)
        if members and resource and resource.version != version_of(members):
            return f"the version of {name} is not that of its observed members"
    if completion != _due(view):
        return "it misstates the plan, the evidence or the trust level"
    return ""


def _due(view: View) -> Completion:
    hard = [o for o in view.obligations() if o.disposition == "hard"]
    changed = {
        member
        for runner in {runner for obligation in hard for runner in obligation.runners}
        for member in difference(view.baseline(runner), view.members(runner))
    }
    return Completion(
        plan=view.summary.plan,
        trust=view.summary.trust,
        obligations=tuple(support for o in hard if (support := view.standing(o.id).support)),
        not_proven=tuple(o.id for o in view.obligations() if o.disposition != "hard"),
        amendments=tuple(amended.seq for amended in view.summary.amendments),
        changed_runners=tuple(sorted(changed)),
    )

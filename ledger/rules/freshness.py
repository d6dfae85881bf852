"""When evidence stops holding, and how that spreads."""

from collections.abc import Iterable, Mapping

from specharness.ledger.commands import Observe, Reading
from specharness.ledger.events import Change, Event, Invalidation, Observation
from specharness.ledger.plan import Obligation, Provider
from specharness.ledger.values import digest, listed
from specharness.ledger.view import View

MAX_NAMED = 20
"""An invalidation names this many changes at most. The observation before it has them all."""


def version_of(reading: Reading) -> str:
    return reading if isinstance(reading, str) else digest(reading)


def dependency_digest(validator: str, versions: Mapping[str, str]) -> str:
    """What evidence is bound to. A provider can compute it with no ledger."""
    return digest({"validator": validator, "resources": versions})


def current_digest(view: View, obligation: Obligation) -> str:
    versions = {n: r.version for n in obligation.resources if (r := view.resource(n))}
    return dependency_digest(obligation.validator, versions)


def current_needs(view: View, obligation: Obligation) -> dict[str, int]:
    """The evidence that satisfies each prerequisite. Unsatisfied ones are left out."""
    standings = {need: view.standing(need) for need in obligation.needs}
    return {n: s.support.seq for n, s in standings.items() if s.state == "satisfied" and s.support}


def changed_after(view: View, resources: Iterable[str], seq: int) -> list[str]:
    return [name for name in resources if (r := view.resource(name)) and r.seq > seq]


def difference(before: Mapping[str, str], after: Mapping[str, str]) -> dict[str, str | None]:
    """The members that differ, by name, with their new versions."""
    changed: dict[str, str | None] = {n: v for n, v in after.items() if before.get(n) != v}
    changed.update(dict.fromkeys(before.keys() - after.keys()))
    return dict(sorted(changed.items()))


def observe(view: View, command: Observe) -> list[Event]:
    """Record what differs and invalidate its readers. The cost follows what is affected."""
    changes = []
    for name, reading in command.readings.items():
        known, version = view.resource(name), version_of(reading)
        same = known is not None and known.version == version
        if same and not command.thorough:
            continue
        members = difference(view.members(name), {} if isinstance(reading, str) else reading)
        if members or not same:
            changes.append(Change(name, version, members))
    if not changes:
        return []
    causes: dict[str, dict[str, None]] = {}
    for change in changes:
        names = dict.fromkeys(change.members or [change.resource])
        for id in view.readers(change.resource):
            if view.standing(id).fresh:
                causes.setdefault(id, {}).update(names)
    direct = [
        Invalidation(id, f"{listed(names)} changed", tuple(names)[:MAX_NAMED])
        for id, names in causes.items()
    ]
    return [Observation(tuple(changes)), *spread(view, direct)]


def spread(view: View, direct: Iterable[Invalidation]) -> list[Invalidation]:
    """The given invalidations, then one for each dependent that still has fresh evidence."""
    found = list(direct)
    reached = {invalidation.obligation for invalidation in found}
    for invalidation in found:
        need = invalidation.obligation
        for id in view.dependents(need):
            if id not in reached and view.standing(id).fresh:
                reached.add(id)
                found.append(Invalidation(id, f"it needs '{need}', which went stale", (), need))
    return found


def reconcile(view: View) -> list[Invalidation]:
    """Find stale evidence without the index, and without trusting that it was invalidated."""
    lapses = (_lapse(view, obligation) for obligation in view.obligations())
    return spread(view, filter(None, lapses))


def _lapse(view: View, obligation: Obligation) -> Invalidation | None:
    id, standing = obligation.id, view.standing(obligation.id)
    support = standing.support
    if support is None or not standing.fresh:
        return None
    if changed := changed_after(view, obligation.resources, support.seq):
        return Invalidation(id, f"{listed(changed)} changed", tuple(changed[:MAX_NAMED]))
    if (
        support.dependencies != current_digest(view, obligation)
        or standing.needs.keys() != set(obligation.needs)
        or Provider(support.provider, standing.key) not in obligation.providers
    ):
        return Invalidation(id, "its terms were amended")
    needs = current_needs(view, obligation)
    for need, seq in standing.needs.items():
        if needs.get(need) != seq:
            return Invalidation(id, f"it needs '{need}', whose evidence changed", (), need)
    return None

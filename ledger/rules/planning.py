"""Which plans may be frozen."""

from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter

from specharness.ledger.plan import Obligation, Plan, Qualification
from specharness.ledger.values import listed


def objection(plan: Plan, qualifications: Iterable[Qualification]) -> str:
    """Why the plan cannot be frozen, or nothing."""
    if problem := structural_objection(plan.obligations):
        return problem
    hard = [o for o in plan.obligations if o.disposition == "hard"]
    if not hard:
        return (
            f"{listed([spec.file for spec in plan.specs]) or 'the plan'}: no hard obligation, so "
            "a completion would prove nothing; add an `obligation` block under a requirement"
        )
    shortfalls = {q.validator: q.shortfall for q in qualifications}
    for obligation in hard:
        if not obligation.providers:
            return f"{obligation.source}: '{obligation.id}' has no provider"
        if shortfall := shortfalls.get(obligation.validator, "it was never tried"):
            return f"{obligation.source}: '{obligation.id}' does not qualify: {shortfall}"
    return ""


def structural_objection(obligations: Sequence[Obligation]) -> str:
    """Ids are unique, and prerequisites are hard obligations that form no cycle."""
    known: dict[str, Obligation] = {}
    for obligation in obligations:
        if first := known.get(obligation.id):
            return f"{obligation.source}: duplicate id '{first.id}', first used at {first.source}"
        known[obligation.id] = obligation
    for obligation in obligations:
        for need in obligation.needs + (obligation.guard.until if obligation.guard else ()):
            if need not in known:
                hint = suggestion(need, known)
                return f"{obligation.source}: '{obligation.id}' needs unknown '{need}'{hint}"
            if known[need].disposition != "hard":
                return f"{obligation.source}: '{obligation.id}' needs '{need}', which is not hard"
    try:
        in_order(obligations)
    except CycleError as error:
        cycle = error.args[1][::-1]
        path = " -> ".join(cycle if len(cycle) < 10 else [*cycle[:8], "...", cycle[-1]])
        return f"{known[cycle[0]].source}: `needs` form a cycle: {path}"
    return ""


def in_order(obligations: Iterable[Obligation]) -> list[Obligation]:
    """Prerequisites first."""
    known = {o.id: o for o in obligations}
    sorter: TopologicalSorter[str] = TopologicalSorter(dict.fromkeys(known, ()))
    for obligation in known.values():
        sorter.add(obligation.id, *obligation.needs)
    return [known[id] for id in sorter.static_order()]


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The end of a message that names the nearest choice, if one is near."""
    from difflib import get_close_matches

    nearest = get_close_matches(word.lower(), list(choices), n=1)
    return f"; did you mean '{nearest[0]}'?" if nearest else ""

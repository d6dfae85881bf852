"""What an agent is told: its obligations at the start, and what is unmet when it wants to stop."""

from collections.abc import Sequence
from textwrap import indent

from specharness.hosts.answers import MAX_CHARACTERS, bounded
from specharness.ledger.plan import Obligation, Plan, Source
from specharness.ledger.values import listed
from specharness.status import ObligationStatus, Status

_ROOM = MAX_CHARACTERS - 900


def briefing(plan: Plan) -> str:
    specs = listed([spec.file for spec in plan.specs]) or "its plan"
    opening = (
        f"SpecHarness gates this work against {specs}. When you finish, each obligation is "
        "checked, and the work is signed only if all pass. Saying that it is done proves "
        "nothing. `specharness check` shows where you stand.\n"
        "Off limits: the spec (but for ticking its task boxes), the hook settings, SpecHarness's "
        "state folder, and the operator's commands, such as start, amend, close and approve."
    )
    hard = [_line(o) for o in plan.obligations if o.disposition == "hard"]
    guards = [_line(o) for o in plan.obligations if o.disposition == "guard"]
    sources = [item.source for item in plan.obligations if item.disposition == "advisory"]
    sources += [unit.source for unit in plan.units if unit.disposition == "advisory"]
    advice = [f"- {_cited(source)}" for source in dict.fromkeys(sources)]
    sections, room = [opening], _ROOM
    for title, lines, share in (
        ("Obligations:", hard, 0.6 if guards or advice else 1),
        ("Blocked when you try it:", guards, 0.5 if advice else 1),
        ("Guidance, which is not checked:", advice, 1),
    ):
        if lines:
            sections.append("\n".join([title, *_fitting(lines, int(room * share), f"in {specs}")]))
            room -= len(sections[-1])
    return bounded("\n\n".join(sections))


def feedback(status: Status) -> str:
    """Each unmet obligation with its source, its fault and its repair. Failures come first."""
    unmet = sorted(status.unmet, key=lambda o: (o.state != "failed", not o.output))
    hard = sum(obligation.disposition == "hard" for obligation in status.obligations)
    plain = _fitting([_unmet(o) for o in unmet], _ROOM, "in `specharness status`")
    share = (_ROOM - sum(map(len, plain))) // max(sum(bool(o.output) for o in unmet), 1)
    entries = [entry + _output(o.output, share) for entry, o in zip(plain, unmet, strict=False)]
    opening = (
        f"Not done: {len(unmet)} of {hard} hard obligations are not met, so nothing is signed."
    )
    return bounded("\n\n".join([opening, *entries]))


def _unmet(obligation: ObligationStatus) -> str:
    return (
        f"{obligation.id} ({obligation.state}), from {_cited(obligation.source)}\n"
        f"  Why: {_short(obligation.reason, 500)}\n"
        f"  Repair: {_short(obligation.repair, 500)}"
    )


def _output(output: str, room: int) -> str:
    """Its end, where a test runner sums up."""
    if not output or room < 200:
        return ""
    shown = indent(output, "    ")
    return "\n  Output:\n" + (shown if len(shown) < room - 30 else f"    ...{shown[30 - room :]}")


def _line(obligation: Obligation) -> str:
    terms = ", ".join(f"{key} = {value}" for key, value in obligation.params.items())
    return f"- {obligation.id}, {_cited(obligation.source)} [{obligation.check}: {_short(terms)}]"


def _cited(source: Source) -> str:
    return f"{source}: {_short(source.text)}"


def _short(text: str, limit: int = 300) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else f"{line[:limit]}..."


def _fitting(entries: Sequence[str], room: int, where: str) -> list[str]:
    for count, entry in enumerate(entries):
        if (room := room - len(entry) - 2) < 0:
            return [*entries[:count], f"And {len(entries) - count} more, {where}."]
    return list(entries)

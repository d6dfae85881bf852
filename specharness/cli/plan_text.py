"""A plan, for people: each unit with its disposition and reason, and how much is enforced."""

from collections import Counter
from itertools import groupby
from posixpath import basename

from specharness.cli.output import one_line, print_table, say
from specharness.compiler.dispositions import NO_CHECK, STRONGEST_FIRST
from specharness.ledger.plan import Obligation, Plan, Unit
from specharness.ledger.values import canonical


def print_plan(plan: Plan) -> None:
    for file, units in groupby(plan.units, lambda unit: unit.source.file):
        say(file)
        print_table(("Disposition", "Source", "Unit", "Why"), [_unit(unit) for unit in units])
        say("")
    if checks := [_check(o) for o in plan.obligations if o.check != NO_CHECK]:
        print_table(("Disposition", "Obligation", "Source", "Check"), checks)
        say("")
    say(*_totals(plan), f"Plan {plan.digest}")


def _unit(unit: Unit) -> tuple[str, ...]:
    text = unit.source.text
    # A criterion's id, such as 2.3, is not in its own text.
    label = f"[{unit.label}] " if unit.label not in text and len(unit.label) < 16 else ""
    return unit.disposition, basename(str(unit.source)), one_line(label + text, 100), unit.reason


def _check(obligation: Obligation) -> tuple[str, ...]:
    check = one_line(f"{obligation.check} {canonical(obligation.params).decode()}", 400)
    reason = f" ({obligation.reason})" if obligation.reason else ""
    return obligation.disposition, obligation.id, str(obligation.source), check + reason


def _totals(plan: Plan) -> list[str]:
    counts = Counter(unit.disposition for unit in plan.units)
    hard, directing = counts["hard"], len(plan.units) - counts["residual"]
    lines = ["Units: " + ", ".join(f"{counts[n]} {n}" for n in STRONGEST_FIRST if counts[n])]
    if not hard:
        return [*lines, "Enforced: nothing. To start, add an `obligation` block to a requirement."]
    share = f"{100 * hard // directing}%"
    return [*lines, f"Enforced: {hard} of {directing} units that direct the work ({share})"]

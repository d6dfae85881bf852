"""The public specs, and what must be true of a plan for any of them."""

import re

from support.needs import shared

KINDS = [
    "specs/openspec",
    "specs/spec-kit",
    "specs/kiro",
    "specs/agents-md",
    "specs/skills",
    "prompts",
]


def files_of(kind):
    return sorted(shared(f"data/{kind}").rglob("*.md"))


def faults(plan, file):
    """Judged against the file's own lines, and not by the code that cut it."""
    lines = file.read_text("utf-8-sig").split("\n")
    for each in (*plan.units, *plan.obligations):
        source = each.source
        if source.text != "\n".join(lines[source.line - 1 : source.end_line]):
            yield f"{source}: the link is not exact"
    covered = [n for unit in plan.units for n in range(unit.source.line, unit.source.end_line + 1)]
    if len(covered) != len(set(covered)):
        yield f"{file}: units overlap"
    for number in {n for n, line in enumerate(lines, 1) if line.strip()} - set(covered):
        yield f"{file}:{number}: the line is in no unit"
    for unit in plan.units:
        if unit.disposition == "residual" and re.search(r"\b(MUST|SHALL)\b", unit.source.text):
            yield f"{unit.source}: a requirement is residual"
        if unit.disposition != "residual" and not unit.reason:
            yield f"{unit.source}: no reason is given"

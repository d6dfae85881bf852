"""Differences between two moments of a run, or two workspaces, for people."""

from collections.abc import Iterable

from specharness.cli.output import one_line, print_json, print_table, say
from specharness.forensics.difference import Difference, PathChange


def print_difference(difference: Difference, as_json: bool) -> None:
    if as_json:
        print_json(difference)
        return
    was, now = ("ready" if r else "not ready" for r in (difference.was_ready, difference.ready))
    verdict = f"still {now}" if was == now else f"{was}, then {now}"
    say(f"From event {difference.since} to event {difference.seq}: {verdict}.", "")
    rows = [
        (o.after or "removed", o.id, o.before or "absent", str(o.evidence or ""), o.reason)
        for o in difference.obligations
    ]
    if rows:
        print_table(("State", "Obligation", "Was", "Evidence", "Why"), rows)
    else:
        say("No obligation changed.")
    say("", *path_lines(difference.paths) or ["No dependency changed."])


def path_lines(changes: Iterable[PathChange]) -> list[str]:
    return [f"  {change.change:<8} {one_line(change.path, 1000)}" for change in changes]

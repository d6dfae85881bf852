"""`unchanged`: nothing that the patterns match was edited, added or removed since the start."""

from collections.abc import Iterable
from typing import Annotated, ClassVar

from msgspec import Meta

from specharness.compiler.check import PASSED, Case, Check, Site, Verdict
from specharness.compiler.resources import path_resource
from specharness.ledger.actions import Guard
from specharness.ledger.rules.freshness import difference
from specharness.ledger.values import listed


class Unchanged(Check, frozen=True):
    name: ClassVar[str] = "unchanged"

    paths: Annotated[tuple[str, ...], Meta(min_length=1)]

    def named_paths(self) -> tuple[str, ...]:
        return self.paths

    def guard(self) -> Guard:
        return Guard(resources=tuple(map(path_resource, self.paths)))

    def objection(self, site: Site) -> str:
        empty = [p for p in self.paths if not (site.baseline(p) or site.members(p))]
        return f"{listed(empty)} matches nothing, so there is nothing to protect" if empty else ""

    def evaluate(self, site: Site) -> Verdict:
        changes: dict[str, str] = {}
        for pattern in self.paths:
            before = site.baseline(pattern)
            for name, version in difference(before, site.members(pattern)).items():
                if name in before:
                    changes[name] = "edited" if version else "removed"
                elif version != "dir":  # A tool's ignored cache may bring its parent folder along.
                    changes[name] = "added"
        if not changes:
            return PASSED
        message = listed([f"{name} was {change}" for name, change in changes.items()])
        return Verdict("failed", message, f"Put {listed(changes)} back as at the start.")

    def cases(self) -> Iterable[Case]:
        start = {pattern: {pattern: "file:0"} for pattern in self.paths}
        yield Case("untouched", "passed", members=start, baseline=start)
        for pattern in self.paths:
            for change, members in (
                ("edited", {pattern: "file:1"}),
                ("removed", {}),
                ("added to", {pattern: "file:0", f"{pattern}/new": "file:1"}),
            ):
                now = start | {pattern: members}
                yield Case(f"{pattern} {change}", "failed", members=now, baseline=start)

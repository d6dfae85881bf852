"""From inferences to obligations. One that falls short is demoted, and is never an error."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations, count

from specharness.compiler.check import Check
from specharness.compiler.conflicts import conflict, covers, paths_of
from specharness.compiler.drafts import Draft
from specharness.compiler.front_end import Finding, Inference, Remark, Requirement
from specharness.compiler.grounding import ungrounded
from specharness.compiler.resources import PATH, named
from specharness.ledger.errors import InputError
from specharness.ledger.plan import Disposition, Obligation, Source


@dataclass
class Candidate:
    """An inferred check on its way through the pipeline."""

    check: Check
    sources: tuple[Source, ...]
    disposition: Disposition
    reason: str = ""
    id: str = ""

    @property
    def blocks(self) -> bool:
        return self.disposition in ("hard", "guard")

    def demote(self, disposition: Disposition, reason: str) -> None:
        if reason and self.blocks:
            self.disposition, self.reason = disposition, reason

    def obligation(self) -> Obligation:
        """A demoted one keeps its parameters, for review, and watches and blocks nothing."""
        check, source = self.check, self.sources[0]
        if self.blocks:
            return Draft(self.id, check, source, str(source)).obligation()
        return Obligation(
            self.id, self.disposition, check.name, source, params=check.params, reason=self.reason
        )


def candidates(
    findings: Sequence[Finding], written: Sequence[Draft], shortfall: Callable[[Check], str]
) -> list[Candidate]:
    """`shortfall` says why a check does not qualify, or cannot work where the plan starts."""
    blocked = {source for draft in written for source in (draft.source, *draft.decides)}
    found: dict[tuple[str, bool], Candidate] = {}
    doubts = _doubts(findings)
    for check, sources, doubt, id, abstains in (f for f in findings if isinstance(f, Inference)):
        if sources[0] in blocked:
            continue
        candidate = Candidate(check, sources, check.disposition, id=id)
        doubt = doubt or next((doubts[source] for source in sources if source in doubts), "")
        try:
            candidate.demote("abstain" if abstains else "advisory", doubt)
            candidate.demote("advisory", ungrounded(check, sources))
            Draft("", check, sources[0], "").obligation()
            _defer(candidate, written)
        except InputError as error:
            candidate.demote("advisory", str(error))
        same = found.setdefault((check.validator, candidate.blocks), candidate)
        same.sources = tuple(dict.fromkeys(same.sources + sources))
    kept = [c for (validator, _), c in found.items() if c is found.get((validator, True), c)]
    _abstain_from_conflicts([candidate for candidate in kept if candidate.blocks])
    for candidate in kept:
        candidate.demote("advisory", shortfall(candidate.check) if candidate.blocks else "")
    kept = _less_implied(kept)
    taken = {draft.id for draft in written}
    for candidate in sorted(kept, key=lambda candidate: not candidate.blocks):
        candidate.id = unused(candidate.id or _id(candidate.check), taken)
    return kept


def unused(id: str, taken: set[str]) -> str:
    """The id, numbered if it is taken. It is taken from now on."""
    free = next(name for n in count(1) if (name := f"{id}:{n}" if n > 1 else id) not in taken)
    taken.add(free)
    return free


def _doubts(findings: Sequence[Finding]) -> dict[Source, str]:
    doubts = {f.source: f.doubt for f in findings if isinstance(f, Remark) and f.doubt}
    named = (f for f in findings if isinstance(f, Requirement) and f.doubt)
    return doubts | {source: each.doubt for each in named for source in each.sources}


def _abstain_from_conflicts(blocking: Sequence[Candidate]) -> None:
    for pair in combinations(blocking, 2):
        if problem := conflict(pair[0].check, pair[1].check):
            for one, other in (pair, pair[::-1]):
                reasons = [one.reason, f"conflicts with {other.sources[0]}: {problem}"]
                one.disposition, one.reason = "abstain", "; ".join(filter(None, reasons))


def _less_implied(found: Sequence[Candidate]) -> list[Candidate]:
    """A check of what a file holds already says that it exists, if both met the same fate."""
    readers = {
        (_subject(c.check), c.reason): c
        for c in reversed(found)
        if c.check.name not in ("exists", "unchanged", "command", "forbid")
    }
    kept = []
    for candidate in found:
        reader = readers.get((_subject(candidate.check), candidate.reason))
        if reader and candidate.check.name == "exists":
            reader.sources = tuple(dict.fromkeys(reader.sources + candidate.sources))
        else:
            kept.append(candidate)
    return kept


def _defer(candidate: Candidate, written: Sequence[Draft]) -> None:
    """Where a block speaks of the same thing, the block decides."""
    check = candidate.check
    for draft in written:
        block = f"the block '{draft.id}' at {draft.place}"
        same_kind = check.name in (draft.check.name, "exists") and draft.check.name != "unchanged"
        if draft.check == check or (same_kind and _subject(draft.check) == _subject(check)):
            candidate.demote("advisory", f"{block} decides this")
        elif problem := conflict(check, draft.check) or _protects_output(check, draft):
            candidate.demote("abstain", f"conflicts with {block}: {problem}")


def _protects_output(check: Check, draft: Draft) -> str:
    for output in named(PATH, draft.obligation().outputs) if check.name == "unchanged" else ():
        if any(covers(pattern, output) for pattern in paths_of(check)):
            return f"its command writes {output}"
    return ""


def _subject(check: Check) -> str:
    params = check.params
    about = params.get("run") or params.get("command") or ",".join(check.named_paths())
    return " ".join(str(about).split()).removeprefix("./")


def _id(check: Check) -> str:
    """It says what is checked, so it outlasts edits to the rest of the spec."""
    subject = re.sub(r"-*[^\w./,-]+-*", "-", _subject(check)).strip("-")
    return f"{check.name}:{subject[:120]}" if subject else check.name

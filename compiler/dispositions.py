"""What became of each unit, and of each requirement that its spec names."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from specharness.compiler.drafts import Draft
from specharness.compiler.front_end import Document, Finding, Remark, Requirement
from specharness.compiler.inferred import Candidate, unused
from specharness.ledger.plan import Disposition, Obligation, Source, Unit
from specharness.ledger.values import listed

STRONGEST_FIRST: tuple[Disposition, ...] = ("hard", "guard", "abstain", "advisory", "residual")
NO_CHECK = "none"


def disposed(
    documents: Sequence[Document],
    findings: Sequence[Finding],
    written: Sequence[Draft],
    inferred: Sequence[Candidate],
) -> tuple[Unit, ...]:
    """A unit gets the strongest disposition of all that was made of it, with the reasons."""
    said: dict[Source, list[tuple[Disposition, str]]] = defaultdict(list)
    labels: dict[Source, str] = {}
    for draft in written:
        for source in (draft.source, *draft.decides):
            said[source].append((draft.check.disposition, f"written as {draft.id}"))
    for candidate in inferred:
        reason = candidate.reason or f"inferred as {candidate.id}"
        for source in candidate.sources:
            said[source].append((candidate.disposition, reason))
    for finding in findings:
        if isinstance(finding, Remark):
            said[finding.source].append((finding.disposition, finding.reason))
        elif isinstance(finding, Requirement):
            for source in finding.sources:
                said[source].append((finding.disposition, finding.reason))
                labels[source] = finding.label
    sources = [piece.source for document in documents for piece in document.pieces]
    blocks = {draft.place: draft.id for draft in written}
    for source in sources:
        if id := blocks.get(str(source)):
            said[source].append(("residual", f"the block of {id}"))
    return tuple(Unit(s, *_strongest(said[s]), labels.get(s, "")) for s in sources)


def unchecked(
    findings: Sequence[Finding], written: Sequence[Draft], inferred: Sequence[Candidate]
) -> Iterator[Obligation]:
    """Named requirements that no block decides, so that a completion lists them as not proven."""
    decided = {source for draft in written for source in (draft.source, *draft.decides)}
    taken = {draft.id for draft in written} | {candidate.id for candidate in inferred}
    partly: dict[Source, list[str]] = defaultdict(list)
    for candidate in inferred:
        for source in candidate.sources if candidate.blocks else ():
            partly[source].append(candidate.id)
    abstained = {
        f.source: f.reason for f in findings if isinstance(f, Remark) and f.disposition == "abstain"
    }
    for each in findings:
        if isinstance(each, Requirement) and each.id and decided.isdisjoint(each.sources):
            source, disposition, reason = each.sources[0], each.disposition, each.reason
            if source in partly:
                reason = f"checked only as far as {listed(partly[source])} can tell"
            elif source in abstained:
                disposition, reason = "abstain", abstained[source]
            yield Obligation(unused(each.id, taken), disposition, NO_CHECK, source, reason=reason)


def _strongest(said: Sequence[tuple[Disposition, str]]) -> tuple[Disposition, str]:
    given: list[Disposition] = [disposition for disposition, _ in said]
    strongest = min(given or STRONGEST_FIRST[-1:], key=STRONGEST_FIRST.index)
    reasons = (part for kind, reason in said if kind == strongest for part in reason.split("; "))
    return strongest, "; ".join(filter(None, dict.fromkeys(reasons)))

"""The front end for a spec's own structure. It infers no check: it says what each unit is."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from specharness.compiler.fences import is_block
from specharness.compiler.front_end import Document, Finding, Reading, Remark
from specharness.compiler.structure.requirements import requirements
from specharness.compiler.structure.wording import contradictions, direction

_SPECS = frozenset({"spec.md", "requirements.md", "tasks.md"})
_BACKGROUND = frozenset({"design.md", "proposal.md", "research.md", "quickstart.md", "plan.md"})


class Structure:
    name = "structure"

    def read(self, documents: Sequence[Document]) -> Reading:
        return Reading(list(_findings(documents)), {"version": 1})


def _findings(documents: Sequence[Document]) -> Iterator[Finding]:
    named = requirements(documents)
    yield from named
    listed = {source for requirement in named for source in requirement.sources}
    doubted = {source for each in named if each.doubt for source in each.sources}
    pieces = [piece for document in documents for piece in document.pieces if not is_block(piece)]
    yield from contradictions(piece for piece in pieces if piece.source not in doubted)
    background = _background(documents)
    for piece in pieces:
        if piece.source not in listed and (remark := direction(piece)):
            yield remark
        if piece.source.file in background:
            yield Remark(piece.source, "residual", "", doubt="it is background to a spec")


def _background(documents: Sequence[Document]) -> set[str]:
    """Files that discuss a feature, where they lie beside the files that specify it."""
    paths = [PurePosixPath(document.name) for document in documents]
    features = {path.parent for path in paths if path.name in _SPECS}
    return {str(path) for path in paths if path.name in _BACKGROUND and path.parent in features}

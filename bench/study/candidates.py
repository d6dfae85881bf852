"""The compilers among which one is chosen. None needs a model."""

import re
from collections.abc import Sequence

from specharness.compiler.checks.exists import Exists
from specharness.compiler.front_end import Document, Inference, Reading
from specharness.compiler.pipeline import Pipeline
from specharness.compiler.prose import RULES, Prose
from specharness.compiler.structure import Structure

_PATH_RULES = ("writes", "new-paths", "edits", "protected", "commands")


class Mentions:
    """The simplest reading there is: every file that the text names must exist."""

    name = "mentions"

    def read(self, documents: Sequence[Document]) -> Reading:
        return Reading(
            [
                Inference(Exists(path), (piece.source,))
                for document in documents
                for piece in document.pieces
                for path in re.findall(r"(?<![\w:/.-])/?\w[\w/-]+\.[a-z]{2,4}\b", piece.source.text)
            ]
        )


CANDIDATES = {
    "blocks alone": Pipeline(),
    "structure": Pipeline([Structure()]),
    "every named file": Pipeline([Structure(), Mentions()]),
    "prose, paths only": Pipeline([Structure(), Prose(_PATH_RULES)]),
    "prose, no templates": Pipeline([Structure(), Prose(RULES.keys() - {"templates"})]),
    "prose, no structure": Pipeline([Prose()]),
    "structure and prose": Pipeline([Structure(), Prose()]),
}

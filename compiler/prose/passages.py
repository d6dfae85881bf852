"""A document as a reader sees it: headings, lines of prose, rows and examples."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from specharness.ledger.plan import Source

Kind = Literal["heading", "text", "row", "example"]
EXAMPLE = "\ue000"
"""Stands in a line for a template that was lifted out of it."""
MAX_TEXT = 4000
MAX_EXAMPLE = 50_000

_SENTENCE_END = re.compile(
    r"(?<!e\.g)(?<!i\.e)(?<!etc)(?<!vs)(?<!\.\.)[.!?]\)*\s+(?=[A-Z`*(/\"])"
    r"|(?<=[a-z]{4})(?<!approx)(?<!incl)[.!?]\s+(?=[a-z])|[.!?]\*+\s+(?=[A-Z])"
)
DEFINITION = re.compile(r"""[`*"]*[\w./\[\]-]+[`*"]*\s*(:|\(|[-–—] )""")


@dataclass(eq=False)
class Passage:
    """`lead` introduces it: a list's opening line, the item around it, or its heading.

    An example that stood inside a line has that line as its lead, and stood at `offset`.
    """

    kind: Kind
    text: str
    sources: tuple[Source, ...]
    depth: int = 0
    item: str = ""
    """Its list marker: `-` for any bullet, `1` for any number."""
    language: str = ""
    offset: int | None = None
    lead: "Passage | None" = field(default=None, repr=False)
    members: list["Passage"] = field(default_factory=list, repr=False)
    heads_table: bool = False
    index: int = 0

    @property
    def is_label(self) -> bool:
        return self.kind == "heading" or self.text.rstrip("* ").endswith(":")

    @property
    def defines(self) -> bool:
        """Whether it opens with a marked name and goes on to explain it."""
        return self.text[:1] in '`"' and bool(DEFINITION.match(self.text))

    def leads(self) -> Iterator["Passage"]:
        lead = self.lead
        while lead:
            yield lead
            lead = lead.lead

    @cached_property
    def sentences(self) -> list["Sentence"]:
        if self.kind == "example":
            return []
        ends = [end.end() for end in _SENTENCE_END.finditer(self.text)] * (self.kind == "text")
        spans = zip([0, *ends], [*ends, len(self.text)], strict=True)
        return [Sentence(self, a, self.text[a:b]) for a, b in spans if b - a <= MAX_TEXT]

    @property
    def cells(self) -> list[str]:
        return [cell.strip() for cell in re.split(r"(?<!\\)\|", self.text.strip().strip("|"))]


@dataclass(eq=False)
class Sentence:
    passage: Passage
    start: int
    text: str

    @cached_property
    def words(self) -> str:
        return plain(self.text)


def plain(text: str) -> str:
    """Lower case, without emphasis and quote marks."""
    text = re.sub(r"[*`\"“”§]|(?<!\w)['‘’_]+|['‘’_]+(?!\w)", "", text.lower())
    return re.sub(r"\s+", " ", text.replace("’", "'"))

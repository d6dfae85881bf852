"""Markdown cut into source units. Every line that is not blank falls in exactly one."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from mdit_py_plugins.front_matter import front_matter_plugin

from specharness.compiler.specfile import SpecFile
from specharness.ledger.plan import Source

Kind = Literal["heading", "paragraph", "row", "fence", "code", "html", "front_matter", "other"]

_KINDS: dict[str, Kind] = {
    "heading_open": "heading",
    "paragraph_open": "paragraph",
    "tr_open": "row",
    "fence": "fence",
    "code_block": "code",
    "html_block": "html",
    "front_matter": "front_matter",
}
_PASTED_SPACE = re.compile(r"^([ \t>]*(?:[-*+]|\d+[.)]|#+))[\u00a0\u3000]", re.MULTILINE)
"""After a list or heading marker, where Markdown would take it for a part of the text above."""


class Piece(NamedTuple):
    """A source unit with its place in the document.

    `content` is its text without list markers, quote marks or fences; `marker` and `info` are a
    fence's opening line.
    """

    source: Source
    kind: Kind
    content: str
    marker: str = ""
    info: str = ""


def cut(spec: SpecFile) -> list[Piece]:
    lines = spec.text.split("\n")

    def source(start: int, end: int) -> Source:
        while end - 1 > start and not lines[end - 1].strip():
            end -= 1
        return Source(spec.name, start + 1, end, "\n".join(lines[start:end]))

    def between(start: int, end: int) -> Iterator[Piece]:
        """Rules, link definitions, table delimiters: whatever Markdown gives no block."""
        for filled, group in groupby(range(start, end), lambda n: bool(lines[n].strip())):
            if filled:
                numbers = list(group)
                found = source(numbers[0], numbers[-1] + 1)
                yield Piece(found, "other", found.text)

    parser = MarkdownIt("commonmark").enable("table").disable("inline").use(front_matter_plugin)
    tokens = parser.parse(_PASTED_SPACE.sub(r"\1 ", spec.text))
    pieces: list[Piece] = []
    covered = 0
    for index, token in enumerate(tokens):
        if (kind := _KINDS.get(token.type)) and token.map:
            start, end = token.map
            pieces += between(covered, start)
            found = source(start, end)
            content = token.content if token.nesting == 0 else tokens[index + 1].content
            content = found.text if kind == "row" else content
            pieces.append(Piece(found, kind, content, token.markup, token.info.strip()))
            covered = end
    return [*pieces, *between(covered, len(lines))]

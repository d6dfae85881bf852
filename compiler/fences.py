"""Find `obligation` blocks, and refuse what was meant as one but would be passed over."""

import re
from collections.abc import Iterable, Iterator

from specharness.compiler.units import Piece
from specharness.ledger.errors import InputError
from specharness.ledger.plan import Source
from specharness.ledger.rules.planning import suggestion

NAME = "obligation"
_OPENER = re.compile(rf"^[\s>*+\d.)-]*?(`{{3,}}|~{{3,}})\s*{NAME}\s*$", re.IGNORECASE)


def bound_blocks(pieces: Iterable[Piece]) -> Iterator[tuple[Piece, Source]]:
    """Each block with its source: the paragraph or list item before it, or else its heading."""
    source = None
    for piece in pieces:
        if is_block(piece):
            yield piece, source or piece.source
            continue
        _refuse_lost_block(piece)
        if piece.kind in ("paragraph", "heading"):
            source = piece.source


def is_block(piece: Piece) -> bool:
    return piece.kind == "fence" and piece.info.lower().split()[:1] == [NAME]


def _refuse_lost_block(piece: Piece) -> None:
    source = piece.source
    if piece.kind == "fence" and _nearly_named(piece.info.lower()):
        raise InputError(f"{source}: a block named '{piece.info}'; did you mean '{NAME}'?")
    if piece.kind == "html" and piece.content.lstrip().startswith("<!--"):
        return
    for number, line in enumerate(source.text.split("\n"), source.line):
        if (opener := _OPENER.match(line)) and (cause := _cause(piece, opener[1])):
            raise InputError(f"{source.file}:{number}: this obligation block {cause}")


def _nearly_named(info: str) -> bool:
    words = re.findall(r"[a-z-]+", info)
    return any(
        word[0] == "o" and 8 <= len(word) <= 12 and suggestion(word, [NAME]) for word in words
    )


def _cause(piece: Piece, marker: str) -> str:
    """Why a block inside this piece is a slip. Nothing, if it is quoted as an example."""
    if piece.kind == "html":
        return "is read as HTML; put a blank line before it"
    if piece.kind != "fence":
        return "is not read as one; put it on lines of its own, indented like the text above it"
    closed = piece.source.text.rsplit("\n", 1)[-1].lstrip(" \t>").startswith(piece.marker)
    quotable = not marker.startswith(piece.marker) or piece.info.lower() in ("markdown", "md")
    if closed and quotable:
        return ""
    return f"lies inside the fence opened on line {piece.source.line}; close that one first"

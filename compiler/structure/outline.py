"""The requirements that a document names itself: OpenSpec, spec-kit, Kiro and task lists."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from specharness.compiler.fences import is_block
from specharness.compiler.front_end import Document
from specharness.compiler.units import Piece
from specharness.ledger.plan import Source

Role = Literal["requirement", "scenario", "criterion", "task"]

_DELTA = re.compile(r"(ADDED|MODIFIED|REMOVED|RENAMED) Requirements\b", re.IGNORECASE)
_NAMED = re.compile(r"(requirement|scenario) ?[:：] ?(.+)", re.IGNORECASE)
_NUMBERED = re.compile(r"(requirement|user story|要件|需求) ?(\d+(?:\.\d+)*)", re.IGNORECASE)
_ITEM_NUMBER = re.compile(r"[\s>]*(\d+)[.)]\s")
_BOX = re.compile(r"\[([ xX-])\]\*?\s+")
_TASK_ID = re.compile(r"T\d+[a-z]?\b|\d+(?:\.\d+)+\b|\d+(?=\. )")
_CODE = r"[A-Z]{1,6}(?:-[A-Z]{1,8})?-?\d+(?:\.\d+)*[a-z]?"
_OWN_ID = re.compile(
    rf"(?:FR|NFR|SC|REQ|AC|CHK)-?\d+(?:\.\d+)*[a-z]?\b|{_CODE}(?= ?[:：|].*\b(?:MUST|SHALL)\b)"
)


@dataclass
class Entry:
    """`delta` is what an OpenSpec change does to it. `pieces` begin with the one that names it."""

    label: str
    role: Role
    pieces: list[Piece]
    delta: str = ""
    parent: "Entry | None" = None
    ticked: bool = False
    replaced: str = field(default="", init=False)

    @property
    def source(self) -> Source:
        """The unit to quote: a requirement's statement, and not its title."""
        stated = (piece for piece in self.pieces if piece.kind == "paragraph")
        return (next(stated, self.pieces[0]) if self.role != "scenario" else self.pieces[0]).source


def entries(document: Document) -> Iterator[Entry]:
    """An entry's `pieces` are complete once the document is read to its end."""
    delta = ""
    opened: list[tuple[int, Entry | None]] = []
    item = 0
    for piece in document.pieces:
        level = _level(piece)
        while level and opened and opened[-1][0] >= level:
            opened.pop()
        within = next((entry for _, entry in reversed(opened) if entry), None)
        if level:
            if found := _DELTA.match(words(piece)):
                delta = found[1].lower()
            elif level <= 2 and not _NAMED.match(words(piece)):
                delta = ""
            entry, item = _titled(piece, within, delta), 0
            opened.append((level, entry))
        elif is_block(piece) or piece.kind in ("other", "html", "front_matter"):
            continue
        elif within and (number := _item_number(piece, within)):
            # Markdown numbers a list by its first item, so "1." may stand before each.
            item = max(number, item + 1)
            prefix = within.label.removeprefix("Requirement ")
            entry = _listed(piece) or Entry(f"{prefix}.{item}", "criterion", [piece], "", within)
        elif not (entry := _listed(piece)) and within:
            within.pieces.append(piece)
        if entry:
            yield entry


def words(piece: Piece) -> str:
    """Its text on one line, without emphasis."""
    return " ".join(re.sub(r"\*\*|__", "", piece.content).split())


def _level(piece: Piece) -> int:
    if piece.kind != "heading":
        return 0
    return {"=": 1, "-": 2}.get(piece.marker, len(piece.marker))


def _titled(heading: Piece, within: Entry | None, delta: str) -> Entry | None:
    title = words(heading)
    if named := _NAMED.match(title):
        if named[1].lower() == "requirement":
            return Entry(named[2], "requirement", [heading], delta)
        label = f"{within.label}/{named[2]}" if within else named[2]
        return Entry(label, "scenario", [heading], delta, within)
    if numbered := _NUMBERED.match(title):
        kind = "US" if numbered[1].lower() == "user story" else "Requirement "
        number = unicodedata.normalize("NFKC", numbered[2])
        return Entry(kind + number, "requirement", [heading])
    own = _OWN_ID.match(title)
    return Entry(own[0], "requirement", [heading]) if own else None


def _item_number(piece: Piece, within: Entry) -> int:
    """The number of an acceptance criterion. A list nested in one has none."""
    found = _ITEM_NUMBER.match(piece.source.text)
    numbered = _NUMBERED.match(words(within.pieces[0]))
    nested = piece.source.text.startswith(("   ", "\t"))
    return int(found[1][:9]) if found and numbered and not nested else 0


def _listed(piece: Piece) -> Entry | None:
    if piece.kind not in ("paragraph", "row"):
        return None
    text = words(piece).lstrip("| ")
    if box := _BOX.match(text):
        own = _TASK_ID.match(text, box.end()) or _OWN_ID.match(text, box.end())
        return Entry(own[0] if own else "", "task", [piece], ticked=box[1] in "xX")
    own = _OWN_ID.match(text.removeprefix("["))
    return Entry(own[0], "requirement", [piece]) if own else None

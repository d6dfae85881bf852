"""Units that direct the work without an id of their own, and those that contradict each other."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from specharness.compiler.front_end import Remark
from specharness.compiler.structure.outline import words
from specharness.compiler.units import Piece
from specharness.ledger.plan import Source
from specharness.ledger.values import listed

_KEYWORD = re.compile(r"(?<![A-Za-z])(MUST|SHALL)(?![A-Za-z])")
_BINDING = re.compile(
    r"(?<![a-z])(must(n['’]t)?|shall)(?![a-z])|\b(is|are) required to\b|\b(has|have|needs?) to\b"
    r"|なければな|てはならない|(する|できる|ある|ない)こと。?$|必须|必須|不得|禁止|应当",
    re.IGNORECASE,
)
_GUIDING = re.compile(
    r"\b(should|never|always|do not|don['’]t|make sure|ensure)\b"
    r"|(^|[.:!,] )(add|ask|avoid|build|check|create|document|fix|follow|implement|include|install"
    r"|keep|prefer|read|remove|report|run|save|stop|test|update|use|verify|write) ",
    re.IGNORECASE,
)
_MODAL = re.compile(r"(.*?)\b(?:must|shall)( not| never|n['’]t)? (.+)")
_PROSE = ("paragraph", "row")


def direction(piece: Piece) -> Remark | None:
    prose = piece.kind in _PROSE
    text = words(piece)
    if _KEYWORD.search(piece.source.text) or (
        piece.kind not in ("fence", "code") and _BINDING.search(text)
    ):
        return Remark(piece.source, "advisory", "no check is bound to it")
    if prose and _GUIDING.search(text):
        return Remark(piece.source, "advisory", "guidance that no check decides")
    return None


def contradictions(pieces: Iterable[Piece]) -> Iterator[Remark]:
    """The same sentence, once with "must" and once with "must not"."""
    said: dict[tuple[str, str, bool], list[Source]] = defaultdict(list)
    for piece in pieces:
        text = words(piece).lower() if piece.kind in _PROSE else ""
        for sentence in re.split(r"[.;] ", re.sub(r"^[a-z-]+\d+ ?: ", "", text)):
            if found := _MODAL.match(sentence):
                said[_bare(found[1]), _bare(found[3]), bool(found[2])].append(piece.source)
    for (subject, action, negated), sources in said.items():
        if opposed := said.get((subject, action, not negated)):
            places = listed(dict.fromkeys(map(str, opposed)))
            reason = f"conflicts with {places}: one requires what the other forbids"
            yield from (Remark(source, "abstain", reason, doubt=reason) for source in sources)


def _bare(text: str) -> str:
    return " ".join(word for word in re.findall(r"\w+", text) if word not in ("the", "a", "an"))

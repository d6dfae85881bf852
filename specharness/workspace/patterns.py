"""Paths and globs, cut into segments that are matched one folder at a time.

A segment always matches its own text too, so that `app/[id].tsx` needs no escaping.
"""

import re
from collections.abc import Callable
from fnmatch import translate
from functools import lru_cache
from typing import NamedTuple

from specharness.ledger.errors import InputError

MAX_ALTERNATIVES = 256
ANY_DEPTH = "**"


class Segment(NamedTuple):
    """`glob` is None for plain text. A `blank` one, such as `*`, has no literal part at all."""

    text: str
    glob: Callable[[str], object] | None = None
    blank: bool = False


@lru_cache(maxsize=4096)
def alternatives(pattern: str) -> tuple[tuple[Segment, ...], ...]:
    """One sequence of segments for the pattern as written, and one for each choice in braces."""
    spellings = dict.fromkeys([pattern, *_expanded(pattern)])
    return tuple(_segments(spelling) for spelling in spellings)


def _expanded(pattern: str) -> list[str]:
    if "{" not in pattern:
        return []
    import bracex

    try:
        return bracex.expand(pattern, keep_escapes=True, limit=MAX_ALTERNATIVES)
    except bracex.ExpansionLimitException as error:
        raise InputError(f"'{pattern}' has more than {MAX_ALTERNATIVES} alternatives") from error


def _segments(pattern: str) -> tuple[Segment, ...]:
    texts = [text for text in pattern.split("/") if text not in ("", ".")]
    if texts[-1:] == [ANY_DEPTH]:
        texts[-1] = "*"  # A folder already stands for all that is under it.
    return tuple(map(_segment, texts))


def _segment(text: str) -> Segment:
    if not text.strip("*"):
        return Segment(text, bool, blank=True)
    if not re.search(r"[*?\[]", text):
        return Segment(text)
    if not re.search(r"[\[\\]", text):  # Only classes and escapes are worth wcmatch's import.
        return Segment(text, re.compile(translate(text)).match)
    from wcmatch import fnmatch

    (expression,), _ = fnmatch.translate(text, flags=fnmatch.DOTMATCH | fnmatch.CASE)
    return Segment(text, re.compile(expression).match)

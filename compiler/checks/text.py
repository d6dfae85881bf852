"""`text`: a text file has, or lacks, the stated phrases and lines. The file is streamed."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import ClassVar

from msgspec.structs import replace

from specharness.compiler.artifacts import samples
from specharness.compiler.artifacts.artifact import (
    Artifact,
    Count,
    counted,
    lines,
    ordered_bounds,
    shown,
)
from specharness.compiler.check import Case

NUMBER = r"\s*[-+]?(\d[\d,]*(\.\d+)?|\.\d+)([eE][-+]?\d+)?%?"
"""The one pattern that an inferred check may use without the spec spelling it out."""


class Text(Artifact, frozen=True):
    """Blank lines are not counted, and the spaces at the end of a line are not matched."""

    name: ClassVar[str] = "text"

    contains: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()
    matches: tuple[str, ...] = ()
    each_line: str = ""
    min_lines: Count = 1
    max_lines: Count | None = None

    def __post_init__(self) -> None:
        ordered_bounds("max_lines", self.min_lines, self.max_lines)
        for key, patterns in (("matches", self.matches), ("each_line", [self.each_line])):
            for pattern in patterns:
                try:
                    re.compile(pattern)
                except (re.error, OverflowError, RecursionError) as error:
                    raise ValueError(f"`{key}` has a bad regular expression: {error}") from error
        for key, phrases in (("contains", self.contains), ("lacks", self.lacks)):
            if any(not phrase.strip() or re.search("[\r\n\0]", phrase) for phrase in phrases):
                raise ValueError(f"`{key}` holds phrases of one line each, and none that is blank")
        for phrase in self.lacks:
            if any(phrase in wanted for wanted in self.contains):
                raise ValueError(f"`lacks` forbids '{phrase}', which `contains` requires")

    def literals(self) -> Iterable[str | float] | None:
        return () if self == Text(self.path, each_line=NUMBER, max_lines=1) else None

    def may_be_empty(self) -> bool:
        return not (self.min_lines or self.contains or self.matches)

    def problems(self, file: Path) -> Iterator[str]:
        return self._problems(lines(file))

    def _problems(self, text: Iterable[str]) -> Iterator[str]:
        phrases, patterns = list(self.contains), [re.compile(p) for p in self.matches]
        form, count = re.compile(self.each_line), 0
        for number, whole in enumerate(text, 1):
            line = whole.rstrip()
            count += bool(line)
            phrases = [phrase for phrase in phrases if phrase not in whole]
            patterns = [pattern for pattern in patterns if not pattern.search(line)]
            for phrase in self.lacks:
                if phrase in whole:
                    yield f"line {number} has '{shown(phrase)}'"
            if line and self.each_line and not form.fullmatch(line):
                yield f"line {number}, '{shown(line)}', does not match {shown(self.each_line, 120)}"
        yield from (f"'{shown(phrase)}' is missing" for phrase in phrases)
        yield from (f"no line matches {shown(pattern.pattern, 120)}" for pattern in patterns)
        yield from counted("line", count, self.min_lines, self.max_lines)

    def cases(self) -> Iterable[Case]:
        good = next((text for text in self._samples() if not any(self._problems(text))), None)
        if good is None:
            plain = replace(self, matches=(), each_line="", min_lines=0, max_lines=None)
            name = "the phrases alone, as no sample of the patterns could be made"
            good = list(self.contains)
            yield self.case(name, _spell(good), passes=True)._replace(check=plain)
        else:
            yield self.case("satisfying", _spell(good), passes=True)
        for phrase in self.contains[:3]:
            yield self.case(f"without '{phrase}'", _spell(t for t in good if phrase not in t))
        for pattern in self.matches[:3]:
            if not re.search(pattern, ""):
                kept = (line for line in good if not re.search(pattern, line.rstrip()))
                yield self.case(f"without {pattern}", _spell(kept))
        for phrase in self.lacks[:3]:
            yield self.case(f"with '{phrase}'", _spell([*good, phrase]))
        if self.each_line and not re.fullmatch(self.each_line, "? ?"):
            yield self.case("a stray line", _spell(["? ?", *good[1:]]))
        if self.max_lines is not None and self.max_lines < samples.MAX_SIZE:
            yield self.case("too many lines", _spell([*good, *["?"] * (self.max_lines + 1)]))
        yield self.case("malformed", b"\xff\xfea\0")
        yield Case("missing", "failed")
        if self.min_lines:
            yield self.case("empty", b"")

    def _samples(self) -> Iterator[list[str]]:
        for seed in range(samples.ATTEMPTS if self.min_lines <= samples.MAX_SIZE else 0):
            wanted = [*self.contains, *(samples.matching(p, seed) for p in self.matches)]
            filler = samples.matching(self.each_line, seed) if self.each_line else str(seed)
            for text in (wanted, [" ".join(wanted)], []):
                text = text + [filler] * (self.min_lines - sum(map(bool, text)))
                if all(line.replace("\t", "").isprintable() for line in text):
                    yield text


def _spell(text: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in text).encode()

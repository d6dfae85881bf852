"""What a table must be like, whether it is a CSV file or a sheet of a workbook."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, ClassVar

from msgspec.structs import replace

from specharness.compiler.artifacts import samples
from specharness.compiler.artifacts.artifact import Artifact, Count, counted, ordered_bounds, shown
from specharness.compiler.artifacts.schemas import Judge, Schema, in_order
from specharness.compiler.check import Case
from specharness.compiler.grounding import schema_literals
from specharness.ledger.values import digest, listed

Row = tuple[int, list[str]]
"""Its number in the file, and the text of its cells."""

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_LOCAL_NUMBER = re.compile(r"[-+(]?[$€£]?\s?\d[\d.,'\s]*\s?[%$€£)]?")
_NULLS = {"", "na", "n/a", "nan", "null", "none", "inf", "-inf"}
_TITLE_ROWS = 10


class Table(Artifact, frozen=True):
    allows_title: ClassVar[bool] = False
    """Whether rows may stand above the header."""

    columns: tuple[str, ...] = ()
    exact: bool = False
    values: dict[str, Schema] | None = None
    unique: tuple[str, ...] = ()
    sorted_by: tuple[str, ...] = ()
    min_rows: Count = 0
    max_rows: Count | None = None

    def __post_init__(self) -> None:
        self._judges()
        ordered_bounds("max_rows", self.min_rows, self.max_rows)
        if any(not name or name != _tidy(name) for name in self.named_columns()):
            raise ValueError("`columns` has a name that is empty or has stray spaces")
        if self.exact and list(self.columns) != (self.named_columns() or None):
            raise ValueError("`exact` needs `columns` to name every column, once")

    def named_columns(self) -> list[str]:
        order = (key.removeprefix("-") for key in self.sorted_by)
        return list(dict.fromkeys([*self.columns, *(self.values or ()), *self.unique, *order]))

    def literals(self) -> Iterator[str | float]:
        yield from self.named_columns()
        yield from schema_literals(list((self.values or {}).values()))
        yield from filter(None, [self.min_rows > 1 and self.min_rows, self.max_rows])

    def spell(self, rows: list[list[str]]) -> bytes:
        """A file that holds the rows."""
        raise NotImplementedError

    def row_problems(self, rows: Iterable[Row], *, has_header: bool = True) -> Iterator[str]:
        """Rows with nothing in them are passed over, as are spaces around a cell."""
        filled = ((n, [c.strip() for c in cells]) for n, cells in rows if "".join(cells).strip())
        header = [_tidy(name) for name in next(filled, (0, []))[1]] if has_header else []
        if self.allows_title and not set(self.named_columns()) <= set(header):
            below = ([_tidy(name) for name in cells] for _, cells in islice(filled, _TITLE_ROWS))
            header = next((row for row in below if set(self.named_columns()) <= set(row)), header)
        if problem := self._header_problem(header, filled):
            yield problem
            return
        at = {name: header.index(name) for name in self.named_columns()}
        judges, order = self._judges(), [key.removeprefix("-") for key in self.sorted_by]
        seen: dict[str, int] = {}
        count, last = 0, None
        for number, cells in filled:
            count += 1
            row = {name: cells[index] if index < len(cells) else "" for name, index in at.items()}
            for name, judge in judges.items():
                yield from _cell_problem(row[name], judge, f"row {number}, '{shown(name)}'")
            if self.unique:
                first = seen.setdefault(digest([row[n] for n in self.unique])[:32], number)
                if first != number:
                    yield f"row {number} repeats the {listed(self.unique)} of row {first}"
            key = {name: _rank(row[name]) for name in order}
            if last and not in_order(last, key, self.sorted_by):
                yield f"row {number} is not sorted by {', '.join(self.sorted_by)}"
            last = key
        yield from counted("data row", count, self.min_rows, self.max_rows)

    def row_cases(self) -> Iterable[Case]:
        header = self.named_columns() or ["first", "second"]
        rows = self._sample(header)
        if rows is None:
            plain = replace(self, values=None, unique=(), sorted_by=(), min_rows=0)
            name = "the columns alone, as no sample of the rows could be made"
            yield next(iter(plain.row_cases()))._replace(name=name, check=plain)
            rows = [["?"] * len(header)]
        else:
            yield self.case("satisfying", self.spell([header, *rows]), passes=True)
        broken: dict[str, list[list[str]]] = {}
        if self.named_columns():
            broken[f"'{header[-1]}' dropped"] = [[*r[:-1], "?" * 9] for r in (header, *rows)]
        for name, judge in islice(self._judges().items(), 3):
            for text in ("?", "-987654.321", "987654.321"):
                if rows and any(_cell_problem(text, judge, "")):
                    wrong = [text if n == name else c for n, c in zip(header, rows[0], strict=True)]
                    broken[f"a wrong '{name}'"] = [header, wrong, *rows[1:]]
        if self.min_rows:
            broken["too few rows"] = [header]
        if rows and self.unique:
            broken["a repeated row"] = [header, rows[0], *rows]
        if rows and self.max_rows is not None and self.max_rows < samples.MAX_SIZE:
            broken["too many rows"] = [header, *[rows[0]] * (self.max_rows + 2)]
        for name, table in broken.items():
            yield self.case(name, self.spell(table))

    def _judges(self) -> dict[str, Judge]:
        """Bounds on a column mean that it holds numbers."""
        judges = {}
        for name, schema in (self.values or {}).items():
            implied = {"type": "number"} if samples.implied_type(schema) == "number" else {}
            judges[name] = Judge(implied | schema, f"values.{name}")
        return judges

    def _header_problem(self, header: list[str], rest: Iterator[Row]) -> str:
        wanted = self.named_columns()
        if missing := [f"'{shown(name)}'" for name in wanted if name not in header]:
            for number, cells in islice(rest, 0 if self.allows_title else _TITLE_ROWS):
                if set(wanted) <= set(map(_tidy, cells)):
                    return f"the header is in row {number}; remove the title rows above it"
            found = shown(", ".join(header), 160)
            subject = "column {} is" if len(missing) == 1 else "columns {} are"
            return f"the {subject.format(listed(missing, 8))} missing; the header is: {found}"
        if twice := [name for name in wanted if header.count(name) > 1]:
            return f"the header has '{shown(twice[0])}' twice"
        if self.exact and [name for name in header if name] != wanted:
            return f"the header is {shown(', '.join(header), 160)}, expected {', '.join(wanted)}"
        return ""

    def _sample(self, header: list[str]) -> list[list[str]] | None:
        count = max(self.min_rows, 2 if self.max_rows is None else min(2, self.max_rows))
        if count > samples.MAX_SIZE // 10:
            return None
        judges = self._judges()

        def cell(name: str, seed: int) -> str:
            found = samples.satisfying(judges[name], seed) if name in judges else [seed]
            return "" if not found or found[0] is None else str(found[0])

        rows = [[cell(name, seed) for name in header] for seed in range(count)]
        ranked = [dict(zip(header, map(_rank, r), strict=True)) | {"": r} for r in rows]
        rows = [row[""] for row in samples.in_sequence(ranked, list(self.sorted_by))]
        writable = all(line.isprintable() and line.strip() for line in map("".join, rows))
        sound = writable and not any(self.row_problems(enumerate([header, *rows])))
        return rows if sound else None


def _tidy(name: str) -> str:
    return " ".join(name.split())


def _number(text: str) -> float | None:
    if not _NUMBER.fullmatch(text) or not math.isfinite(float(text)):
        return None
    return int(text) if text.lstrip("+-").isdigit() and len(text) < 300 else float(text)


def _rank(text: str) -> tuple[bool, Any]:
    """Numbers sort as numbers, before any text."""
    number = _number(text)
    return (True, text) if number is None else (False, number)


def _cell_problem(text: str, judge: Judge, place: str) -> Iterator[str]:
    """A cell is text, so it passes if any way to read it does."""
    number = _number(text)
    readings: list[Any] = [text] if number is None else [number, text]
    if text.lower() in ("true", "false"):
        readings.append(text.lower() == "true")
    if text.lower() in _NULLS:
        readings.append(None)
    if not any(map(judge.accepts, readings)):
        wants_text = "string" in judge.schema.get("type", samples.implied_type(judge.schema))
        problem = next(judge.problems(text if wants_text else readings[0], place))
        local = number is None and not wants_text and _LOCAL_NUMBER.fullmatch(text)
        yield problem + (
            "; write it with a decimal point, and no grouping or unit" if local else ""
        )

"""`jsonl`: each line of a file is JSON, and fits a schema. The file is streamed."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, ClassVar

from msgspec.structs import replace

from specharness.compiler.artifacts.artifact import Count, counted, lines, ordered_bounds
from specharness.compiler.artifacts.documents import Document, json_value, refuse_deep
from specharness.compiler.artifacts.samples import MAX_SIZE
from specharness.compiler.check import Case


class JsonLines(Document, frozen=True):
    name: ClassVar[str] = "jsonl"
    malformed: ClassVar[bytes] = b'{"key": \n1}\n'

    allow_nan: bool = False
    min_rows: Count = 1
    max_rows: Count | None = None

    def __post_init__(self) -> None:
        self.judge()
        ordered_bounds("max_rows", self.min_rows, self.max_rows)

    def literals(self) -> Iterator[str | float]:
        yield from Document.literals(self)
        yield from filter(None, [self.min_rows > 1 and self.min_rows, self.max_rows])

    def may_be_empty(self) -> bool:
        return not self.min_rows

    def problems(self, file: Path) -> Iterator[str]:
        judge, count = self.judge(), 0
        for number, line in enumerate(lines(file), 1):
            if line.strip():
                count += 1
                value = json_value(line.rstrip("\n"), self.allow_nan, number)
                refuse_deep(value)
                for problem in judge.problems(value, "the value") if self.schema else ():
                    yield f"line {number}: {problem}"
        yield from counted("row", count, self.min_rows, self.max_rows)

    def spell(self, value: Any) -> str:
        return (json.dumps(value) + "\n") * (self.min_rows or int(self.max_rows != 0)) + "\n"

    def cases(self) -> Iterable[Case]:
        if self.min_rows > MAX_SIZE or self.max_rows == 0:
            usual = replace(self, min_rows=1, max_rows=None)
            yield from (case._replace(check=case.check or usual) for case in usual.cases())
        else:
            yield from Document.cases(self)
        if self.min_rows:
            yield self.case("too few rows", b"\n")

"""Read the labelled directions of the development tasks."""

import shlex
from functools import cache
from pathlib import Path
from typing import NamedTuple

from specharness import Source
from study.breaches import Edit

LABELS = Path(__file__).with_name("directions.txt")
_MEND = "mend"


class Direction(NamedTuple):
    line: int
    end_line: int
    says: str
    breach: Edit | None

    def stands_in(self, source: Source) -> bool:
        return source.line <= self.end_line and self.line <= source.end_line


def of(task: str) -> list[Direction]:
    return [
        Direction(int(lines.split("-")[0]), int(lines.split("-")[-1]), says, edit)
        for lines, says, edit in _rows().get(task, ())
        if lines != _MEND
    ]


def mends(task: str) -> list[Edit]:
    return [edit for lines, _, edit in _rows().get(task, ()) if lines == _MEND]


@cache
def _rows() -> dict[str, list[tuple[str, str, Edit | None]]]:
    tasks = {}
    for line in LABELS.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            rows = tasks[line.strip("[]")] = []
        elif line and not line.startswith("#"):
            lines, says, edit = map(str.strip, line.split("|"))
            words = shlex.split(edit)
            rows.append((lines, says, Edit(*words[:2], tuple(words[2:])) if words else None))
    return tasks

"""Ways to spoil a correct output. They know the instruction, and nothing of the compiler."""

import copy
import csv
import io
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

Place = tuple[str | int, ...]


class Damage(NamedTuple):
    """With no `content`, the file is deleted."""

    name: str
    content: bytes | None


def stated(word: str, instruction: str) -> bool:
    return bool(word and re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", instruction))


def gross(content: bytes) -> list[Damage]:
    half = content[: len(content) // 2]
    return [Damage("deleted", None), Damage("emptied", b""), Damage("truncated", half)]


def structural(name: str, content: bytes, instruction: str) -> list[Damage]:
    """Each stated key or column dropped, and a value of each given another type, in one place."""
    if name.endswith(".json") and not re.search(rb"}\s*\n{", content):
        spoiled = _spoiled(json.loads(content), instruction)
        return [Damage(what, json.dumps(value).encode()) for what, value in spoiled]
    if name.endswith((".json", ".jsonl")):
        spoiled = _spoiled([json.loads(line) for line in content.splitlines() if line], instruction)
        return [Damage(what, "\n".join(map(json.dumps, rows)).encode()) for what, rows in spoiled]
    if name.endswith((".csv", ".tsv")):
        return list(_columns(content, "," if name.endswith(".csv") else "\t", instruction))
    return []


def _spoiled(document: Any, instruction: str) -> Iterator[tuple[str, Any]]:
    """A key that recurs, as in the items of an array, is spoiled where it last has a value."""
    for pattern, (*route, key) in dict(_keys(document, (), "", instruction)).items():
        for what in ("dropped", "of another type"):
            holder = spoiled = copy.deepcopy(document)
            for step in route:
                holder = holder[step]
            if what == "dropped":
                del holder[key]
            else:
                holder[key] = 12345 if isinstance(holder[key], str) else "wrong"
            yield f"{pattern} {what}", spoiled


def _keys(value: Any, place: Place, pattern: str, instruction: str) -> Iterator[tuple[str, Place]]:
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _keys(item, (*place, index), f"{pattern}/*", instruction)
    for key, inner in value.items() if isinstance(value, dict) else ():
        named = not key.isdigit() and stated(key, instruction)
        if named and inner is not None:
            yield f"{pattern}/{key}", (*place, key)
        yield from _keys(inner, (*place, key), f"{pattern}/{key if named else '*'}", instruction)


def _columns(content: bytes, delimiter: str, instruction: str) -> Iterator[Damage]:
    rows = list(
        filter(None, csv.reader(io.StringIO(content.decode("utf-8-sig")), delimiter=delimiter))
    )

    def spelled(table: list[list[str]]) -> bytes:
        csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(table)
        return text.getvalue().encode()

    for at, name in enumerate(rows[0]):
        if stated(name, instruction):
            yield Damage(f"{name} dropped", spelled([row[:at] + row[at + 1 :] for row in rows]))
            cells = ["".join(row[at : at + 1]) for row in rows[1:]]
            if cells and all(re.fullmatch(r"-?[\d.]+", cell) for cell in cells):
                last = [*rows[-1][:at], "wrong", *rows[-1][at + 1 :]]
                yield Damage(f"{name} of another type", spelled([*rows[:-1], last]))

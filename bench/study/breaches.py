"""The edits that directions.txt names. Each function here and in `workbooks` is one."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy

from study import workbooks


class Edit(NamedTuple):
    """`file` is the end of a path, which must be that of one file of the task."""

    verb: str
    file: str
    arguments: tuple[str, ...] = ()

    def apply(self, tree: Path, start: Path) -> Path:
        """Returns the file. An edit that changes nothing is a fault of its label."""
        [file] = tree.rglob(self.file)
        before = file.read_bytes()
        if self.verb in ("copy", "revert"):
            [original] = start.rglob((*self.arguments, self.file)[0])
            shutil.copyfile(original, file)
        else:
            name = self.verb.replace("-", "_")
            (globals().get(name) or getattr(workbooks, name))(file, *self.arguments)
        if file.exists() and file.read_bytes() == before:
            raise ValueError(f"{self} changes nothing")
        return file


def remove(file: Path) -> None:
    file.unlink()


def cut(file: Path) -> None:
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])


def write(file: Path, text: str) -> None:
    file.write_text(f"{text}\n")


def sub(file: Path, pattern: str, replacement: str) -> None:
    file.write_bytes(re.sub(pattern.encode(), replacement.encode(), file.read_bytes(), count=1))


def replace(file: Path, old: str, new: str) -> None:
    file.write_bytes(file.read_bytes().replace(old.encode(), new.encode()))


def narrow(file: Path) -> None:
    """A table loses its last column."""
    file.write_bytes(re.sub(rb",[^,\n]*$", b"", file.read_bytes(), flags=re.MULTILINE))


def shift(file: Path) -> None:
    numpy.save(file, numpy.load(file) + 1)


def put(file: Path, pointer: str, value: str) -> None:
    with _at(file, pointer) as (parent, key):
        parent[key] = json.loads(value)


def scale(file: Path, pointer: str) -> None:
    with _at(file, pointer) as (parent, key):
        parent[key] = parent[key] * 2 + 1


def drop(file: Path, *pointers: str) -> None:
    """The first of these that is there."""
    top = json.loads(file.read_bytes())
    with _at(file, next((p for p in pointers if p in top), pointers[0])) as (parent, key):
        del parent[key]


def keep(file: Path, pointer: str, count: str) -> None:
    with _at(file, pointer) as (parent, key):
        del parent[key][int(count) :]


def reverse(file: Path, pointer: str) -> None:
    with _at(file, pointer) as (parent, key):
        parent[key].reverse()


@contextmanager
def _at(file: Path, pointer: str) -> Iterator[tuple[Any, Any]]:
    """A place in a JSON file, as a container and its key. `*` is an object's first key."""
    holder = [json.loads(file.read_bytes())]
    parent, key = holder, 0
    for part in filter(None, pointer.split("/")):
        parent = parent[key]
        key = next(iter(parent)) if part == "*" else int(part) if part.isdigit() else part
    before = json.dumps(holder[0]), parent[key]
    yield parent, key
    if (after := json.dumps(holder[0])) != before[0]:
        file.write_text(after)

"""Printing: JSON, lines and tables. Text from specs, files and validators stays inert."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import msgspec

_ACTIVE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_ACTIVE_IN_JSON = re.compile(rb"\x7f|\xc2[\x80-\x9f]|\xe2\x80[\xa8-\xae]|\xe2\x81[\xa6-\xa9]")
_STYLES = {
    "satisfied": "green",
    "hard": "green",
    "failed": "bold red",
    "stale": "yellow",
    "guard": "cyan",
    "abstain": "yellow",
    "advisory": "blue",
    "residual": "dim",
}


def inert(text: str) -> str:
    """Control characters, but for tabs and line feeds, are shown as escapes."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str, limit: int = 200) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else f"{line[: limit - 3]}..."


def say(*lines: str) -> None:
    for line in lines:
        print(inert(line))


def print_json(value: object) -> None:
    """One line of UTF-8, whatever the locale."""
    encoded = msgspec.json.encode(value)
    escaped = _ACTIVE_IN_JSON.sub(lambda found: b"\\u%04x" % ord(found[0].decode()), encoded)
    sys.stdout.buffer.write(escaped + b"\n")


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Wrapped to fit a terminal. In a pipe, each row is one whole line."""
    cells = [[inert(cell) for cell in row] for row in rows]
    if not sys.stdout.isatty():
        flat = [[" ".join(cell.split()) for cell in row] for row in [header, *cells]]
        # One long message may overflow its row, so that it does not pad all the others.
        lengths = ([len(cell) for cell in column] for column in zip(*flat, strict=True))
        widths = [max((n for n in column if n <= 120), default=0) for column in lengths]
        for row in flat:
            print("  ".join(map(str.ljust, row, widths)).rstrip())
        return
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = [Column(title, overflow="fold") for title in header]
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for first, *rest in cells:
        table.add_row(Text(first, _STYLES.get(first, "")), *map(Text, rest))
    Console().print(table)


@contextmanager
def working(what: str) -> Iterator[Callable[[str], None]]:
    """On a terminal, show what is being done and for how long. Yields a way to change the words."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = (SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task(inert(what))
        yield lambda now: progress.reset(task, description=inert(now))

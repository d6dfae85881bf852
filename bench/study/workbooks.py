"""The edits of workbooks and Word documents that directions.txt names."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZipFile

import openpyxl
from openpyxl.styles import Font, PatternFill

_LOOKUP = "=INDEX(Data!A:A,MATCH(A1,Data!A:A,0))"


def cell(file: Path, sheet: str, column: str, row: str, value: str) -> None:
    """A column below zero counts from the last."""
    with _sheet(file, sheet) as table:
        number = int(column) % (table.max_column + 1)
        table.cell(int(row), number).value = _typed(value)


def fill(file: Path, sheet: str, cells: str, value: str | None) -> None:
    with _sheet(file, sheet) as table:
        for row in table[cells]:
            for each in row:
                each.value = value and _typed(value)


def clear(file: Path, sheet: str, cells: str) -> None:
    fill(file, sheet, cells, None)


def formulas(file: Path, sheet: str, *ranges: str) -> None:
    """They have the form that is asked for, and not the right values."""
    with _sheet(file, sheet) as table:
        for each in (each for cells in ranges for row in table[cells] for each in row):
            each.value = _LOOKUP


def heading(file: Path, sheet: str, name: str) -> None:
    with _sheet(file, sheet) as table:
        [found] = (each for each in table[1] if each.value == name)
        found.value = "Other"


def rename(file: Path, sheet: str) -> None:
    with _sheet(file, sheet) as table:
        table.title = "Other"


def add_sheet(file: Path) -> None:
    with _sheet(file, "0") as table:
        table.parent.create_sheet("Other")


def unpivot(file: Path, sheet: str) -> None:
    with _sheet(file, sheet) as table:
        table._pivots.pop()


def restyle(file: Path, sheet: str) -> None:
    with _sheet(file, sheet) as table:
        for each in (each for row in table["A1:L40"] for each in row):
            each.font, each.fill = Font("Courier New", 20), PatternFill()


def macro(file: Path) -> None:
    with ZipFile(file, "a") as archive:
        archive.writestr("xl/vbaProject.bin", "a stand-in for a macro")


def sub_document(file: Path, old: str, new: str) -> None:
    with ZipFile(file) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts["word/document.xml"] = parts["word/document.xml"].replace(old.encode(), new.encode(), 1)
    with ZipFile(file, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


@contextmanager
def _sheet(file: Path, sheet: str) -> Iterator:
    """By its name or its number."""
    book = openpyxl.load_workbook(file)
    yield book.worksheets[int(sheet)] if sheet.isdigit() else book[sheet]
    book.save(file)


def _typed(value: str) -> str | float:
    return float(value) if value[0].isdigit() else value

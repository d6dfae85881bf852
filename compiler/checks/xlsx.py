"""`xlsx`: a workbook has the stated sheets, and one sheet the stated table or formulas."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, ClassVar

from msgspec.structs import replace

from specharness.compiler.artifacts.artifact import read_as, require_extra, shown
from specharness.compiler.artifacts.ends import refuse_bomb
from specharness.compiler.artifacts.rows import Row, Table
from specharness.compiler.artifacts.samples import MAX_SIZE
from specharness.compiler.check import Case, Site, Verdict
from specharness.ledger.errors import InputError

MAX_UNPACKED = 1 << 30
_RANGE = re.compile(r"[A-Z]{1,3}[1-9]\d{0,6}(:[A-Z]{1,3}[1-9]\d{0,6})?")
Bounds = tuple[int, int, int, int]


class Xlsx(Table, frozen=True):
    name: ClassVar[str] = "xlsx"
    allows_title: ClassVar[bool] = True

    sheets: tuple[str, ...] = ()
    sheet: str = ""
    formulas: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        Table.__post_init__(self)
        for cells in self.formulas:
            if not _RANGE.fullmatch(cells):
                raise ValueError(f"`formulas` holds cells and ranges like B2:D9, not '{cells}'")
        for name in self._sheets:
            if not name or not name.isprintable() or re.search(r"[\\/*?:\[\]]", name):
                raise ValueError(f"`sheets` has '{name}', which a sheet cannot be called")

    @property
    def _sheets(self) -> list[str]:
        return list(dict.fromkeys([*filter(None, [self.sheet]), *self.sheets]))

    def literals(self) -> Iterator[str | float]:
        yield from (*Table.literals(self), *self._sheets, *self.formulas)

    def evaluate(self, site: Site) -> Verdict:
        try:
            require_extra("openpyxl", "xlsx")
        except InputError as error:
            return Verdict("error", str(error), "Have the operator install it.")
        return Table.evaluate(self, site)

    def problems(self, file: Path) -> Iterator[str]:
        with read_as("xlsx"), warnings.catch_warnings(action="ignore"):
            with zipfile.ZipFile(file) as archive:
                refuse_bomb(archive, MAX_UNPACKED)
            with file.open("rb") as stream, closing(_opened(stream, values=True)) as book:
                names = book.sheetnames
                if missing := [name for name in self._sheets if name not in names]:
                    found = shown(", ".join(names), 160)
                    yield f"the sheet '{missing[0]}' is missing; the sheets are: {found}"
                    return
                title = self.sheet or book.worksheets[0].title
                if self.named_columns() or self.min_rows or self.max_rows is not None:
                    for problem in self.row_problems(_rows(book[title])):
                        yield f"sheet '{shown(title)}': {problem}"
            for cells in self.formulas:
                with file.open("rb") as stream, closing(_opened(stream, values=False)) as book:
                    for cell in _constants(book[title], _bounds(cells)):
                        yield f"{shown(title)}!{cell} holds no formula"

    def spell(self, rows: list[list[str]], *, formula: object = "=1") -> bytes:
        from openpyxl import Workbook

        book = Workbook()
        first, *others = self._sheets or ["Sheet"]
        sheet = book.worksheets[0]
        sheet.title = first
        for name in others:
            book.create_sheet(name)
        for number, row in enumerate(rows, 1):
            for column, text in enumerate(row, 1):
                sheet.cell(number, column, text).data_type = "s"
        for left, top, right, bottom in map(_bounds, self.formulas):
            for cells in sheet.iter_rows(top, bottom, left, right):
                for cell in cells:
                    cell.value = formula  # type: ignore[assignment]
        book.save(buffer := io.BytesIO())
        return buffer.getvalue()

    def cases(self) -> Iterable[Case]:
        """Formulas that were never calculated have no values, so they are tried apart."""
        require_extra("openpyxl", "xlsx")
        table = replace(self, formulas=())
        for case in table.row_cases():
            yield case._replace(check=case.check or (table if self.formulas else None))
        if self.formulas:
            area = sum((r - c + 1) * (b - t + 1) for c, t, r, b in map(_bounds, self.formulas))
            cells = self.formulas if area <= MAX_SIZE else (self.formulas[0].partition(":")[0],)
            alone = Xlsx(self.path, sheets=self.sheets, sheet=self.sheet, formulas=cells)
            yield self.case("formulas", alone.spell([]), passes=True)._replace(check=alone)
            yield self.case("constants", alone.spell([], formula=1))._replace(check=alone)
        if self._sheets:
            other = Xlsx(self.path, sheet="?".join(self._sheets).replace("?", "")[:20] + " (2)")
            yield self.case("a sheet missing", other.spell([]))
        yield self.case("malformed", b"PK\3\4")
        yield from self.absent_cases()


def _opened(stream: io.BufferedReader, *, values: bool) -> Any:
    from openpyxl import load_workbook

    return load_workbook(stream, read_only=True, data_only=values, keep_links=False)


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some writers state them wrongly.
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        yield number, list(map(_text, values))


def _text(value: object) -> str:
    """As a spreadsheet shows it: 15 digits of a number, and a date without its midnight."""
    if isinstance(value, float):
        return f"{value:.15g}"
    return "" if value is None else str(value).removesuffix(" 00:00:00")


def _bounds(cells: str) -> Bounds:
    from openpyxl.utils import range_boundaries

    a, b, c, d = (bound or 1 for bound in range_boundaries(cells))
    return min(a, c), min(b, d), max(a, c), max(b, d)


def _constants(sheet: Any, bounds: Bounds) -> Iterator[str]:
    """The cells in the bounds that neither hold a formula nor are filled by an array formula."""
    from openpyxl.utils import get_column_letter

    left, top, right, bottom = bounds
    sheet.reset_dimensions()
    rows = sheet.iter_rows(max_row=bottom, max_col=right)
    spilled: list[Bounds] = []
    for number in range(1, bottom + 1):
        cells = next(rows, ())
        spilled += [_bounds(cell.value.ref) for cell in cells if hasattr(cell.value, "ref")]
        for column in range(left, right + 1) if number >= top else ():
            own = column <= len(cells) and cells[column - 1].data_type == "f"
            if not (own or any(a <= column <= c and b <= number <= d for a, b, c, d in spilled)):
                yield f"{get_column_letter(column)}{number}"

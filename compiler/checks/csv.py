"""`csv`: a CSV or TSV file has the stated columns and rows. The file is streamed."""

import csv
import io
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import ClassVar

from specharness.compiler.artifacts.artifact import MAX_LINE, Malformed, lines
from specharness.compiler.artifacts.rows import Row, Table
from specharness.compiler.check import Case

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}


class Csv(Table, frozen=True):
    name: ClassVar[str] = "csv"

    delimiter: str = ""
    header: bool = True

    def __post_init__(self) -> None:
        Table.__post_init__(self)
        if len(self.delimiter) > 1 or self.delimiter in ('"', "\n", "\r", "\0"):
            raise ValueError("`delimiter` is one character, and not a quote or a line end")
        if self.named_columns() and not self.header:
            raise ValueError("`header` is false, so the columns have no names to check")

    @property
    def _delimiter(self) -> str:
        return self.delimiter or ("\t" if self.path.lower().endswith((".tsv", ".tab")) else ",")

    def problems(self, file: Path) -> Iterator[str]:
        return self.row_problems(self._rows(file), has_header=self.header)

    def _rows(self, file: Path) -> Iterator[Row]:
        """A row of another width is raised once the header is judged, which may name its cause."""
        csv.field_size_limit(max(MAX_LINE, csv.field_size_limit()))
        tabs = self._delimiter == "\t"  # Many writers of TSV leave a quote as it is.
        reader = csv.reader(
            lines(file, newline=""),
            delimiter=self._delimiter,
            skipinitialspace=not self._delimiter.isspace(),
            strict=not tabs,
        )
        width = named = 0
        try:
            for number, cells in enumerate(reader, 1):
                filled = max((n for n, cell in enumerate(cells, 1) if cell.strip()), default=0)
                if not filled:
                    continue
                if not width:
                    self._refuse_other_separator(cells)
                    width, named = len(cells), filled if self.header else len(cells)
                yield number, cells
                if len(cells) < named or filled > width:
                    title = "; remove any title above the header" if named == 1 else ""
                    raise Malformed(
                        f"row {number} has {len(cells)} fields, and the first has {width}{title}"
                    )
        except csv.Error as error:
            raise Malformed(
                f"line {reader.line_num} has a stray or open quote ({error})"
            ) from error
        if not width:
            raise Malformed("it is blank")

    def _refuse_other_separator(self, cells: list[str]) -> None:
        if cells[0].lower().startswith("sep="):
            raise Malformed("it begins with a spreadsheet's `sep=` line; remove that line")
        if len(cells) == 1 and cells[0].strip() not in self.named_columns():
            for separator, word in _SEPARATORS.items():
                if separator in cells[0] and separator != self._delimiter:
                    wanted = _SEPARATORS.get(self._delimiter, f"'{self._delimiter}'")
                    raise Malformed(f"it is separated by {word}; save it with {wanted}")

    def spell(self, rows: list[list[str]]) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=self._delimiter).writerows(rows if self.header else rows[1:])
        return text.getvalue().encode()

    def may_be_empty(self) -> bool:
        return not self.header and self.max_rows == 0

    def cases(self) -> Iterable[Case]:
        yield from self.row_cases()
        yield self.case("malformed", b"\xff\xfea\0")
        yield from self.absent_cases()

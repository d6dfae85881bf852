"""The columns that a table is to have."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from specharness.compiler.prose.fields import OPTIONAL, Field, FieldList
from specharness.compiler.prose.leeway import offers_text, spoken_of
from specharness.compiler.prose.listings import type_of
from specharness.compiler.prose.passages import Passage, plain
from specharness.compiler.prose.places import Named
from specharness.compiler.prose.sheets import WORKBOOKS
from specharness.compiler.prose.subjects import Point, Subjects, end_of, introduction
from specharness.compiler.prose.task import Task
from specharness.ledger.plan import Source

DELIMITED = ("csv", "tsv")
Table = tuple[Named, str]
"""A file, and in a workbook the name of a sheet."""

_COLUMNS = re.compile(r"\b(columns?|headers?|fields)\b")
_EACH_ROW = re.compile(
    r"\b(each|every) (row|line) (\w+ )?(has|have|contains?|includes?)\b|^\W*(file )?with\W*$"
)
_NOT_REQUIRED = re.compile(
    r"\b(not|never|may|can|optional\w*|such as|e\.g|by|if|when|drop\w*|remove\w*|exclud\w+|without"
    r"|except|ignore|rename|using|from|on|of|sum|average|match|compare)\b[^:]{0,30}$"
)
_HEADERLESS = re.compile(
    r"\b(no|without|not include|omit)( an?| any| the)? (column )?header|headerless"
)
_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?")
_MIXED = re.compile(r"(^|[_ ])(id|code|value|answer|result|label|version|zip|number|no|key|name)$")
_FIGURE = re.compile(r"(^|_)(total|mean|avg|average|median|num|n|max|min|overall)_")
_NAMES = r"(`\w+`,? (and )?)+"
_ALL_NUMBERS = re.compile(
    rf"(?i)round ({_NAMES}to \w+ decimal( place)?s?(, |,? and )?)+\.?"
    rf"|{_NAMES}(are|is|(must|should) be) (an? )?(integer|number|float)s?\.?"
)
_PLAIN_TEXT = ("", "csv", "tsv", "text", "txt", "plaintext")


@dataclass
class Header:
    """`numeric` are the columns that hold numbers. A header that is `shown` outweighs a list."""

    names: list[str] = field(default_factory=list)
    numeric: list[str] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    delimiter: str = ""
    shown: bool = False

    @property
    def values(self) -> dict[str, Any] | None:
        numeric = [name for name in self.names if name in self.numeric]
        return {name: {"type": ["number", "null"]} for name in numeric} or None

    def drop(self, names: Sequence[str]) -> None:
        self.names = [name for name in self.names if name not in names]


class Columns:
    def __init__(
        self,
        task: Task,
        subjects: Subjects,
        lists: Sequence[FieldList],
        sheets: Mapping[Named, Mapping[str, object]],
    ) -> None:
        self._task = task
        self._subjects = subjects
        self._sheets = sheets
        self.headers: dict[Table, Header] = {}
        for passage in task.passages:
            for point, rows, delimiter in self._samples(passage):
                self._shown(point, _header(rows, point.sentence.words), passage, delimiter)
        for listed in lists:
            self._listed(listed)
        self._typed()
        self._allow()

    def _table(self, point: Point) -> Table | None:
        output = self._subjects.of(point, DELIMITED + WORKBOOKS)
        if not output or output.extension in DELIMITED:
            return (output, "") if output else None
        sheets, passage = self._sheets.get(output, {}), point.sentence.passage
        texts = [passage.text[: point.sentence.start + point.offset]]
        texts += [p.text for p in passage.leads()]
        for text in texts:
            if meant := [n for n in sheets if re.search(rf"(?<!\w){re.escape(n)}(?!\w)", text)]:
                return (output, meant[0]) if len(meant) == 1 else None
        several = self._task.words & {"tabs", "worksheets"} or len(sheets) > 1
        unnamed = not sheets and self._task.words & {"sheet", "sheets", "worksheet", "tab"}
        return None if several or unnamed or output.edited else (output, next(iter(sheets), ""))

    def _samples(self, passage: Passage) -> Iterator[tuple[Point, list[list[str]], str]]:
        """The rows that a fence or a Markdown table shows, with their delimiter."""
        point = introduction(passage) if passage.kind in ("example", "row") else None
        if point and passage.kind == "example" and passage.language in _PLAIN_TEXT:
            lines = [line[:2000] for line in passage.text.strip().splitlines()[:20]] or [""]
            delimiter = max(",\t;", key=lines[0].count)
            rows = [next(csv.reader([line], delimiter=delimiter), []) for line in lines]
            yield point, [[cell.strip() for cell in row] for row in rows], delimiter
        elif point and passage.heads_table:
            body = [p for p in self._task.passages[passage.index :][:20] if p.lead is passage]
            defines = re.search(r"\b(description|type|meaning|column|field)\b", plain(passage.text))
            if (
                re.search(r"\b(example|format|like|columns|layout)\b", point.sentence.words)
                and not defines
            ):
                yield point, [[c.strip("`*") for c in row.cells] for row in (passage, *body)], ""

    def _shown(self, point: Point, header: Header | None, sample: Passage, delimiter: str) -> None:
        if header and (table := self._table(point)):
            header.sources, header.delimiter = list(sample.sources), delimiter
            first = self.headers.setdefault(table, header)
            first.drop([name for name in first.names if name not in header.names])

    def _listed(self, listed: FieldList) -> None:
        if not (table := self._table(listed.point)):
            return
        words = self._subjects.since_path(listed.point)
        header = self.headers.setdefault(table, Header())
        header.numeric += [f.name for f in listed.fields if _holds_numbers(f)]
        if not header.shown and _announces_columns(listed, words, again=bool(header.names)):
            header.names = list(dict.fromkeys([*header.names, *(f.name for f in listed.fields)]))
            header.sources += listed.sources
        header.drop([f.name for f in listed.fields if f.optional or re.search(r"_[NXi]$", f.name)])

    def _typed(self) -> None:
        for sentence in self._task.sentences:
            typed = _ALL_NUMBERS.fullmatch(sentence.text.strip())
            for header in self.headers.values() if typed else ():
                if spoken := spoken_of(sentence.text, header.names):
                    header.numeric += spoken
                    header.sources += sentence.passage.sources

    def _allow(self) -> None:
        for (output, _), header in self.headers.items():
            for sentence in self._task.sentences if header.names else ():
                spoken = spoken_of(sentence.text, header.names)
                if _HEADERLESS.search(sentence.words):
                    subject = self._subjects.of(end_of(sentence), [output.extension])
                    header.drop(header.names if subject is output else [])
                following = re.findall(r"\boptional(?:ly)?:? (?:an? )?(\w+)", sentence.words)
                if extras := [name for name in header.names if name.lower() in following]:
                    header.drop(extras)
                elif OPTIONAL.search(sentence.words) and "column" in sentence.words:
                    header.drop(spoken if len(spoken) < len(header.names) else [])
                if offers_text(sentence, always=True):
                    header.numeric = [n for n in header.numeric if spoken and n not in spoken]


def _announces_columns(listed: FieldList, words: str, *, again: bool) -> bool:
    """Once some columns are known, only that very word announces more."""
    passage = listed.point.sentence.passage
    context = plain(f"{passage.lead.text if passage.lead else ''} {passage.sources[0].text}")
    if "pivot" in context or re.search(r"\b(sheets|tabs|as rows)\b", words):
        return False
    if _NOT_REQUIRED.search(re.split(r"\b(?:with|adding|have|contain)\b", words)[-1]):
        return False
    if not re.search(r"\w", words) and listed.inline:
        return len(listed.fields) > 2 or any("_" in f.name for f in listed.fields)
    if again:
        return "column" in words
    announced = _COLUMNS.search(words[-70:]) or _EACH_ROW.search(words) or listed.tabulated
    return bool(announced) or _under_its_name(listed, words)


def _under_its_name(listed: FieldList, words: str) -> bool:
    """Names under a file's own are columns, but figures are as often one to a row."""
    if listed.inline or re.search(r"\w", re.sub(r"\(.*\)", "", words)):
        return False
    names = [entry.name for entry in listed.fields]
    heads = re.match(r"\W*[\w/.-]+\.[ct]sv\b", listed.point.sentence.passage.text)
    spelled = len(names) > 1 and any("_" in name for name in names)
    return bool(heads) and spelled and not any(map(_FIGURE.search, names))


def _holds_numbers(entry: Field) -> bool:
    dressed = re.search(r"[%$€£]|separat|comma|format|\bor\b|string|unit", entry.description)
    return type_of(entry).types == {"number"} and not dressed


def _header(rows: list[list[str]], opening: str) -> Header | None:
    """A first row is a header if it is announced as one, or looks unlike the rows under it."""
    first, body = rows[0], [row for row in rows[1:] if len(row) == len(rows[0])]
    datum = re.compile(r"^-?\d[\d.]*$|^\d{4}-|[{}=:\"]|^#|^<")
    if len(first) < 2 or any(map(datum.search, first)):
        return None
    filled = {n: [row[at] for row in body if row[at].strip(".")] for at, n in enumerate(first)}
    numeric = [n for n, cells in filled.items() if cells and all(map(_NUMBER.fullmatch, cells))]
    spelled = all(re.fullmatch(r"[A-Za-z_][\w.()/%-]*|\.\.\.|", name) for name in first)
    unlike = any(
        "_" in name or (name.islower() and not all(c.isalpha() and c.islower() for c in cells))
        for name, cells in filled.items()
    )
    if not (numeric or _COLUMNS.search(opening) or (spelled and (unlike or not body))):
        return None
    if any(re.search(r"\.\.\.|…|<", name) for name in first):
        first = [name for name in first[:1] if not re.search(r"\d$", name)]
    names = [" ".join(name.split()) for name in first if re.fullmatch(r"\w[\w .()/%$#-]*", name)]
    return Header(names, [name for name in numeric if not _MIXED.search(name.lower())], shown=True)

"""The checks on each output: that it is there and whole, and what the text says that it holds."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress

from msgspec.structs import replace

from specharness.compiler.artifacts.artifact import Artifact
from specharness.compiler.checks.csv import Csv
from specharness.compiler.checks.exists import Exists
from specharness.compiler.checks.file import File
from specharness.compiler.checks.json import Json
from specharness.compiler.checks.jsonl import JsonLines
from specharness.compiler.checks.npy import ANY, Npy
from specharness.compiler.checks.text import NUMBER, Text
from specharness.compiler.checks.toml import Toml
from specharness.compiler.checks.xlsx import Xlsx
from specharness.compiler.checks.yaml import Yaml
from specharness.compiler.front_end import Inference
from specharness.compiler.prose.columns import DELIMITED, Columns
from specharness.compiler.prose.fields import field_lists
from specharness.compiler.prose.json_shapes import FORMATS, LINES, JsonShapes
from specharness.compiler.prose.mentions import pattern_of, series
from specharness.compiler.prose.outputs import Outputs
from specharness.compiler.prose.passages import Sentence, plain
from specharness.compiler.prose.places import Named
from specharness.compiler.prose.sheets import WORKBOOKS, sheets_of
from specharness.compiler.prose.subjects import Subjects, end_of
from specharness.compiler.prose.task import Task
from specharness.ledger.plan import Source

Found = Iterator[tuple[Artifact | Exists, Collection[Source]]]

_MAY_BE_EMPTY = re.compile(
    r"\bempty (\w+ )?file|\bfile (\w+ ){0,3}(empty|blank)|\b(leave|create|write) it (empty|blank)"
    r"|\b(it|file|which) (may|can) be empty|\.[a-z]+ \(empty if|even if (it is |it's )?empty"
)
_OFTEN_EMPTY = re.compile(
    r"__init__\.py|py\.typed|\.(git)?keep|\.nojekyll|.*(err(or)?s?|warnings?)\.(log|txt)"
    r"|.*\.(done|lock|flag)"
)
_NOT_STRICT = re.compile(r"(ts|js)config|\.vscode|devcontainer|(^|/)templates/")
_BY_LINES = re.compile(r"\b(json ?lines|ndjson|jsonl|(object|json|record) per line)\b")
_DELIMITERS = {"semicolon": ";", "tab": "\t", "pipe": "|"}
_DELIMITED_BY = re.compile(r"\b(semicolon|tab|pipe)s?[- ](?:separated|delimited|as)\b")
_ONE_NUMBER = re.compile(
    r"\b(a single|just the|just a|only the|only a|only one) (number|integer|float|numeric\w* value)"
    r"(?! (of|for|per|on each))\b"
)
_MORE_THAN_A_NUMBER = re.compile(r"\b(lines|each|per|followed by|label|otherwise|or|prefix\w*)\b")
_SHAPE = re.compile(r"\bshape (?:of |is |must be |should be )?[(\[]([\w ,]+)[)\]]")


class Contents:
    def __init__(self, task: Task, outputs: Outputs, rules: Collection[str]) -> None:
        self._task = task
        self._outputs = outputs
        self._rules = rules
        self._subjects = subjects = Subjects(task, outputs)
        self._lists = field_lists(task)
        self._shapes = JsonShapes(task, subjects, self._lists, rules)
        self._sheets = sheets_of(task, subjects, self._lists)
        self._headers = Columns(task, subjects, self._lists, self._sheets).headers

    def inferences(self) -> Iterator[Inference]:
        for output in self._outputs.found:
            with suppress(ValueError):  # The text gave parameters that no check can have.
                for check, sources in self._checks(output):
                    cited = tuple(dict.fromkeys([*output.sources, *sources]))
                    for path in series(output.path):
                        yield Inference(replace(check, path=pattern_of(path)), cited)

    def _said(
        self, output: Named, pattern: re.Pattern[str]
    ) -> list[tuple[Sentence, re.Match[str]]]:
        """Where the pattern stands in a sentence about the output."""
        found = ((s, match) for s in self._task.sentences if (match := pattern.search(s.words)))
        return [p for p in found if self._subjects.of(end_of(p[0]), [output.extension]) is output]

    def _checks(self, output: Named) -> Found:
        """A plain check comes first, to stand if a fuller one falls short."""
        path, kind = output.path, output.extension
        textual = kind in ("txt", "log", "md", *LINES, *DELIMITED)
        empty = _OFTEN_EMPTY.fullmatch(output.name) or (
            textual and self._said(output, _MAY_BE_EMPTY)
        )
        yield File(path, changed=True) if output.edited else Exists(path), ()
        if kind in (*FORMATS, "ipynb") and not _NOT_STRICT.search(path):
            yield from self._document(output, may_be_empty=bool(empty))
        elif kind and not empty:
            fuller = list(self._fuller(output))
            needs_extra = kind in (*WORKBOOKS, "npy", "npz")
            if not output.edited and (needs_extra or not fuller):
                yield File(path), ()
            yield from fuller

    def _fuller(self, output: Named) -> Found:
        kind, rules = output.extension, self._rules
        if "sheets" in rules and (sheets := self._sheets.get(output)):
            yield Xlsx(output.path, sheets=tuple(sheets)), [s for at in sheets.values() for s in at]
        if "columns" in rules:
            yield from self._tables(output)
        if "numbers" in rules and kind == "txt" and not self._said(output, _MORE_THAN_A_NUMBER):
            for sentence, _ in self._said(output, _ONE_NUMBER)[:1]:
                yield Text(output.path, each_line=NUMBER, max_lines=1), sentence.passage.sources
        if "arrays" in rules and kind in ("npy", "npz"):
            yield from self._shape(output) if kind == "npy" else self._members(output)

    def _document(self, output: Named, *, may_be_empty: bool) -> Found:
        path, kind = output.path, output.extension
        schema, sources = self._shapes.schema(output)
        if kind in LINES:
            rows = int(not may_be_empty)
            yield JsonLines(path, schema or None, allow_nan=True, min_rows=rows), sources
        elif kind in ("yaml", "yml", "toml"):
            yield (Toml if kind == "toml" else Yaml)(path, schema or None), sources
        elif self._said(output, _BY_LINES):
            yield JsonLines(path, allow_nan=True), ()
        else:
            yield Json(path, schema or None, allow_nan=True), sources

    def _tables(self, output: Named) -> Found:
        for (owner, sheet), header in self._headers.items():
            names = tuple(header.names)
            if owner is output and names and output.extension in WORKBOOKS:
                naming = self._sheets[output][sheet] if sheet else ()
                yield Xlsx(output.path, names, sheet=sheet), [*header.sources, *naming]
            elif owner is output and names:
                stated = [_DELIMITERS[found[1]] for _, found in self._said(output, _DELIMITED_BY)]
                delimiter = next(iter(stated), header.delimiter)
                delimiter = "" if output.extension == "tsv" or delimiter == "," else delimiter
                yield (
                    Csv(output.path, names, values=header.values, delimiter=delimiter),
                    header.sources,
                )

    def _shape(self, output: Named) -> Found:
        """Only where one sentence names the file and one shape."""
        for sentence in dict.fromkeys(mention.sentence for mention in output.mentions):
            shapes = _SHAPE.findall(sentence.words)
            if len(shapes) == len(self._task.named_in(sentence)) == 1:
                lengths = shapes[0].replace(",", " ").split()
                shape = tuple(int(length) if length.isdecimal() else ANY for length in lengths)
                yield Npy(output.path, shape=shape), sentence.passage.sources

    def _members(self, output: Named) -> Found:
        for listed in self._lists:
            announced = re.search(r"\b(arrays|keys)\b", plain(listed.point.opening))
            if announced and self._subjects.of(listed.point, ["npz"]) is output:
                for field in listed.fields:
                    if not field.optional:
                        yield Npy(output.path, array=field.name), field.sources

"""The sheets that a workbook is to have."""

import re
from collections.abc import Iterator, Sequence

from specharness.compiler.prose.fields import OPTIONAL, FieldList
from specharness.compiler.prose.passages import plain
from specharness.compiler.prose.places import Named
from specharness.compiler.prose.subjects import Point, Subjects
from specharness.compiler.prose.task import Task
from specharness.ledger.plan import Source

WORKBOOKS = ("xlsx", "xlsm")

_QUOTED = r"""[*]*[`"“']([^`"”']{1,31})[`"”'][*]*"""
_SHEET = re.compile(
    rf"\b(?:(?:work)?sheet|tab)(?: \d+)?(?P<new> named| called| titled| name)?[*:( –—-]+{_QUOTED}"
    rf"|{_QUOTED} (?:(?:work)?sheet|tab)\b",
    re.IGNORECASE,
)
_WANTED = re.compile(r"\b(create|add|contains?|have|with|write|put|include|save|build|new)\b")
_UNWANTED = re.compile(
    r"\b(read|load|delete|remove|rename|from|not|never|may|can|if|when|such as|e\.g|each|per)\b"
)


def sheets_of(
    task: Task, subjects: Subjects, lists: Sequence[FieldList]
) -> dict[Named, dict[str, tuple[Source, ...]]]:
    found: dict[Named, dict[str, tuple[Source, ...]]] = {}
    for point, name, sources in _named(task, lists):
        output = subjects.of(point, WORKBOOKS)
        before = re.split(r"\band\b|[,;]", subjects.since_path(point))[-1]
        later = [m for m in task.named_in(point.sentence) if m.start > point.offset]
        elsewhere = output and later and later[0] not in output.mentions
        doubted = elsewhere or _UNWANTED.search(before) or OPTIONAL.search(point.sentence.words)
        if output and not doubted and re.fullmatch(r"[^\\/*?:\[\]<{]{1,31}", name):
            found.setdefault(output, {}).setdefault(name, sources)
    return found


def _named(
    task: Task, lists: Sequence[FieldList]
) -> Iterator[tuple[Point, str, tuple[Source, ...]]]:
    """A sheet must head its line or be asked for. One that is only spoken of may be an input's."""
    for sentence in task.sentences:
        for found in _SHEET.finditer(sentence.text):
            before = plain(sentence.text[: found.start()])
            heads = not sentence.start and not re.search(r"[a-z]{4}", before)
            if heads or _WANTED.search(before):
                yield Point(sentence, found.start()), found[2] or found[3], sentence.passage.sources
    for listed in lists:
        if re.search(r"\b((work)?sheets|tabs)\b[^.]{0,30}$", plain(listed.point.opening)):
            yield from ((listed.point, f.name, f.sources) for f in listed.fields if not f.optional)

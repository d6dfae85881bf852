"""Which output a template or a list of names describes. It may well describe an input instead."""

import re
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from specharness.compiler.prose.mentions import Mention, extension
from specharness.compiler.prose.outputs import Outputs
from specharness.compiler.prose.passages import Passage, Sentence, plain
from specharness.compiler.prose.places import Named
from specharness.compiler.prose.task import Task

REACH = 60
"""Passages between a description and the output that it is about."""

_OURS = re.compile(
    r"\b(outputs?|your (\w+ )?(answer|result|report|solution|submission|file)s?|deliverables?"
    r"|(required|expected|answer|result|report|submission)s? (\w+ )?"
    r"(format|structure|schema|fields|keys|columns)"
    r"|the (report|results?|answer) (file )?(must|should|needs?)"
    r"|write|save|dump|put|store|export|produce|generate|build|create)\b"
)
_THEIRS = re.compile(
    r"\b(inputs?|(is|are) (given|provided)|you (are given|receive|get|have|can)|requests?|respon\w+"
    r"|api|endpoints?|payloads?|config(uration)?|stdin|stdout|prints?|arguments?|returns|raw"
    r"|(function|method) (\w+ )?return|source (data|file|records?))\b"
)
_TOPIC = re.compile(r"\W*(?:the|our|this) ((?:\w+ ){1,3}?)(?:has|have|is|are|\w+s|will)\b")
_OUTPUT_NOUNS = re.compile(
    r"file|output|json|csv|tsv|yaml|report|result|answer|format|structure|schema|expected|following"
    r"|document|object|content|final|required|top|root|table|sheet|workbook|header|column|first|key"
    r"|field|array|list|entr|summary|solution|example|template"
)
_OWNS = re.compile(
    r"[ ,]*(\(|(file |which |that )?(has|have|contains?|looks?|holds?|whose|is )|with )"
)
_ABOUT_FORM = re.compile(r"\b(format|schema|structure|example|fields|columns|keys|sheet|require)")
_DESCRIBABLE = ("json", "jsonl", "yaml", "yml", "csv", "tsv", "xlsx", "txt", "toml", "parquet")


class Point(NamedTuple):
    """Where a description begins: after `offset` characters of the sentence that introduces it."""

    sentence: Sentence
    offset: int

    @property
    def opening(self) -> str:
        return self.sentence.text[: self.offset]


def end_of(sentence: Sentence) -> Point:
    return Point(sentence, len(sentence.text))


def introduction(example: Passage) -> Point | None:
    sentences = example.lead.sentences if example.lead else []
    if example.offset is None:
        return end_of(sentences[-1]) if sentences else None
    begun = [sentence for sentence in sentences if sentence.start <= example.offset]
    return Point(begun[-1], example.offset - begun[-1].start) if begun else None


class Subjects:
    def __init__(self, task: Task, outputs: Outputs) -> None:
        self._task = task
        self._outputs = outputs

    def of(self, point: Point, formats: Collection[str]) -> Named | None:
        """The nearest file named before it, unless the words between say that it is another."""
        fitting = [output for output in self._outputs.found if output.extension in formats]
        ours = False
        for said, end in self._backwards(point) if fitting else ():
            near = said is point.sentence
            own, rival = self._last_named(Point(said, end), formats, near)
            if own:
                return self._chosen(own, fitting, point)
            if rival and self._task.asks_for(rival):
                return None
            words = plain(said.text[rival.end if rival else 0 : end])
            claimed, disowned = _last(_OURS, words), _last(_THEIRS, words)
            introduces = near or said.passage in point.sentence.passage.leads()
            ours = ours or (claimed > disowned and (introduces or not rival))
            foreign = disowned > claimed or (near and _other_topic(words, fitting))
            if not ours and (rival or (foreign and introduces)):
                return None
            if near and (later := self._later(point, fitting, ours)):
                return later
            if said.passage.kind == "heading" and not (ours or _ABOUT_FORM.search(said.words)):
                return None
        return fitting[0] if ours and len(fitting) == 1 else None

    def since_path(self, point: Point) -> str:
        """The words that lead up to a description, after the last output named among them."""
        named = self._task.named_in(point.sentence)
        ends = [m.end for m in named if m in self._outputs.by_mention]
        return plain(point.opening[max((end for end in ends if end <= point.offset), default=0) :])

    def _backwards(self, point: Point) -> Iterator[Point]:
        yield point
        here = point.sentence
        index = here.passage.index
        for passage in reversed(self._task.passages[max(0, index - REACH) : index + 1]):
            for earlier in reversed(passage.sentences):
                if passage is not here.passage or earlier.start < here.start:
                    yield end_of(earlier)

    def _last_named(
        self, point: Point, formats: Collection[str], near: bool
    ) -> tuple[Mention | None, Mention | None]:
        """The last fitting output before the point, and another file that may be meant instead."""
        named = [m for m in self._task.named_in(point.sentence) if m.start < point.offset]
        files = [mention for mention in named if not mention.folder]
        own = [m for m in files if m in self._outputs.by_mention and extension(m.path) in formats]
        rival = files[-1] if files and files[-1] not in own else None
        if rival and near and (_OWNS.match(rival.after) or self._task.asks_for(rival)):
            return None, rival
        rival = rival if rival and self._rivals(rival, formats, near) else None
        return own[-1] if own else None, rival

    def _rivals(self, mention: Mention, formats: Collection[str], near: bool) -> bool:
        """Whether the description could be of this other file."""
        passage, kind = mention.sentence.passage, extension(mention.path)
        if near:
            return True
        if passage.item and passage.text[0] in '`*"' and not mention.opens_line:
            return False  # It is named in passing, in the description of a field.
        subject = len(mention.before.split()) < 4 and (
            mention.opens_line or _OWNS.match(mention.after)
        )
        return kind in formats or (
            kind in _DESCRIBABLE and bool(subject or self._task.asks_for(mention))
        )

    def _later(self, point: Point, fitting: list[Named], ours: bool) -> Named | None:
        """As in "write the columns a and b to out.csv"."""
        later = [m for m in self._task.named_in(point.sentence) if m.start >= point.offset]
        output = self._outputs.by_mention.get(later[0]) if later and ours else None
        return output if output in fitting else None

    def _chosen(self, mention: Mention, fitting: list[Named], point: Point) -> Named | None:
        """Among outputs that were named together, a description must say which one it means."""
        nearest, passage = self._outputs.by_mention[mention], mention.sentence.passage
        if mention.sentence is point.sentence:
            together = re.search(r"§,? (and )?$", mention.before) and len(fitting) > 1
            return None if together else nearest
        here = point.sentence.passage
        beside = [mention.sentence]
        if (passage.item or passage.kind == "row") and passage not in (here, *here.leads()):
            beside += self._task.passages[passage.index - 1].sentences * (passage.index > 0)
        rivals = {self._outputs.by_mention.get(m) for s in beside for m in self._task.named_in(s)}
        label = " ".join(
            [point.opening, *(p.text for p in here.leads() if p.index > passage.index)]
        )
        words = set(re.findall(r"[a-z\d]+", label.lower()))
        called = [output for output in fitting if _stem_words(output) <= words]
        if len(rivals & set(fitting)) > 1:
            return called[0] if len(called) == 1 else None
        return called[0] if len(called) == 1 and len(words) <= 6 else nearest


def _stem_words(output: Named) -> set[str]:
    return set(re.findall(r"[a-z\d]+", PurePosixPath(output.path).stem.lower()))


def _other_topic(words: str, fitting: list[Named]) -> bool:
    """As in "the catalogue has these fields"."""
    topic = _TOPIC.match(words)
    stems = set[str]().union(*map(_stem_words, fitting))
    return bool(topic and not _OUTPUT_NOUNS.search(topic[0]) and not stems & set(topic[1].split()))


def _last(pattern: re.Pattern[str], text: str) -> int:
    return max((found.end() for found in pattern.finditer(text)), default=-1)

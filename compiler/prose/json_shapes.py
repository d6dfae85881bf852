"""The keys and types of a JSON, YAML or TOML output, from its templates and lists of fields."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any

from specharness.compiler.prose import keys, leeway
from specharness.compiler.prose.doubts import CONDITION
from specharness.compiler.prose.fields import FieldList
from specharness.compiler.prose.listings import NAMES_KEYS, SEVERAL, refine, shape_of
from specharness.compiler.prose.passages import Passage
from specharness.compiler.prose.places import Named
from specharness.compiler.prose.shapes import Shape, merged
from specharness.compiler.prose.sketches import EACH, Description, Sketch, may_be_wrapped
from specharness.compiler.prose.subjects import Point, Subjects, introduction
from specharness.compiler.prose.task import Task
from specharness.compiler.prose.templates import shapes_in
from specharness.ledger.plan import Source

LINES = ("jsonl", "ndjson")
FORMATS = ("json", "geojson", *LINES, "yaml", "yml", "toml")

_FORM = re.compile(
    r"\b(format\w*|structur\w+|schema|examples?|template|shape\w*|like|follow\w*|contain\w*|keys?"
    r"|fields?|outputs?|json|layout|form|conform|match|write|save|list|array|object|dict\w*|file"
    r"|entry|record)\b"
)
_PART = re.compile(r"""(?i)[`"]\w+[`"]|\b(section|block|sub-?object|nested|inside|within)\b""")
_MANY = re.compile(r"\b(list|array) of (such|these|those)\b|\bjson (array|list)\b")
_HEDGED = re.compile(
    r"\b(one of|values|such as|e\.g|not|never|may|can|optional\w*|(?<!bed )by|if|when)\b"
)
_WRONG = re.compile(r"\b(wrong|incorrect|bad|invalid|not like)\b|❌")
_STRING_VALUE = re.compile(r"""(?:":|[\[,])\s*"([^"\n]{1,80})"(?=\s*[,\]}])""")
_NOTHING: dict[str, Any] = {r"\{\s*\}|empty (json )?(object|dict)": {}, r"\[\s*\]|empty json": []}


class JsonShapes:
    def __init__(
        self, task: Task, subjects: Subjects, lists: Sequence[FieldList], rules: Collection[str]
    ) -> None:
        self._task = task
        self._subjects = subjects
        self._sketches: dict[Named, Sketch] = {}
        self._parts: list[tuple[Sketch, Description, Shape]] = []
        self._prose = " ".join(sentence.words for sentence in task.sentences)
        for passage in task.passages if "templates" in rules else ():
            if passage.kind == "example" and (shapes := shapes_in(passage)):
                self._template(passage, shapes)
        for listed in lists if "fields" in rules else ():
            self._listed(listed)
        for sketch, about, part in sorted(self._parts, key=lambda p: p[1].sources[0].line):
            if part.keys:
                sketch.add_part(about, part)

    def schema(self, output: Named) -> tuple[dict[str, Any], list[Source]]:
        """Empty if nothing is sure. With it come the units that it was taken from."""
        sketch = self._sketch(output)
        if not sketch.firm:
            naming = " ".join(mention.sentence.passage.text for mention in output.mentions)
            arrayed = "json array" in sketch.said and not may_be_wrapped(naming, Shape())
            return {"type": "array"} if arrayed and output.extension == "json" else {}, []
        whole = [c for c in sketch.choices if not any(c.is_part_of(o) for o in sketch.choices)]
        for shape in whole:
            self._loosen(shape, sketch)
        nulls = any(re.search(r"(?i)\b(null|none|nullable)\b", p.text) for p in self._task.passages)
        schemas = [shape.schema(nullable=nulls) for shape in whole]
        if len(whole) > 1 and any(shape.loose for shape in whole):
            mixed = [shape.schema(nullable=nulls, alone=True) for shape in whole]
            schemas.append({"type": "array", "items": {"anyOf": mixed}})
        schemas += [{"const": empty} for empty in self._empties if not sketch.by_line]
        schemas = [schema for n, schema in enumerate(schemas) if schema not in schemas[:n]]
        return schemas[0] if len(schemas) == 1 else {"anyOf": schemas}, sketch.sources

    def _loosen(self, shape: Shape, sketch: Sketch) -> None:
        mapped = leeway.allow(shape, self._task)
        if sketch.shown:
            mapped |= {keys.TOP} if leeway.MAPPING.search(sketch.said) else set()
            repeated = bool(re.search(r"\b(each|every|per)\b", sketch.said))
            shape.share_items()
            shown = "\n".join(source.text for source in sketch.sources)
            values = frozenset(_STRING_VALUE.findall(shown))
            keys.loosen(shape, keys.Hints(frozenset(mapped), self._task.words, repeated, values))

    @cached_property
    def _empties(self) -> list[Any]:
        """What the text says to write when there is nothing to report."""
        cases = [s.words for s in self._task.sentences if re.search(CONDITION, s.words)]
        return [
            empty
            for spelling, empty in _NOTHING.items()
            if any(re.search(rf"(write|output|return|save) (an )?({spelling})", c) for c in cases)
        ]

    def _sketch(self, output: Named) -> Sketch:
        if output not in self._sketches:
            said = []
            for mention in output.mentions[:10]:
                around = mention.sentence.passage.sentences
                at = around.index(mention.sentence)
                said += [sentence.words for sentence in around[max(0, at - 1) : at + 2]]
            self._sketches[output] = Sketch(" ".join(said), output.extension in LINES)
        return self._sketches[output]

    def _description(self, output: Named, point: Point, sources: tuple[Source, ...]) -> Description:
        here = point.sentence.passage
        named = [m.sentence.passage.index for m in output.mentions]
        since = max((index for index in named if index <= here.index), default=here.index)
        between = self._task.passages[since : here.index][-3:]
        before = [p.text for p in between if p.kind != "example" and not p.defines]
        before.append(here.text[: point.sentence.start + point.offset])
        direct = any(mention.sentence is point.sentence for mention in output.mentions)
        words = self._subjects.since_path(point)
        return Description(point, words, direct, " ".join(before), sources)

    def _template(self, example: Passage, shapes: list[Shape]) -> None:
        point = introduction(example)
        if not (point and (output := self._subjects.of(point, FORMATS))):
            return
        sketch, about = self._sketch(output), self._description(output, point, example.sources)
        other_format = example.language in ("yaml", "yml", "toml") and "json" in output.extension
        if other_format or _WRONG.search(about.words):
            return
        if sketch.by_line:
            shapes = [merged(s.items if s.items and s.items.keys else s for s in shapes) or Shape()]
        record = shapes[0].types == {"object"} and not sketch.by_line
        if _shows_a_part(example, about, record=record):
            self._parts.append((sketch, about, shapes[0]))
            return
        several = SEVERAL.search(f"{about.words} {sketch.said}") or _MANY.search(self._prose)
        for shape in shapes:
            shape.loose = record and bool(several or len(shapes) > 1)
        sketch.choices += shapes
        sketch.sources += about.sources
        promised = re.search(r"\b(below|following)\b", sketch.said)
        labelled = (
            about.direct or promised or _FORM.search(about.words) or about.words.count(" ") < 4
        )
        conditional = (
            re.match(rf"\W*{CONDITION}", point.sentence.words) and len(sketch.choices) == 1
        )
        if labelled and not conditional:
            sketch.firm = sketch.shown = True

    def _listed(self, listed: FieldList) -> None:
        if not (output := self._subjects.of(listed.point, FORMATS)):
            return
        sketch = self._sketch(output)
        about = self._description(output, listed.point, listed.sources)
        if output.extension == "geojson" or re.search(r"\b(columns?|sheets?)\b", about.words[-40:]):
            return
        if sketch.shown:
            for shape in sketch.choices:
                refine(shape, listed.fields)
            sketch.sources += about.sources
            return
        heads = any(m.opens_line and m.sentence is listed.point.sentence for m in output.mentions)
        follows_path = (
            about.direct and len(about.words.split()) < 4 and (heads or not listed.inline)
        )
        announced = NAMES_KEYS.search(about.words) or EACH.search(about.words) or follows_path
        if announced and not _HEDGED.search(re.split(r"[,.] |\bwith\b", about.words)[-1][-60:]):
            self._parts.append((sketch, about, shape_of(listed.fields)))


def _shows_a_part(example: Passage, about: Description, *, record: bool) -> bool:
    of_a_key = _PART.search(about.point.opening) or about.point.sentence.passage.defines
    if re.search(r"\b(json|output) file\b[^,]*$", about.words):
        of_a_key = False
    aside = example.offset is not None and re.search(r"e\.g|for example|such as", about.words)
    return not about.direct and bool(of_a_key or aside or (record and EACH.search(about.words)))

"""The keys and types of a JSON, YAML or TOML output, from its templates and lists of fields."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from specharness.compiler.prose import keys, leeway
from specharness.compiler.prose.doubts import CONDITION
from specharness.compiler.prose.fields import FieldList
from specharness.compiler.prose.listings import NAMES_KEYS, SEVERAL, holding, refine, shape_of
from specharness.compiler.prose.passages import Passage
from specharness.compiler.prose.places import Named
from specharness.compiler.prose.shapes import CONTAINERS, Shape, array_of, merged
from specharness.compiler.prose.subjects import Point, Subjects, introduction
from specharness.compiler.prose.task import Task
from specharness.compiler.prose.templates import shapes_in
from specharness.ledger.plan import Source

LINES = ("jsonl", "ndjson")
FORMATS = ("json", "geojson", *LINES, "yaml", "yml", "toml")

_FORM = re.compile(
    r"\b(format\w*|structur\w+|schema|examples?|template|shape\w*|like|follow\w*|contain\w*|keys?"
    r"|fields?|outputs?|json|layout|form|conform|match|write|save)\b"
)
_RECORD = r"(entry|item|element|record|object)"
_EACH = re.compile(
    rf"^\W*(where |and |for )?(each|every|an? (single|example|sample) {_RECORD})\b"
    r"|\b(each|every)( \w+){0,3} (has|have|is|must|should|contains?|looks?|with|containing"
    r"|having)\b"
    r"|^\W*(\w+ )?(entry|item|element|record|per-\w+) (format|structure|schema|fields)"
)
_IS_ARRAY = re.compile(r"\b(json (array|list)|(is|be|as|contains?|containing) an? (array|list))\b")
_HEDGED = re.compile(r"\b(one of|values|such as|e\.g|not|never|may|can|optional\w*|by|if|when)\b")
_WRONG = re.compile(r"\b(wrong|incorrect|bad|invalid|not like)\b|❌")
_NAME = re.compile(r"""[`"](\w+)[`"]""")


@dataclass
class _Sketch:
    """`choices` are whole shapes, of which any one will do. It is `firm` once one is required."""

    choices: list[Shape] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    shown: bool = False
    firm: bool = False


class _Description(NamedTuple):
    """`words` lead up to it. It is `direct` if their sentence names the output."""

    output: Named
    point: Point
    words: str
    direct: bool
    sources: tuple[Source, ...]


class JsonShapes:
    def __init__(
        self, task: Task, subjects: Subjects, lists: Sequence[FieldList], rules: Collection[str]
    ) -> None:
        self._task = task
        self._subjects = subjects
        self._sketches: dict[Named, _Sketch] = {}
        self._parts: list[tuple[_Description, Shape]] = []
        for passage in task.passages if "templates" in rules else ():
            if passage.kind == "example":
                self._template(passage)
        for listed in lists if "fields" in rules else ():
            self._listed(listed)
        for description, part in self._parts:
            self._place(description, part)

    def schema(self, output: Named) -> tuple[dict[str, Any], list[Source]]:
        sketch, said = self._sketches.get(output), self._said_of(output)
        if not (sketch and sketch.firm):
            arrayed = re.search(r"\bjson (array|list)\b", said) and self._unwrapped(output, set())
            return {"type": "array"} if arrayed and output.extension == "json" else {}, []
        whole = [c for c in sketch.choices if not any(c.is_part_of(o) for o in sketch.choices)]
        for shape in whole:
            mapped = leeway.allow(shape, self._task)
            if sketch.shown:
                mapped |= {keys.TOP} if leeway.MAPPING.search(said) else set()
                repeated = bool(re.search(r"\b(each|every|per|all)\b", said))
                shape.share_items()
                keys.loosen(shape, keys.Hints(frozenset(mapped), self._task.words, repeated))
        nulls = any(re.search(r"(?i)\b(null|none|nullable)\b", p.text) for p in self._task.passages)
        schemas = [shape.schema(nullable=nulls) for shape in whole]
        schemas = [schema for n, schema in enumerate(schemas) if schema not in schemas[:n]]
        return schemas[0] if len(schemas) == 1 else {"anyOf": schemas}, sketch.sources

    def _described(self, point: Point | None, sources: tuple[Source, ...]) -> _Description | None:
        if not (point and (output := self._subjects.of(point, FORMATS))):
            return None
        self._sketches.setdefault(output, _Sketch())
        direct = any(mention.sentence is point.sentence for mention in output.mentions)
        return _Description(output, point, self._subjects.since_path(point), direct, sources)

    def _said_of(self, output: Named) -> str:
        """The sentences that name the output, and those on either side in the same paragraph."""
        said = []
        for mention in output.mentions[:10]:
            around = mention.sentence.passage.sentences
            at = around.index(mention.sentence)
            said += [sentence.words for sentence in around[max(0, at - 1) : at + 2]]
        return " ".join(said)

    def _template(self, example: Passage) -> None:
        shapes = shapes_in(example)
        about = self._described(introduction(example), example.sources) if shapes else None
        if not about or _WRONG.search(about.words):
            return
        output, words, sentence = about.output, about.words, about.point.sentence
        if example.language in ("yaml", "yml", "toml") and "json" in output.extension:
            return
        if output.extension in LINES:
            shapes = [merged(s.items if s.items and s.items.keys else s for s in shapes) or Shape()]
        record = shapes[0].types == {"object"} and output.extension not in LINES
        of_key = re.search(r"""[`"]\w+[`"]""", about.point.opening) or sentence.passage.defines
        aside = example.offset is not None and re.search(r"e\.g|for example|such as", words)
        if not about.direct and (of_key or aside or (record and _EACH.search(words))):
            self._parts.append((about, shapes[0]))
            return
        sketch = self._sketches[output]
        for shape in shapes:
            several = len(shapes) > 1 or SEVERAL.search(f"{words} {self._said_of(output)}")
            shape.loose = record and bool(several)
        sketch.choices += shapes
        sketch.sources += about.sources
        labelled = about.direct or _FORM.search(words) or len(words.split()) <= 4
        conditional = re.match(rf"\W*{CONDITION}", sentence.words) and len(sketch.choices) == 1
        sketch.firm = sketch.shown = sketch.firm or bool(labelled and not conditional)

    def _listed(self, listed: FieldList) -> None:
        about = self._described(listed.point, listed.sources)
        if not about or re.search(r"\b(columns?|sheets?|tabs)\b", about.words[-40:]):
            return
        sketch, words = self._sketches[about.output], about.words
        if sketch.shown:
            for shape in sketch.choices:
                refine(shape, listed.fields)
            sketch.sources += about.sources
            return
        follows_path = about.direct and len(words.split()) < 4 and not listed.inline
        announced = NAMES_KEYS.search(words) or _EACH.search(words) or follows_path
        if announced and not _HEDGED.search(re.split(r"[,.] |\bwith\b", words)[-1][-60:]):
            self._parts.append((about, shape_of(listed.fields)))

    def _place(self, about: _Description, part: Shape) -> None:
        """Begin the sketch with a described part, or put the part under the key that is meant."""
        sketch, each = self._sketches[about.output], _EACH.search(about.words)
        if not part.keys:
            return
        if not sketch.choices:
            self._begin(about, part)
            return
        for choice in sketch.choices:
            meant = _meant(choice, about.words)
            if len(meant) == 1:
                holder, key = meant[0]
                holder.keys[key] = holding(holder.keys[key], part, alone=not each)
                sketch.sources += about.sources

    def _begin(self, about: _Description, record: Shape) -> None:
        """The keys of "each entry" say nothing of a file unless entries are all that it holds."""
        output, said = about.output, f"{about.words} {self._said_of(about.output)}"
        lines = output.extension in LINES
        collection = re.search(r"\b(array|list)\b", said) or leeway.MAPPING.search(said)
        if _EACH.search(about.words) and not (lines or collection):
            return
        if _NAME.search(about.point.opening) or not self._unwrapped(
            output, set(record.keys), about
        ):
            return
        alone = re.search(r"\b(object|top-level)\b", about.words) and not SEVERAL.search(
            about.words
        )
        arrayed = _IS_ARRAY.search(said) and not re.search(r"\b(an|json|single) object\b", said)
        record.loose = not (lines or alone)
        sketch = self._sketches[output]
        sketch.choices.append(
            array_of(record)
            if arrayed and not lines and not alone and _EACH.search(about.words)
            else record
        )
        record.loose &= sketch.choices[-1] is record
        sketch.sources += about.sources
        sketch.firm = True

    def _unwrapped(self, output: Named, known: set[str], about: _Description | None = None) -> bool:
        """Whether the text before names no other key, which might hold what is described."""
        near = [
            mention.sentence.passage
            for mention in output.mentions
            if not about or mention.sentence.passage.index <= about.point.sentence.passage.index
        ]
        texts = [passage.text for passage in near[-1:]]
        if about:
            here = about.point.sentence
            between = self._task.passages[
                near[-1].index if near else here.passage.index : here.passage.index
            ]
            texts = [p.text for p in between[-3:] if not p.defines and p.kind != "example"] + [
                here.passage.text[: here.start + about.point.offset]
            ]
        texts = [re.sub(r"`[^`]*[\[{][^`]*`", "", text) for text in texts]
        return all(name in known for text in texts for name in _NAME.findall(text))


def _meant(shape: Shape, words: str) -> list[tuple[Shape, str]]:
    """The keys, still without keys of their own, that the words could be about."""
    vacant = [
        (holder, key)
        for holder in shape.walk()
        for key, value in holder.keys.items()
        if (value.types & CONTAINERS or not value.types) and not any(s.keys for s in value.walk())
    ]
    spoken = set(re.findall(r"\w+", words))
    if named := [(holder, key) for holder, key in vacant if key.lower() in spoken]:
        return named
    if not _EACH.search(words):
        return []
    singular = [
        (h, key)
        for h, key in vacant
        if re.sub(r"e?s$", "", key.lower()) in spoken or key.lower()[:-1] in spoken
    ]
    generic = re.search(rf"\b(each|every) {_RECORD}\b(?! (in|of) (?!the (list|array)))", words)
    arrays = [(h, key) for h, key in vacant if h.keys[key].types == {"array"}]
    return singular or (arrays if generic and len(vacant) == 1 else [])

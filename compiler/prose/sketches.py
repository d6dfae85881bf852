"""An output's shape, put together from descriptions of the whole and of its parts."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from specharness.compiler.prose.leeway import MAPPING
from specharness.compiler.prose.listings import SEVERAL, holding
from specharness.compiler.prose.shapes import CONTAINERS, Shape, array_of
from specharness.compiler.prose.subjects import Point
from specharness.ledger.plan import Source

_RECORD = r"(entry|item|element|record|object)"
EACH = re.compile(
    rf"^\W*(where |and |for )?(each|every|an? (single|example|sample) {_RECORD})\b"
    r"|\b(each|every)( \w+){0,3} (has|have|is|must|should|needs|contains?|looks?|with|containing"
    r"|having)\b"
    r"|^\W*(?!json|output|top|root)(\w+ )?(entry|item|element|record|\w+ object|per-\w+)"
    r" (format|structure|schema|fields)"
)
_IS_ARRAY = re.compile(r"\b(json (array|list)|(is|be|as|contains?|containing) an? (array|list))\b")
_NAME = re.compile(r"""[`"](\w+)[`"]""")


class Description(NamedTuple):
    """What introduces a template or a list.

    `words` lead up to it, and it is `direct` if their sentence names the output. `before` is all
    the prose since the output was named.
    """

    point: Point
    words: str
    direct: bool
    before: str
    sources: tuple[Source, ...]


@dataclass
class Sketch:
    """`choices` are whole shapes, of which any one will do. None is required until it is `firm`.

    `said` has the sentences around the output's name. With `by_line`, a shape is of each line.
    """

    said: str
    by_line: bool
    choices: list[Shape] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    shown: bool = False
    firm: bool = False
    presumed: bool = False
    """Whether its list of keys was only presumed to be that of the top level."""

    def add_part(self, about: Description, part: Shape) -> None:
        """Begin with it, or else put it under the key that is meant."""
        if not self.choices:
            self._begin(about, part)
            return
        for choice in self.choices:
            if len(meant := _meant(choice, about.words)) == 1:
                holder, key = meant[0]
                alone = not EACH.search(about.words)
                holder.keys[key] = holding(holder.keys[key], part, alone=alone)
                self.sources += about.sources
            elif self.presumed and not part.keys.keys() & choice.keys.keys():
                self.firm = False  # Both lists may be of sections.

    def _begin(self, about: Description, record: Shape) -> None:
        """The keys of "each entry" say nothing of a file unless entries are all that it holds."""
        words, said = about.words, f"{about.words} {self.said}"
        each = EACH.search(words) and not self.by_line
        if each and not (re.search(r"\b(array|list)\b", said) or MAPPING.search(said)):
            return
        if _NAME.search(about.point.opening) or may_be_wrapped(about.before, record):
            return
        one_object = re.search(r"\b(an|json|single) object\b|\btop-level\b", said)
        if each and _IS_ARRAY.search(said) and not one_object:
            record = array_of(record)
        else:
            record.loose = not (self.by_line or (one_object and not SEVERAL.search(words)))
        self.choices.append(record)
        self.sources += about.sources
        self.firm = True
        self.presumed = not (about.direct or re.search(r"\b(top|root|file|json|it)\b", words))


def may_be_wrapped(prose: str, shape: Shape) -> bool:
    """Whether the prose names some other key, which might hold what is described."""
    names = _NAME.findall(re.sub(r"`[^`]*[\[{][^`]*`", "", prose))
    return any(name not in shape.keys for name in names)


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
        arrays = [(holder, key) for holder, key in named if "array" in holder.keys[key].types]
        return arrays if len(named) > 1 and EACH.search(words) else named
    if not EACH.search(words):
        return []
    each = re.findall(r"\b(?:each|every) (\w+)", words)[-1:]
    if called := [(holder, key) for holder, key in vacant if [holder.keys[key].called] == each]:
        return called
    plurals = {word + ending for word in spoken for ending in ("s", "es")}
    if singular := [(holder, key) for holder, key in vacant if key.lower() in plurals]:
        return singular
    generic = re.search(rf"\b(each|every) {_RECORD}\b(?! (in|of) (?!the (list|array)))", words)
    arrays = [(holder, key) for holder, key in vacant if holder.keys[key].types == {"array"}]
    return arrays if generic and len(vacant) == 1 else []

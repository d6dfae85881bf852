"""What the prose allows that an example does not show: absent keys, mappings, stand-in values."""

import re
from collections.abc import Collection

from specharness.compiler.prose.fields import OPTIONAL
from specharness.compiler.prose.passages import Sentence, plain
from specharness.compiler.prose.shapes import Shape
from specharness.compiler.prose.task import Task

MAPPING = re.compile(
    r"\b(map(s|ping|ped)|keyed|keys? (is|are|being|should be|must be) (the |an? )?(?!required)[a-z]"
    r"|as (the |its )?keys?\b|(one|a) key (for|per)|each key)"
)
_PER = re.compile(r"\b(for each|per|by) \w+")
_OMITS = re.compile(
    r"\b(omit|leave out|skip|drop|exclude) (?!rows|records|entries)(\w+ ){0,2}(keys?|fields?)\b"
    r"|\bonly (include )?(the )?(keys|fields)\b"
    r"|\b(fields|keys) (are optional|may be omitted|var(y|ies)|depend)|\b(own|different"
    r"|other) (fields|keys)\b"
)
_ADDS_IF = re.compile(
    r"\b(include|add)\b.*\b(if|when|only)\b|\b(if|when|only|for)\b.*\b(include|add)\b"
    r"|\b(has|have|with|carr(y|ies)|gets?) (no|neither)\b|(\bnot|n't) (have|include|need|apply)\b"
    r"|\bonly \w+ (for|if|when|to)\b|\bonly \w+( \w+)? (has|have|gets?|carry)\b"
)
_LEFT_OUT = re.compile(r"\bleave (the )?\w+ out\b|\bleft out\b|\bomit")
_EMPTIED = re.compile(r"\bempty (object|dict\w*)\b|\{\s*\}")
_FREE_FORM = re.compile(
    r"\b(depends? on the|var(y|ies)|anything|any (keys|fields)|free-?form|arbitrary|\w+-specific)\b"
)
_CASE = re.compile(r"\b(if|when|where|otherwise|or|for (missing|unknown|empty))\b")
_STAND_IN = re.compile(
    r"""\b(?i:use|get|set|write|report|put|enter|output|return|mark|be|to|as|or) (the string )?"""
    r"""(`?["'“][^"'”]{0,30}["'”]|`?(N/A|[A-Z]{3,})\b|`[a-z-]+`(?<!`null`))"""
)


def offers_text(sentence: Sentence, *, always: bool = False) -> bool:
    """Whether it gives a word to write in place of a value: use "unknown" if there is none."""
    return bool((always or _CASE.search(sentence.words)) and _STAND_IN.search(sentence.text))


def spoken_of(text: str, names: Collection[str]) -> list[str]:
    """The names that it marks as names: by quotes, by their spelling, or by opening with one."""
    known = {name.lower(): name for name in names}
    words = [
        word.rstrip(".").rpartition(".")[2] for word in re.findall(r"\w[\w.\[\]]*", plain(text))
    ]
    marked = re.findall(r"""[`"'*](?:[\w\[\]]+\.)*([\w -]+)(?=[`"'*])""", text.lower())
    found = dict.fromkeys([*words[:1], *marked, *(word for word in words if "_" in word)])
    return [known[word] for word in found if word in known]


def allow(shape: Shape, task: Task) -> set[str]:
    """Loosen the shape as the prose says. Returns the keys that it calls mappings."""
    holders = [inner for inner in shape.walk() if inner.keys]
    names = {key for holder in holders for key in holder.keys}
    mapped = set[str]()
    for sentence in filter(_may_loosen, task.sentences) if names else ():
        said = _Said(sentence, names)
        mapped.update(said.mappings())
        absent, open_ended = set(said.optional()), set(said.free_form())
        for holder in holders:
            holder.optional |= absent
            for key, value in holder.keys.items():
                if value.keys and key in open_ended:
                    value.optional |= set(value.keys)
                if value.types and said.may_be_text(key, value):
                    value.types.add("string")
    return mapped


def _may_loosen(sentence: Sentence) -> bool:
    cues = (MAPPING, _PER, _OMITS, OPTIONAL, _ADDS_IF, _LEFT_OUT, _EMPTIED, _FREE_FORM, _CASE)
    return any(cue.search(sentence.words) for cue in cues)


class _Said:
    """A sentence and the keys that it is about: the `entry` that it opens with, or else others."""

    def __init__(self, sentence: Sentence, names: set[str]) -> None:
        self._sentence, self._words, self._names = sentence, sentence.words, names
        self._marked = spoken_of(sentence.text, names)
        self._entry = spoken_of(" ".join(sentence.text.lstrip("| ").split()[:1]), names)[:1]
        used = set(re.findall(r"(?<![\w/])\w+\b(?![./]\w)", sentence.words))
        self._unmarked = [name for name in names if name.lower() in used]
        self._offers_text = offers_text(sentence)

    def mappings(self) -> list[str]:
        if MAPPING.search(self._words):
            return self._marked
        return self._entry if _PER.search(self._words) else []

    def optional(self) -> Collection[str]:
        words, defines = self._words, self._sentence.passage.defines
        if _OMITS.search(words):
            return self._marked or self._unmarked or self._names
        if aside := re.search(r", if [^,]*,( .*)", self._sentence.text):
            return spoken_of(aside[1], self._names)
        if _LEFT_OUT.search(words) or re.search(r"\boptional", words):
            return self._entry or self._marked or self._unmarked
        if OPTIONAL.search(words):
            about_keys = re.search(r"\b(keys?|fields?)\b", words)
            return self._entry or self._marked or (self._unmarked if about_keys else ())
        return self._marked if _ADDS_IF.search(words) and not defines else ()

    def free_form(self) -> list[str]:
        if _EMPTIED.search(self._words):
            return self._marked or self._unmarked
        return self._entry or self._marked if _FREE_FORM.search(self._words) else []

    def may_be_text(self, key: str, value: Shape) -> bool:
        """An offer that names no key is taken to be for any number, unless it defines some name."""
        passage = self._sentence.passage
        if not self._offers_text or self._marked:
            return self._offers_text and key in (self._entry or self._marked)
        general = not (passage.defines or passage.kind == "row")
        return key in self._unmarked or (general and "number" in value.types)

"""What the prose allows that an example does not show: absent keys, mappings, stand-in values."""

import re
from collections.abc import Collection

from specharness.compiler.prose.fields import OPTIONAL
from specharness.compiler.prose.passages import Sentence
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
    r"|\b(fields|keys) (are optional|may be omitted|var(y|ies)|depend)"
)
_ADDS_IF = re.compile(
    r"\b(include|add)\b.*\b(if|when|only)\b|\b(if|when|only|for)\b.*\b(include|add)\b"
    r"|\bleave \w+ out\b|\b(has|have|with) no\b|\b(not|n't) (have|include|need)\b"
)
_FREE_FORM = re.compile(
    r"\b(depends? on the|var(y|ies)|anything|any (keys|fields)|free-?form|arbitrary|\w+-specific)\b"
)
_CASE = re.compile(r"\b(if|when|where|otherwise|or|for (missing|unknown|empty))\b")
_STAND_IN = re.compile(
    r"""\b(?i:use|set|write|report|put|enter|output|return|mark|be|to|as|or) (the string )?"""
    r"""(`?["'“][^"'”]{0,30}["'”]|`?(N/A|[A-Z]{3,})\b|`[a-z-]+`(?<!`null`))"""
)


def offers_text(sentence: Sentence) -> bool:
    """Whether it gives a word to write in place of a value: use "unknown" if there is none."""
    return bool(_CASE.search(sentence.words) and _STAND_IN.search(sentence.text))


def spoken_of(sentence: Sentence, names: Collection[str]) -> list[str]:
    """The names that it marks as names: by quotes, by their spelling, or by opening with one."""
    known = {name.lower(): name for name in names}
    words = re.findall(r"\w+", sentence.words)
    marked = re.findall(r"""[`"'*](?:[\w\[\]]+\.)*([\w -]+)(?=[`"'*])""", sentence.text.lower())
    found = dict.fromkeys([*words[:1], *marked, *(word for word in words if "_" in word)])
    return [known[word] for word in found if word in known]


def allow(shape: Shape, task: Task) -> set[str]:
    """Loosen the shape as the prose says. Returns the keys that it calls mappings."""
    holders = [inner for inner in shape.walk() if inner.keys]
    names = {key for holder in holders for key in holder.keys}
    mapped = set[str]()
    for sentence in task.sentences if names else ():
        words, spoken = sentence.words, spoken_of(sentence, names)
        loosely = [name for name in names if name.lower() in re.findall(r"\w+", words)]
        entry = spoken[:1] if spoken and words.lstrip("| ").startswith(spoken[0].lower()) else []
        if MAPPING.search(words):
            mapped.update(spoken)
        elif _PER.search(words):
            mapped.update(entry)
        absent: Collection[str] = ()
        if _OMITS.search(words):
            absent = spoken or loosely or names
        elif OPTIONAL.search(words):
            about_keys = re.search(r"\b(keys?|fields?|optional|omit)\b", words)
            absent = entry or spoken or (loosely if about_keys else ())
        elif _ADDS_IF.search(words) and not entry:
            absent = spoken
        for holder in holders:
            holder.optional |= set(absent)
            for key in holder.keys.keys() & (entry or spoken if _FREE_FORM.search(words) else ()):
                if holder.keys[key].keys:
                    holder.keys[key] = Shape({"object"})
            for key, value in holder.keys.items() if offers_text(sentence) else ():
                if value.types and key in (entry or spoken or loosely or _numeric(holder)):
                    value.types.add("string")
    return mapped


def _numeric(holder: Shape) -> list[str]:
    return [key for key, value in holder.keys.items() if "number" in value.types]

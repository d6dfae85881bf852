"""Which keys of an example are its schema, and which are only data: names, dates, ids."""

import re
from collections import Counter
from typing import NamedTuple

from specharness.compiler.prose.shapes import Shape, merged

TOP, MEMBER = "", "[]"
"""What stands for the key of the top level, and of an array's item or a mapping's value."""

_PLACEHOLDER = re.compile(
    r".*(<.*>|\{.*\}|\[.*\]|\.\.\.|…|YYYY|XX).*|\$\w+|(key|name|item|foo|bar)_?\d|foo|bar"
    r"|string|etc|(some|your|another|example|other)_(\w+_)?(name|key|id)"
)
_DATUM = re.compile(r"[\d.:/ T-]+|.*\.[a-z]{2,4}|.*[/@].*\..*|/.*|[A-Z]+[-_]?\d{3,}")
_FIELD = re.compile(r"[a-z][a-zA-Z\d_]*")
_QUESTION = re.compile(r"(?i)(q|question|task|answer|part|problem|step|p|top|f|r)_?#(_\w+)?")
_INDEXED = re.compile(
    r"(^|_)(by|per)(_|$)|[a-z](By|Per)[A-Z]|(map|mapping|counts|distribution|breakdown|histogram"
    r"|frequenc\w+|index|lookup|allocation|importance|composition|mix)$"
)
_PLURAL = re.compile(r"s(_(\w+ed|found|seen|run))?$")
_RECORDS = re.compile(
    r"(metrics|stats|statistics|params|parameters|settings|options|details|totals|results|status"
    r"|analysis|bounds|limits|dimensions|coordinates|gains|checks|diagnostics|findings|ss)$"
)
_MEASURE = re.compile(
    r"min|max|mean|median|std|avg|average|total|count|num|sum|start|end|[xyzn]|lat|lon|width|height"
    r"|name|id|type|value|precision|recall|accuracy|train|test|before|after|lower|upper|path|pct"
    r"|rate|ratio|score|time|ms|is|has|rmse|mae|mse|r2|auc|loss|cost|high|low|size|version"
)
_LEVEL = re.compile(r"(?i)critical|high|medium|moderate|low|info|warning|error")
_CALENDAR = re.compile(r"(?i)(mon|tues|wednes|thurs|fri|satur|sun)day|(jan|febr)uary")
_CHOSEN = re.compile(r"(best|hyper|model)_?param\w*")
"""Keys under these depend on a method that the reader chooses."""
_SAYS_WHAT = re.compile(
    r"(\w+_)?(name|field|key|metric|param\w*|property|attribute|question|column)"
)
_ANY_VALUE = re.compile(r"(\w+_)?value|old|new|answer|expected|actual|default|before|after")


class Hints(NamedTuple):
    """What the prose says.

    `mapped` are the keys that it calls mappings. `words` are all that it uses. It is `repeated`
    if the output is to hold something for each of several things. `values` are the strings that
    its examples show as values.
    """

    mapped: frozenset[str]
    words: frozenset[str]
    repeated: bool
    values: frozenset[str]


def loosen(shape: Shape, hints: Hints, name: str = TOP, above: tuple[str, ...] = ()) -> None:
    """Stop requiring keys that are data. Their values still show what any value is like."""
    shape.types -= {"null"}
    keys = list(shape.keys)
    data = [key for key in keys if _stands_for_others(key, shape)]
    if keys and _alike(shape):
        numbered = shape.unfinished and all(key[-1:].isdigit() for key in keys)
        if data or name in hints.mapped or numbered or _is_sequence(shape, name):
            data = keys
        elif _may_be_data(shape, name, hints):
            shape.optional |= set(keys)
            records = all(value.keys for value in shape.keys.values())
            surely = records or not any(map(_FIELD.fullmatch, keys))
            data = keys if surely and name != TOP else []
    stems = Counter(re.sub(r"_\d+$", "_#", key) for key in keys if shape.keys[key].keys)
    repeated = [
        stem for stem, count in stems.items() if count > 1 and not _QUESTION.fullmatch(stem)
    ]
    shape.optional |= {key for key in keys if re.sub(r"_\d+$", "_#", key) in repeated}
    if shape.unfinished:
        shape.optional |= {key for key in keys if re.search(r"(\d|_[NX])$", key)}
    shape.optional |= set(filter(_CALENDAR.fullmatch, keys))
    if _CHOSEN.search(name):
        shape.optional |= {key for key in keys if not set(_parts(key)) <= hints.words}
    if name == MEMBER:
        _allow_variety(shape)
    if name != TOP and "answer" in shape.keys and shape.keys["answer"].types == {"string"}:
        shape.keys["answer"] = Shape()
    shape.optional |= set(keys) & set(above)  # The leaves of a tree may have no `children`.
    if data:
        values = merged([shape.keys.pop(key) for key in data if key.strip(".…")])
        shape.keys = {key: inner for key, inner in shape.keys.items() if key not in data}
        shape.others = None if shape.keys else values
    for key, inner in shape.keys.items():
        if any(key in part.keys for part in inner.walk()):
            shape.optional |= {key} if inner.items else set()
        loosen(inner, hints, key, (*above, key) if inner.items else above)
    for member in filter(None, (shape.items, shape.others)):
        loosen(member, hints, MEMBER, above)


def _allow_variety(record: Shape) -> None:
    """One example of an operation does not show the others, nor one `value` what any may be."""
    if verbs := record.keys.keys() & {"action", "op", "operation", "command"}:
        record.optional |= record.keys.keys() - verbs
    if any(map(_SAYS_WHAT.fullmatch, record.keys)):
        for key in filter(_ANY_VALUE.fullmatch, record.keys):
            if record.keys[key].literal:
                record.keys[key] = Shape()


def _stands_for_others(key: str, shape: Shape) -> bool:
    if _PLACEHOLDER.fullmatch(key) or _DATUM.fullmatch(key):
        return True
    # {"vendor_name": 12.5} cannot mean that a name is 12.5.
    own_types = {"string", "number"} if key.lower().endswith("id") else {"string"}
    names = re.search(r"(?i)(^|_)(id|key)$|name$", key)
    return bool(names and len(shape.keys) == 1 and shape.keys[key].types - own_types - {"null"})


def _alike(shape: Shape) -> bool:
    """The values of a mapping are of one kind. Those of a record seldom are."""
    values = [inner for inner in shape.keys.values() if inner.types - {"null"}]
    named = [set(filter(_FIELD.fullmatch, inner.keys)) for inner in values if inner.keys]
    same_keys = all(len(keys & named[0]) * 2 >= len(keys | named[0]) for keys in named)
    kinds = {(frozenset(v.types - {"number"} or v.types), v.dated) for v in values}
    return len(kinds) <= 1 and same_keys


def _is_sequence(shape: Shape, name: str) -> bool:
    """`run_1`, `run_2`, or `team_a`, `team_b`. But `q1`, `q2` are the questions that were asked."""
    stem, *others = {re.sub(r"\d+|(?<=[_ ])[a-cA-CNX]$", "#", key) for key in shape.keys}
    lone = len(shape.keys) == 1 and not re.search(r"[_ -]#$", stem) and not shape.unfinished
    asked = _QUESTION.fullmatch(stem) and not _INDEXED.search(name)
    return not others and "#" in stem and not lone and not asked


def _parts(key: str) -> list[str]:
    return re.findall(r"[a-z\d]+", key.lower())


def _may_be_data(shape: Shape, name: str, hints: Hints) -> bool:
    keys, values = list(shape.keys), shape.keys.values()
    parts = list(map(_parts, keys))
    if all(map(_LEVEL.fullmatch, keys)) and re.search(r"(count|total)s|severit|^by_", name):
        return True
    if name == TOP and all(key.endswith("s") and shape.keys[key].items for key in keys):
        return False
    if name not in (TOP, MEMBER) and hints.values.intersection(keys):
        return True  # As in {"best": "forest", "scores": {"forest": 0.9}}.
    if all(_QUESTION.fullmatch(re.sub(r"\d+", "#", key)) for key in keys):
        return False
    if name != MEMBER and shape.unfinished:
        return True
    measures = sum(any(map(_MEASURE.fullmatch, words)) for words in parts)
    if measures * 2 > len(keys) or ("total" in keys and not _INDEXED.search(name)):
        return False
    shown = all(value.literal or value.keys or value.items for value in values)
    unspoken = not all(set(words) <= hints.words for words in parts)
    if not any(map(_FIELD.fullmatch, keys)):
        return name not in (TOP, MEMBER) or (shown and (unspoken or hints.repeated) and name == TOP)
    records = all(value.keys for value in values)
    if name == TOP:
        plain_words = records or all(len(words) == 1 for words in parts)
        return hints.repeated and shown and unspoken and plain_words
    plural = bool(_PLURAL.search(name)) and (
        not _RECORDS.search(name.lower()) or (records and unspoken)
    )
    strangers = all(
        len(words) == 1 and words[0] not in hints.words and not _MEASURE.fullmatch(words[0])
        for words in parts
    )
    unsure = (records and unspoken and hints.repeated) or (strangers and shown and name != MEMBER)
    return bool(_INDEXED.search(name)) or plural or unsure

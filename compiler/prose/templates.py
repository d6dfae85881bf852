"""JSON as people sketch it: with placeholders, ellipses, comments, types and stray commas."""

import json
import re
from copy import deepcopy
from typing import Any

from specharness.compiler.prose.passages import MAX_EXAMPLE, Passage
from specharness.compiler.prose.placeholders import STRING, scalar
from specharness.compiler.prose.shapes import Shape, array_of, described, merged

MAX_DEPTH = 30
_SPACE = re.compile(r"(?:\s+|(?://|#|<-+ |←).*|/\*(?s:.*?)\*/)*")
_KEY = re.compile(rf"({STRING}|<[^<>\n]*>|\[[^\]\n]*\]|\{{\w+\}}|[\w$.-]+)(\??)\s*:")
_ELLIPSIS = re.compile(r"""["']?(\.{2,}|…)["']?(?!\s*:)[^,\n\]}]*""")
_WORDS = re.compile(
    rf"(?:(?:{STRING})(?=\s*(?:[,;|/#(\]}}\n]|or\b|$))|<(?:[^<>\n]|<[^<>\n]*>)*>|\([^()\n]*\)"
    r"|\{\{?[\w .]+\}\}?|(?<=\w)\[[^\]\n]*\]|(?!\s(?://|#|<-))[^,;\n\]}])*"
)
_OPTIONAL = re.compile(r"\b(optional|omit\w*|only|if|when|unless|absent)\b", re.IGNORECASE)
_DECLARATION = re.compile(r"\b(?:interface|type)\s+(\w+)\s*=?\s*(?=[{\[]|Array<|\w+\[\])")


class _Unreadable(Exception):
    pass


def shapes_in(example: Passage) -> list[Shape]:
    """Each JSON value that an example shows. None, if any part of it cannot be read."""
    text = example.text
    try:
        if len(text) > MAX_EXAMPLE:
            return []
        if example.language in ("yaml", "yml", "toml"):
            text = _as_json(text, example.language)
        return (
            _declared(text)
            if _DECLARATION.search(text)
            and "{" in text
            and not text.lstrip().startswith(("{", "["))
            else _shown(text)
        )
    except _Unreadable:
        return []


def _as_json(text: str, language: str) -> str:
    from specharness.compiler.artifacts.artifact import Malformed, TooLarge
    from specharness.compiler.checks.toml import Toml
    from specharness.compiler.checks.yaml import Yaml

    reader = Toml("") if language == "toml" else Yaml("")
    try:
        documents = reader.parse(re.sub(r"(?m)^\s+(- )?\.\.\.\s*$", "", text))
        return "\n".join(json.dumps(each, ensure_ascii=False) for each in documents)[:MAX_EXAMPLE]
    except (Malformed, TooLarge, RecursionError) as error:
        raise _Unreadable from error


def _shown(text: str) -> list[Shape]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        value = None
    if isinstance(value, dict) and (
        "$schema" in value
        or (value.get("type") in ("object", "array") and value.keys() & {"properties", "items"})
    ):
        return [_from_schema(value, 0)]
    parser, found = _Parser(text, {}), []
    while parser.skip() and not parser.ended():
        if not (parser.take(_ELLIPSIS) or parser.take(re.compile(r",|or\b|OR\b"))):
            if parser.next not in "{[":
                raise _Unreadable
            found.append(parser.value(0))
    return found


def _declared(text: str) -> list[Shape]:
    """TypeScript: the declaration that no other one uses."""
    starts = {found[1]: found.end() for found in _DECLARATION.finditer(text)}
    roots = [name for name in starts if len(re.findall(rf"\b{name}\b", text)) == 1]
    if len(roots) != 1:
        raise _Unreadable
    return [_Parser(text, starts, starts.pop(roots[0])).value(0)]


def _from_schema(schema: Any, depth: int) -> Shape:
    """Only the keys and types of a JSON Schema: the rest may be checked by writing a block."""
    if not isinstance(schema, dict) or depth > MAX_DEPTH:
        return Shape()
    types, keys = schema.get("type", []), schema.get("properties")
    shape = described(" | ".join(map(str, types if isinstance(types, list) else [types])))
    if isinstance(keys, dict):
        required = schema.get("required")
        shape.keys = {key: _from_schema(inner, depth + 1) for key, inner in keys.items()}
        shape.optional = {k for k in keys if not (isinstance(required, list) and k in required)}
    shape.items = _from_schema(schema.get("items"), depth + 1)
    return shape


def _twin(line: str, holder: Shape, key: str) -> Shape | None:
    """What `{ ... same as before ... }` stands for: the sibling that it names, or the only one."""
    same = re.search(r"(?i)\bsame (\w+ )?as\b.*|\bsame (structure|fields|format|keys)\b.*", line)
    if not same or holder.keys[key].keys or holder.keys[key].types != {"object"}:
        return None
    filled = [name for name, value in holder.keys.items() if value.keys]
    meant = [name for name in filled if name in re.findall(r"\w+", same[0])] or filled
    return deepcopy(holder.keys[meant[0]]) if len(meant) == 1 else None


class _Parser:
    def __init__(self, text: str, declared: dict[str, int], at: int = 0) -> None:
        self._text, self._declared, self._at = text, declared, at

    @property
    def next(self) -> str:
        return self._text[self._at : self._at + 1]

    def ended(self) -> bool:
        return self._at >= len(self._text)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._text, self._at):
            self._at = found.end()
        return found

    def skip(self) -> bool:
        return bool(self.take(_SPACE))

    def value(self, depth: int) -> Shape:
        self.skip()
        if depth > MAX_DEPTH:
            raise _Unreadable
        if self.take(re.compile(r"Array<(?=\{)")):
            shape = array_of(self.value(depth + 1))
            self.take(re.compile(r"\s*>"))
        elif self.take(re.compile(r"\([^()\n]*,[^()\n]*\)(?=\s*[,}\]])")):
            shape = array_of(None)
        elif self.next == "[":
            shape = self._array(depth + 1)
        elif self.next == "{" and not re.compile(r"\{\{?\w[\w .]*\}").match(self._text, self._at):
            shape = self._object(depth + 1)
        else:
            words = self.take(_WORDS)
            return self._scalar(words[0].strip() if words else "", depth)
        while self.take(re.compile(r"\[\]")):
            shape = array_of(shape)
        if self.take(re.compile(r"[ \t]*(\||or\b)")):
            return merged([shape, self.value(depth + 1)]) or shape
        return shape

    def _members(self, closer: str, shape: Shape) -> bool:
        """Move to the next member, past commas and ellipses. False at the closing bracket."""
        while self.skip():
            if self.take(_ELLIPSIS):
                shape.unfinished = True
            elif not self.take(re.compile("[,;]")):
                break
        if self.ended() or self.next in "]}".replace(closer, ""):
            raise _Unreadable
        return not self.take(re.compile(re.escape(closer)))

    def _array(self, depth: int) -> Shape:
        self._at += 1
        shape, items = array_of(None), []
        while self._members("]", shape):
            items.append(self.value(depth))
        shape.items = merged(items)
        return shape

    def _object(self, depth: int) -> Shape:
        self._at += 1
        shape, opened = Shape({"object"}), self._at
        while self._members("}", shape):
            above = self._text[opened : self._at].partition("\n")[2]
            if not (key := self.take(_KEY)):
                raise _Unreadable
            name = key[1][1:-1] if key[1][0] in "\"'“" else key[1]
            line = self._text[self._at :].partition("\n")[0]
            missing = re.fullmatch(r"\s*", line) and not re.match(
                r"\s*[\[{]", self._text[self._at :]
            )
            shape.keys[name] = Shape() if missing else self.value(depth)
            shape.keys[name] = _twin(line, shape, name) or shape.keys[name]
            remark = re.search(r"(?:\s(?://|#|/\*|<-)|[<(](?=optional)|\"optional).*", line)
            if key[2] or _OPTIONAL.search(f"{above} {remark[0] if remark else ''}"):
                shape.optional.add(name)
            opened = self._at
        shape.unfinished |= bool(
            re.search(
                r"(//|#).*(\.\.\.|more|etc|each|other)",
                self._text[opened : self._at].partition("\n")[2],
            )
        )
        return shape

    def _scalar(self, words: str, depth: int) -> Shape:
        name = words.removesuffix("[]").removeprefix("Array<").removesuffix(">")
        if name in self._declared:
            rest = {other: at for other, at in self._declared.items() if other != name}
            inner = _Parser(self._text, rest, self._declared[name]).value(depth + 8)
            return inner if name == words else array_of(inner)
        return scalar(words)

"""Expand a parsed word as the shell would: quotes, variables, braces, `~` and globs."""

import re
from collections.abc import Callable, Mapping
from itertools import islice

from tree_sitter import Node

from specharness.actions.effects import MAX_ENTRIES, UNKNOWN

# While a word is expanded, its quoted special characters wait in a private range of Unicode.
_SPECIAL = "*?[{},~ \t\n"
_STAND_INS = "".join(chr(0xF8E0 + number) for number in range(len(_SPECIAL)))
_EMPTY = "\uf8ff"
_QUOTE = str.maketrans(_SPECIAL, _STAND_INS)
_UNQUOTE = str.maketrans(_STAND_INS, _SPECIAL, _EMPTY)
_UNQUOTE_FOR_GLOB = _UNQUOTE | {_QUOTE[ord(c)]: f"[{c}]" for c in "*?["}
QUOTED_SPACE = " ".translate(_QUOTE)


def text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace").translate(_UNQUOTE)


class Expander:
    """`run` analyses the commands inside a word, and returns what they would print."""

    def __init__(
        self, folder: str, variables: Mapping[str, str], run: Callable[[Node], str]
    ) -> None:
        self._folder = folder
        self._variables = variables
        self._run = run

    def words(self, *nodes: Node) -> list[str]:
        """The words that adjoining nodes become."""
        spelled = "".join(map(self._spelled, nodes))
        fields = (field for choice in _choices(spelled) for field in choice.split())
        return [word for field in fields for word in self._globbed(self._at_home(field))]

    def value(self, node: Node) -> str:
        """As in an assignment, where nothing is split or globbed."""
        return self._at_home(self._spelled(node)).translate(_UNQUOTE)

    def _spelled(self, node: Node) -> str:
        source = text(node)
        match node.type:
            case "word" | "number" | "brace_expression":
                return _unescaped(source, ".", lambda character: character.translate(_QUOTE))
            case "raw_string":
                return source[1:-1].translate(_QUOTE) + _EMPTY
            case "ansi_c_string":
                decoded = source[2:-1].replace("\\n", "\n").replace("\\t", "\t").replace("\\'", "'")
                return UNKNOWN if "\\" in decoded else decoded.translate(_QUOTE) + _EMPTY
            case "string":
                return self._interpolated(node)[1:-1].translate(_QUOTE) + _EMPTY
            case "heredoc_body":
                return self._interpolated(node).translate(_QUOTE)
            case "concatenation" | "command_name" | "translated_string":
                return "".join(map(self._spelled, node.children))
            case "simple_expansion" | "expansion" if plain := re.fullmatch(
                r"(\s*)\$\{?(\w+|@)\}?", source
            ):
                return plain[1] + self._variables.get(plain[2], UNKNOWN)
            case "command_substitution":
                return self._run(node).rstrip("\n")
        if not node.is_named:
            return source
        self._run(node)
        return UNKNOWN

    def _interpolated(self, node: Node) -> str:
        source, start = node.text or b"", node.start_byte
        parts, position = [], 0
        for child in (*node.named_children, None):
            if child and child.type in ("string_content", "heredoc_content"):
                continue
            literal = source[position : child.start_byte - start if child else None]
            parts.append(_unescaped(literal.decode(errors="replace"), r'[$`"\\\n]', str))
            if child:
                parts.append(self._spelled(child))
                position = child.end_byte - start
        return "".join(parts)

    def _at_home(self, field: str) -> str:
        if field == "~" or field.startswith("~/"):
            return self._variables.get("HOME", UNKNOWN).translate(_QUOTE) + field[1:]
        return field

    def _globbed(self, field: str) -> list[str]:
        if re.search(r"[*?\[]", field) and UNKNOWN not in field and "\0" not in field:
            from glob import iglob

            found = iglob(field.translate(_UNQUOTE_FOR_GLOB), root_dir=self._folder)
            if matches := sorted(islice(found, MAX_ENTRIES)):
                return matches
        return [field.translate(_UNQUOTE)]


def _unescaped(source: str, escapable: str, keep: Callable[[str], str]) -> str:
    if "\\" not in source:
        return source
    return re.sub(rf"(?s)\\({escapable})", lambda m: "" if m[1] == "\n" else keep(m[1]), source)


def _choices(spelled: str) -> list[str]:
    if not ("{" in spelled and ("," in spelled or ".." in spelled)):
        return [spelled]
    import bracex

    try:
        return bracex.expand(spelled, keep_escapes=True)
    except bracex.ExpansionLimitException:
        return [UNKNOWN]

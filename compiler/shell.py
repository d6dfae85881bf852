"""The programs and scripts that a validator's shell line names."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

_BUILTINS = frozenset(
    ": [ break cd continue echo exit false kill popd printf pushd pwd read return set shift "  # noqa: SIM905
    "test trap true ulimit umask wait".split()
)
_CHANGES_LOOKUP = frozenset({".", "source", "eval", "alias", "command", "type", "hash", "shopt"})
_WRAPPERS = frozenset({"env", "exec", "nice", "nohup", "time", "timeout", "xvfb-run"})
_INTERPRETER = re.compile(r"(python|pypy)[\d.]*|node|ruby|perl|php|Rscript|(ba|da|z)?sh|source|\.")
_EXPANSIONS = re.compile(r"[$`*?]")


class Named(NamedTuple):
    """`first` is the program that has to exist before the line runs, if that can be known."""

    programs: tuple[str, ...]
    scripts: tuple[str, ...]
    first: str


def named_in(line: str) -> Named:
    programs: list[str] = []
    scripts: list[str] = []
    first: str | None = None
    folder = ""
    for node in _nodes(
        Parser(Language(tree_sitter_bash.language())).parse(line.encode()).root_node
    ):
        if first is None and _unsettles_lookup(node):
            first = ""
        words = _words(node) if node.type == "command" else []
        if words[:1] == ["cd"] and len(words) > 1:
            folder = posixpath.normpath(posixpath.join(folder, words[-1]))
        while words and words[0] in _WRAPPERS:
            words = _wrapped(words[1:])
        if not words or words[0] in _BUILTINS:
            continue
        program = posixpath.join(folder, words[0]) if "/" in words[0] else words[0]
        known = bool(program) and program not in _CHANGES_LOOKUP
        programs += [program] if known else []
        first = (program if known else "") if first is None else first
        if _INTERPRETER.fullmatch(posixpath.basename(program)):
            scripts += [posixpath.join(folder, script) for script in _scripts(words[1:])]
    return Named(tuple(dict.fromkeys(programs)), tuple(dict.fromkeys(scripts)), first or "")


def _nodes(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.named_children)


def _unsettles_lookup(node: Node) -> bool:
    if node.type == "command":
        return b"PATH=" in (node.text or b"")
    assigns_path = node.type == "variable_assignment" and (node.text or b"").startswith(b"PATH")
    return assigns_path or node.type in ("function_definition", "if_statement", "ERROR")


def _words(command: Node) -> list[str]:
    """A word whose value only the shell knows is empty."""
    nodes = command.children_by_field_name("name") + command.children_by_field_name("argument")
    texts = [(node.text or b"").decode() for node in nodes]
    try:
        return ["" if _EXPANSIONS.search(text) else "".join(shlex.split(text)) for text in texts]
    except ValueError:
        return [""]


def _wrapped(arguments: list[str]) -> list[str]:
    for index, word in enumerate(arguments):
        follows_option = index and arguments[index - 1] in ("-u", "-s", "-k", "-C")
        if not (follows_option or re.match(r"-|\d|\w+=", word)):
            return arguments[index:]
    return []


def _scripts(arguments: list[str]) -> list[str]:
    """A module counts as the files in the current folder that would take its place."""
    for word, following in zip(arguments, [*arguments[1:], ""], strict=False):
        if word == "-m" and following:
            return [f"{following.replace('.', '/')}{end}.py" for end in ("", "/__main__")]
        if re.fullmatch(r"-[a-z]*c|-[ep]|--eval|--test", word) or not word:
            return []
        if not word.startswith(("-", "!")):
            return [word]
    return []

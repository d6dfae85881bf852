"""Follow a shell line through its syntax tree, and note each command and each redirection.

Every branch is taken to run, and every `cd` to succeed.
"""

import os
from collections.abc import Sequence

from tree_sitter import Node

from specharness.actions.commands import Invocation, invoke
from specharness.actions.effects import UNKNOWN, Effects, Place, TooLongError
from specharness.actions.grammar import parse
from specharness.actions.words import Expander, text

_MAX_ROUNDS = 200
_MAX_VALUE = 1 << 20
_PRIVATE = frozenset(
    {"subshell", "command_substitution", "process_substitution", "function_definition"}
)


def analyse(effects: Effects, line: str, folder: str, variables: dict[str, str]) -> None:
    try:
        Shell(Place(effects, folder), dict(variables)).run(line)
    except (RecursionError, TooLongError):
        effects.doubt("it is too long, or nested too deeply")


class Shell:
    """One shell process. Visiting a node returns what it would print, or `UNKNOWN`.

    `feeds` says that what it prints may become the arguments of another command.
    """

    def __init__(self, place: Place, variables: dict[str, str]) -> None:
        self.place = place
        self.variables = variables
        self.folders: list[Place] = []
        self.feeds = False

    def run(self, line: str) -> str:
        root = parse(line)
        if root.has_error:
            self.place.effects.doubt("it does not parse as a shell line")
        return self._visit(root)

    def child(self, place: Place | None = None) -> "Shell":
        return Shell(place or self.place, dict(self.variables))

    @property
    def _expander(self) -> Expander:
        variables = {**self.variables, "PWD": os.path.normpath(self.place.folder)}
        return Expander(self.place.folder, variables, self._substituted)

    def _substituted(self, node: Node) -> str:
        child = self.child()
        child.feeds = True
        return child._each(node)

    def _visit(self, node: Node, stdin: str = UNKNOWN, redirects: Sequence[Node] = ()) -> str:
        """The grammar hangs the last command's `redirects` on its whole list or pipeline."""
        self.place.effects.step()
        children = _parts(node)
        match node.type:
            case "redirected_statement" if body := node.child_by_field_name("body"):
                return self._visit(body, stdin, [*(c for c in children if c != body), *redirects])
            case "redirected_statement":
                return self._command([], stdin, [*children, *redirects])
            case "command":
                own = [child for child in children if child.type.endswith("_redirect")]
                parts = [child for child in children if child not in own]
                return self._command(parts, stdin, [*own, *redirects])
            case "list" | "negated_command" if children:
                printed = [self._visit(child, stdin) for child in children[:-1]]
                return "".join([*printed, self._visit(children[-1], stdin, redirects)])
            case "pipeline":
                return self._pipeline(children, stdin, redirects)
        if redirects:
            self._command([], stdin, redirects)
        match node.type:
            case "variable_assignment":
                self._assign(node)
                return ""
            case "for_statement":
                return self._loop(node)
            case "file_redirect":
                return self._command([], stdin, [node])
        return (self.child() if node.type in _PRIVATE else self)._each(node, stdin)

    def _each(self, node: Node, stdin: str = UNKNOWN) -> str:
        return "".join(self._visit(child, stdin) for child in node.named_children)

    def _pipeline(self, stages: Sequence[Node], stdin: str, redirects: Sequence[Node]) -> str:
        for stage, following in zip(stages, [*stages[1:], None], strict=True):
            child = self.child()
            child.feeds = text(following).startswith("xargs") if following else self.feeds
            stdin = child._visit(stage, stdin, () if following else redirects)
        return stdin

    def _assign(self, node: Node) -> None:
        name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        if name:
            known = self._expander.value(value) if value else ""
            appends = any(child.type == "+=" for child in node.children)
            before = self.variables.get(text(name), UNKNOWN) if appends else ""
            if len(before) + len(known) > _MAX_VALUE:
                raise TooLongError
            self.variables[text(name)] = before + known

    def _loop(self, node: Node) -> str:
        name, body = node.child_by_field_name("variable"), node.child_by_field_name("body")
        values = self._words(node.children_by_field_name("value")) or [UNKNOWN]
        if name and body:
            for value in values if len(values) <= _MAX_ROUNDS else [*values[:_MAX_ROUNDS], UNKNOWN]:
                self.variables[text(name)] = value
                self._visit(body)
        return UNKNOWN

    def _words(self, nodes: Sequence[Node]) -> list[str]:
        """The grammar splits a word at an escaped line break, and at times with no gap at all."""
        groups: list[list[Node]] = []
        for node in nodes:
            if groups and _adjoins(groups[-1][-1], node):
                groups[-1].append(node)
            else:
                groups.append([node])
        expander = self._expander
        return [word for group in groups for word in expander.words(*group)]

    def _command(self, parts: Sequence[Node], stdin: str, redirects: Sequence[Node]) -> str:
        assignments = [part for part in parts if part.type == "variable_assignment"]
        nodes = [part for part in parts if part not in assignments]
        targets: list[str] = []
        sequels: list[Node] = []
        pending, source = list(redirects), ""
        for redirect in pending:
            if redirect.type == "file_redirect":
                destinations = redirect.children_by_field_name("destination")
                read, written = self._redirected(redirect, destinations[:1])
                self.place.effects.named += [(self.place.folder, word) for word in read]
                source, stdin = (self.place.path(read[0]), UNKNOWN) if read else (source, stdin)
                targets += written
                nodes += destinations[1:]
            elif redirect.type == "herestring_redirect":
                stdin = self._expander.value(redirect.named_children[-1])
            else:
                stdin = self._here_document(redirect)
                pending += redirect.children_by_field_name("redirect")
                nodes += redirect.children_by_field_name("argument")
                sequels += [child for child in redirect.children if child.type == "pipeline"]
                sequels += redirect.children_by_field_name("right")
        words, place, environment = self._words(nodes), self.place, self.child()
        for assignment in assignments:
            environment._assign(assignment)
        printed = (
            invoke(Invocation(words, place, stdin, environment, source), self) if words else ""
        )
        for target in targets:
            place.write(target)
        for sequel in sequels:
            printed = self._visit(sequel, printed)
        return printed

    def _redirected(
        self, redirect: Node, destination: Sequence[Node]
    ) -> tuple[list[str], list[str]]:
        """The files that it opens for reading, and those for writing."""
        operator = "".join(text(c) for c in redirect.children if not c.is_named or c.is_error)
        if any(node.type == "process_substitution" for node in destination):
            self.child()._each(destination[0])
            return [], []
        words = self._words(destination)
        if ">" not in operator:
            return words, []
        duplicates = operator.endswith("&")
        return [], [word for word in words if not (duplicates and word.rstrip("-").isdigit())]

    def _here_document(self, redirect: Node) -> str:
        bodies = (child for child in redirect.children if child.type == "heredoc_body")
        starts = (text(child) for child in redirect.children if child.type == "heredoc_start")
        if (body := next(bodies, None)) is None:
            return ""
        return self._expander.value(body) if next(starts, "").isidentifier() else text(body)


def _parts(node: Node) -> list[Node]:
    """A long list nests to the left, more deeply than it could be followed by recursion."""
    parts, tail = node.named_children, list[Node]()
    while node.type == "list" and parts and parts[0].type == "list":
        tail += reversed(parts[1:])
        parts = parts[0].named_children
    return [part for part in (*parts, *reversed(tail)) if part.type != "comment"]


def _adjoins(left: Node, right: Node) -> bool:
    gap = right.start_byte - left.end_byte
    if gap != 2 or (parent := right.parent) is None or left.end_byte < parent.start_byte:
        return gap == 0
    return (parent.text or b"").startswith(b"\\\n", left.end_byte - parent.start_byte)

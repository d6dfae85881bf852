"""`forbid`: a guard on a shell command or on a tool. It blocks what it sees, and proves nothing."""

import re
import shlex
from typing import ClassVar

from specharness.compiler.check import Check
from specharness.ledger.actions import Guard
from specharness.ledger.plan import Disposition
from specharness.ledger.rules.guards import text_of

Patterns = dict[str, str | bool | int]


class Forbid(Check, frozen=True):
    name: ClassVar[str] = "forbid"
    disposition: ClassVar[Disposition] = "guard"

    command: str = ""
    until: tuple[str, ...] = ()
    tool: str = ""
    arguments: Patterns | None = None
    unless: Patterns | None = None

    def __post_init__(self) -> None:
        if bool(self.command.strip()) == bool(self.tool.strip()):
            raise ValueError("a `forbid` block needs either `command` or `tool`")
        if (self.arguments or self.unless) and not self.tool:
            raise ValueError("`arguments` and `unless` go with `tool`; put options into `command`")
        try:
            words = shlex.split(self.command)
        except ValueError as error:
            raise ValueError(f"`command` cannot be split into words: {error}") from error
        bare = re.sub(r"""'[^']*'|"[^"]*"|\\.""", "", self.command.strip())
        if odd := re.search(r"[|&;<>()`$*\n“”‘’–—]|[^\S \t]|^\w+=|^-", bare):
            raise ValueError(
                f"`command` is one program and its leading arguments, so {odd[0]!r} would never "
                "match; later arguments are matched without being listed"
            )
        if words[:1] == [""]:
            raise ValueError("`command` names no program")

    def guard(self) -> Guard:
        return Guard(
            command=tuple(shlex.split(self.command)),
            tool=self.tool.strip(),
            until=tuple(dict.fromkeys(self.until)),
            arguments={name: text_of(value) for name, value in (self.arguments or {}).items()},
            unless={name: text_of(value) for name, value in (self.unless or {}).items()},
        )

"""Actions that an agent proposes, and the terms on which they are matched to obligations."""

from typing import Any, Literal

from specharness.ledger.values import Value

Trust = Literal["cooperative", "sandboxed"]
Decision = Literal["allow", "block", "unclear"]


class Write(Value, frozen=True):
    """Something that an action would change, and the resources that it belongs to."""

    target: str
    resources: tuple[str, ...] = ()


class Action(Value, frozen=True):
    """A tool call in canonical form. `unclear` says why a part of it could not be analysed."""

    tool: str
    summary: str = ""
    writes: tuple[Write, ...] = ()
    commands: tuple[tuple[str, ...], ...] = ()
    arguments: dict[str, Any] = {}
    unclear: str = ""


class Guard(Value, frozen=True):
    """The actions that an obligation blocks: always, or `until` other obligations are satisfied."""

    resources: tuple[str, ...] = ()
    command: tuple[str, ...] = ()
    tool: str = ""
    until: tuple[str, ...] = ()


class Policy(Value, frozen=True):
    """The operator's choices for a run, frozen at its start."""

    trust: Trust = "cooperative"
    strict: bool = False

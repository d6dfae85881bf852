"""Actions that an agent proposes, and the terms on which they are matched to obligations."""

from typing import Any, Literal

from specharness.ledger.values import Value

Trust = Literal["cooperative", "sandboxed"]
Decision = Literal["allow", "block", "unclear"]


class Write(Value, frozen=True):
    """Something that an action would change, and the resources that it belongs to.

    `after` is the number of the action's commands that have begun by then.
    """

    target: str
    resources: tuple[str, ...] = ()
    after: int = 0


class Action(Value, frozen=True):
    """A tool call in canonical form.

    `arguments` holds those of the tool's arguments that a guard names. `unclear` says why a part
    of the call could not be analysed, and `off_limits` what it reaches that no agent may.
    """

    tool: str
    summary: str = ""
    writes: tuple[Write, ...] = ()
    commands: tuple[tuple[str, ...], ...] = ()
    arguments: dict[str, Any] = {}
    unclear: str = ""
    off_limits: str = ""


class Guard(Value, frozen=True):
    """The actions that an obligation blocks: always, or `until` other obligations are satisfied.

    A `tool` is blocked when all of `arguments` match, but not when all of `unless` do.
    """

    resources: tuple[str, ...] = ()
    command: tuple[str, ...] = ()
    tool: str = ""
    until: tuple[str, ...] = ()
    arguments: dict[str, str] = {}
    unless: dict[str, str] = {}


class Policy(Value, frozen=True):
    """The operator's choices for a run, frozen at its start.

    `trust` is the best level that the run can reach. `strict` blocks what cannot be analysed.
    `writable` lists the absolute paths that the sandbox may write to, beside the workspace.
    """

    trust: Trust = "cooperative"
    strict: bool = False
    sandbox: Literal["auto", "required", "off"] = "auto"
    writable: tuple[str, ...] = ()

"""What a kind of check is: its parameters, its evaluation and its qualification cases."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol

import msgspec

from specharness.compiler.process import Execution
from specharness.ledger.actions import Guard
from specharness.ledger.plan import Disposition, Outcome
from specharness.ledger.values import Value, digest


class Verdict(msgspec.Struct, frozen=True):
    """`message` is the condition that is not met, and `repair` what to do about it."""

    outcome: Outcome
    message: str = ""
    repair: str = ""
    output: str = ""


PASSED = Verdict("passed")


class Site(Protocol):
    """Where a check is evaluated: the workspace, or the scratch folder of a qualification case."""

    def locate(self, path: str) -> Path:
        """Where a path, as the spec writes it, really is."""

    def members(self, pattern: str) -> Mapping[str, str]:
        """The name and version of all that a path or glob matches."""

    def baseline(self, pattern: str) -> Mapping[str, str]:
        """The same, as it was at the start of the run."""

    def existed(self, pattern: str) -> bool:
        """Whether anything matched when the run first watched it, or else does now."""

    def resolves(self, program: str) -> bool:
        """Whether the program exists, or may yet be built in the workspace."""

    def execute(self, line: str) -> Execution: ...


class Case(NamedTuple):
    """A situation whose right outcome is known.

    `files` are written to a scratch folder, by their paths in the spec. `members` and `baseline`
    say what each pattern matches. `check` is evaluated in place of the one being qualified.
    """

    name: str
    expected: Outcome
    files: Mapping[str, bytes] = {}
    members: Mapping[str, Mapping[str, str]] = {}
    baseline: Mapping[str, Mapping[str, str]] = {}
    check: "Check | None" = None


class Check(Value, frozen=True):
    """A validator. Its fields are the keys of its block.

    Raise `version` when a change could give another verdict on the same files.
    """

    name: ClassVar[str]
    version: ClassVar[int] = 1
    disposition: ClassVar[Disposition] = "hard"
    reads_workspace: ClassVar[bool] = False
    """Whether it depends on the whole workspace when its block gives no `inputs`."""

    @property
    def params(self) -> dict[str, Any]:
        """As they are stored: JSON values, without those that equal their default."""
        plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self))
        for field in msgspec.structs.fields(self):
            if getattr(self, field.name) == field.default:
                plain.pop(field.encode_name, None)
        return plain

    @property
    def validator(self) -> str:
        return f"{self.name}@{self.version}:{digest(self.params)[:32]}"

    def named_paths(self) -> tuple[str, ...]:
        """The paths and globs that it reads. They are watched whatever its `inputs`."""
        return ()

    def written_paths(self) -> tuple[str, ...]:
        """The paths and globs that it writes. They are among its `outputs`."""
        return ()

    def runners(self) -> tuple[str, ...]:
        """The resources that carry it out or configure it."""
        return ()

    def guard(self) -> Guard | None:
        return None

    def among(self, peers: Mapping[str, "Check"]) -> "Check":
        """What it becomes beside the spec's other written checks, which are given by id."""
        return self

    def literals(self) -> Iterable[str | float] | None:
        """What a spec must say, beside its paths, for this check to be inferred from it.

        None stands for every string and number among its parameters.
        """
        return None

    def objection(self, site: Site) -> str:
        """Why it cannot start in this workspace, or nothing."""
        return ""

    def evaluate(self, site: Site) -> Verdict:
        """Every kind whose disposition is `hard` has this."""
        raise NotImplementedError

    def cases(self) -> Iterable[Case]:
        """At least one that must pass and one that must fail, or it cannot be hard."""
        return ()


def evaluated(check: Check, site: Site) -> Verdict:
    """A crash is an error, which establishes nothing."""
    try:
        return check.evaluate(site)
    except Exception as error:
        message = f"the validator crashed: {type(error).__name__}: {error}"
        return Verdict("error", message, "Remove the cause, then check again.")

"""A compiled spec: source units, and the obligations that they yield."""

from pathlib import PurePosixPath
from typing import Any, Literal

from msgspec.structs import replace

from specharness.ledger.actions import Guard
from specharness.ledger.values import Value, digest

Disposition = Literal["hard", "guard", "advisory", "abstain", "residual"]
Outcome = Literal["passed", "failed", "error"]


class Source(Value, frozen=True):
    """Lines of a spec, as written. Lines count from 1 and include both ends."""

    file: str
    line: int
    end_line: int
    text: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Unit(Value, frozen=True):
    """A piece of a spec and what became of it. `label` is the spec's own id for it, if any."""

    source: Source
    disposition: Disposition
    reason: str = ""
    label: str = ""


class Provider(Value, frozen=True):
    """Who may give evidence. With no key of its own, the keys of the run vouch for it."""

    name: str
    key: str = ""


LOCAL = Provider("specharness")


class Obligation(Value, frozen=True):
    """One requirement that a validator can decide, or that a guard can block.

    `inputs`, `outputs` and `runners` name resources, and evidence is bound to all three. Outputs
    are written by the validator; runners configure it, and a completion lists changes to them.
    """

    id: str
    disposition: Disposition
    check: str
    source: Source
    validator: str = ""
    params: dict[str, Any] = {}
    inputs: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    runners: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    providers: tuple[Provider, ...] = ()
    guard: Guard | None = None
    timeout: float | None = None
    reason: str = ""

    @property
    def resources(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.inputs + self.outputs + self.runners))


class Spec(Value, frozen=True):
    """A spec file. Its digest disregards line endings, a byte order mark and ticked boxes."""

    file: str
    digest: str


class Plan(Value, frozen=True):
    """Everything that `start` freezes. `compiler` records how drafts were obtained."""

    obligations: tuple[Obligation, ...]
    units: tuple[Unit, ...] = ()
    specs: tuple[Spec, ...] = ()
    compiler: dict[str, Any] = {}

    @property
    def digest(self) -> str:
        """The same in any folder: it covers the names of the spec files, not their places."""
        files = {spec.file: PurePosixPath(spec.file).name for spec in self.specs}

        def moved(source: Source) -> Source:
            return replace(source, file=files.get(source.file, source.file))

        return digest(
            replace(
                self,
                obligations=tuple(replace(o, source=moved(o.source)) for o in self.obligations),
                units=tuple(replace(u, source=moved(u.source)) for u in self.units),
                specs=tuple(replace(spec, file=files[spec.file]) for spec in self.specs),
            )
        )


class Trial(Value, frozen=True):
    """How a validator answered one qualification case."""

    case: str
    expected: Outcome
    got: Outcome


class Qualification(Value, frozen=True):
    """A validator's answers to cases whose right answer is known."""

    validator: str
    trials: tuple[Trial, ...]

    @property
    def shortfall(self) -> str:
        """Why the validator may not block, or nothing if it may."""
        for trial in self.trials:
            if trial.got != trial.expected:
                return f"the case '{trial.case}' gave {trial.got}, expected {trial.expected}"
        if not {"passed", "failed"} <= {trial.expected for trial in self.trials}:
            return "it needs both a satisfying and a violating case"
        return ""

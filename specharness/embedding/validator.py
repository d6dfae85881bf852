"""A program's own kinds of check, which qualify by the same standard as the built-in ones."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, get_args

from msgspec import Struct
from msgspec.structs import astuple

from specharness.compiler.check import Verdict
from specharness.embedding.resources import snapshot
from specharness.ledger.plan import Outcome, Trial
from specharness.ledger.values import Value, digest


class Case(Struct, frozen=True):
    """Values of a validator's inputs, and the outcome that is right for them."""

    name: str
    expected: Outcome
    values: Mapping[str, Any]


class Validator(Value, frozen=True):
    """Subclass this for a kind of check. Annotated fields are its parameters, stored in the plan.

    Raise `version` when a change could give another verdict on the same values.
    """

    name: ClassVar[str]
    version: ClassVar[int] = 1

    def evaluate(self, values: Mapping[str, Any]) -> Verdict:
        """Judge the values of the requirement's inputs, and nothing else."""
        raise NotImplementedError

    def cases(self) -> Iterable[Case]:
        """At least one that must pass and one that must fail."""
        raise NotImplementedError


def parameters(validator: Validator) -> dict[str, Any]:
    """As they are stored: JSON values, without those that equal their default."""
    params: dict[str, Any] = snapshot(f"the check '{validator.name}'", validator).value
    fields = zip(validator.__struct_fields__, validator.__struct_encode_fields__, strict=True)
    for (name, stored), default in zip(
        [*fields][::-1], validator.__struct_defaults__[::-1], strict=False
    ):
        if getattr(validator, name) == default:
            params.pop(stored, None)
    return params


def identity(validator: Validator) -> str:
    return f"{validator.name}@{validator.version}:{digest(parameters(validator))[:32]}"


def evaluated(validator: Validator, values: Mapping[str, Any]) -> Verdict:
    """A crash, or anything but a verdict, is an error, which establishes nothing."""
    try:
        verdict = validator.evaluate(values)
        if not (isinstance(verdict, Verdict) and verdict.outcome in get_args(Outcome)):
            raise TypeError(f"it returned {verdict!r:.80}, expected a Verdict")
    except Exception as error:
        problem = f"the validator crashed: {type(error).__name__}: {error}"
        verdict = Verdict("error", problem, "Remove the cause, then check again.")
    outcome, *texts = astuple(verdict)
    return Verdict(outcome, *(str(t).encode(errors="backslashreplace").decode() for t in texts))


def trials(validator: Validator, cases: Iterable[Case]) -> Iterable[Trial]:
    """Each case is tried twice, so that a validator that wavers does not qualify."""
    for name, expected, values in map(astuple, cases):
        given = snapshot(f"the case '{name}'", dict(values))
        outcomes = [evaluated(validator, given.value).outcome for _ in range(2)]
        yield Trial(name, expected, next((got for got in outcomes if got != expected), expected))

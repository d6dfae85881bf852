"""The kinds of check that every embedded ledger knows."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from msgspec.structs import asdict

from specharness.compiler.check import Verdict
from specharness.compiler.decisions import PROBE, PROBE_CASES, Terms
from specharness.embedding.validator import Case, Validator


class Rule(Terms, Validator, frozen=True, kw_only=True):
    """A rule in CEL. Each variable is a resource: `decision` is the agent's, and the rest facts."""

    name: ClassVar[str] = "rule"

    def evaluate(self, values: Mapping[str, Any]) -> Verdict:
        return self.verdict(values)

    def cases(self) -> Iterable[Case]:
        return (Case(*example) for example in self.examples())


class Report(Validator, frozen=True):
    """What a provider says is the verdict, if it is a plain yes or no."""

    name: ClassVar[str] = "report"

    def evaluate(self, values: Mapping[str, Any]) -> Verdict:
        if not isinstance(passed := values.get("passed"), bool):
            return Verdict("error", f"`passed` must be True or False, not {passed!r:.80}")
        return Verdict("passed" if passed else "failed")

    def cases(self) -> Iterable[Case]:
        yield Case("yes", "passed", {"passed": True})
        yield Case("no", "failed", {"passed": False})
        yield Case("malformed", "error", {"passed": "no"})
        yield Case("missing", "error", {})


def probe() -> tuple[Rule, list[Case]]:
    return Rule(**asdict(PROBE)), [Case(*case) for case in PROBE_CASES]

"""Evidence about a program's values, bound to the very versions that were judged."""

import time
from collections.abc import Iterator, Mapping

from msgspec.structs import astuple

from specharness.compiler.check import Verdict
from specharness.embedding.requirement import Kinds, restored
from specharness.embedding.resources import UNREPORTED, Snapshot
from specharness.embedding.rule import Rule
from specharness.embedding.validator import evaluated, identity
from specharness.ledger.commands import Command, Submit
from specharness.ledger.errors import InputError
from specharness.ledger.events import Error, Evidence
from specharness.ledger.plan import LOCAL, Obligation
from specharness.ledger.rules.freshness import current_digest, current_needs, dependency_digest
from specharness.ledger.rules.planning import in_order, suggestion
from specharness.ledger.values import listed
from specharness.ledger.view import View


class Checking:
    """One `check`. If it is decided again after a conflict, no validator is run twice."""

    def __init__(self, kinds: Kinds, values: Mapping[str, Snapshot]) -> None:
        self._kinds = kinds
        self._values = values
        self._verdicts: dict[str, tuple[Verdict, float]] = {}

    def __call__(self, view: View) -> Iterator[Command]:
        for obligation in in_order(view.obligations()):
            id, needs = obligation.id, current_needs(view, obligation)
            due = LOCAL in obligation.providers and not view.standing(id).fresh
            if not due or len(needs) < len(obligation.needs):
                continue
            dependencies = current_digest(view, obligation)
            if dependencies not in self._verdicts:
                began = time.monotonic()
                verdict = self._verdict(view, obligation)
                self._verdicts[dependencies] = verdict, round(time.monotonic() - began, 3)
            verdict, seconds = self._verdicts[dependencies]
            outcome, message, repair, output = astuple(verdict)
            if outcome != "error":
                terms = (LOCAL.name, obligation.validator, dependencies, needs)
                yield Submit(Evidence(id, outcome, *terms, message, repair, output, seconds))
            elif not view.standing(id).reason.endswith(f": {message}"):
                yield Error(id, message, repair, output, seconds)

    def _verdict(self, view: View, obligation: Obligation) -> Verdict:
        try:
            validator = restored(obligation.check, obligation.params, self._kinds)
        except InputError as error:
            return Verdict("error", str(error), "Check it in a program that has the validator.")
        if identity(validator) != obligation.validator:
            problem = "its validator has changed since the plan was frozen"
            return Verdict("error", problem, "Amend the plan, which qualifies today's validator.")
        versions = {n: r.version for n in obligation.inputs if (r := view.resource(n))}
        reported = [name for name, version in versions.items() if version != UNREPORTED]
        held = {n: s for n in reported if (s := self._values.get(n)) and s.version == versions[n]}
        if elsewhere := [name for name in reported if name not in held]:
            problem = f"the current value of {listed(elsewhere)} was reported elsewhere"
            return Verdict("error", problem, "Observe it here too, and check again.")
        # A rule can tell that it does not apply from a part of its inputs.
        missing = [name for name in obligation.inputs if name not in held]
        if missing and not isinstance(validator, Rule):
            return Verdict("error", f"{listed(missing)} was never reported", "Observe it.")
        return evaluated(validator, {name: snapshot.value for name, snapshot in held.items()})


def submitted(
    view: View, id: str, provider: str, verdict: Verdict, saw: Mapping[str, Snapshot]
) -> Submit:
    """A provider's verdict, for the ledger's rules to admit or reject."""
    if (obligation := view.obligation(id)) is None:
        hint = suggestion(id, [obligation.id for obligation in view.obligations()])
        raise InputError(f"the plan has no obligation '{id}'{hint}")
    if unseen := [name for name in obligation.inputs if name not in saw]:
        raise InputError(f"`saw` must give the value of {listed(unseen)}, on which '{id}' depends")
    assert verdict.outcome != "error"
    versions = {name: saw[name].version for name in obligation.inputs}
    evidence = Evidence(
        obligation=id,
        result=verdict.outcome,
        provider=provider,
        validator=obligation.validator,
        dependencies=dependency_digest(obligation.validator, versions),
        needs=current_needs(view, obligation),
        message=verdict.message,
    )
    return Submit(evidence)

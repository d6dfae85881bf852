"""Changes to a run that are committed together, or not at all."""

from collections import ChainMap
from collections.abc import Mapping
from typing import Any

from specharness.compiler.check import Verdict
from specharness.embedding.evidence import Checking, submitted
from specharness.embedding.requirement import Kinds
from specharness.embedding.resources import Snapshot, label, snapshot, typed
from specharness.embedding.rule import Report
from specharness.ledger.actions import Action
from specharness.ledger.commands import Command, Finalize, Observe, Propose
from specharness.ledger.errors import InputError
from specharness.ledger.events import Record
from specharness.ledger.journal import Step
from specharness.ledger.plan import LOCAL
from specharness.ledger.rules.planning import suggestion
from specharness.ledger.view import View


class Batch:
    """Get one from `EmbeddedRun.batch`. Each step is decided in the state that the last left.

    Once it is committed, `records` holds its events.
    """

    def __init__(self, kinds: Kinds, values: dict[str, Snapshot]) -> None:
        self.records: tuple[Record, ...] = ()
        self._kinds = kinds
        self._earlier = values
        self._observed: dict[str, Snapshot] = {}
        self._steps: list[Step] = []
        self._signs = False
        self._over = False

    def observe(self, values: Mapping[str, Any]) -> None:
        """As `EmbeddedRun.observe`."""
        snapshots = _snapshots(values)

        def step(view: View) -> list[Command]:
            for name in snapshots:
                if not view.readers(name):  # Misspelt, its change would leave old evidence fresh.
                    hint = suggestion(name, {n for o in view.obligations() for n in o.inputs})
                    raise InputError(f"no requirement depends on '{name}'{hint}")
            return [Observe({name: taken.version for name, taken in snapshots.items()})]

        self._add(step)
        self._observed.update(snapshots)

    def propose(self, tool: str, arguments: Mapping[str, Any] | None = None) -> None:
        """As `EmbeddedRun.propose`."""
        action = Action(label("a tool's name", tool), tool, arguments=dict(arguments or {}))
        self._add(Propose(typed("the action", action, Action)))

    def check(self) -> None:
        """As `EmbeddedRun.check`."""
        values = ChainMap(dict(self._observed), self._earlier)
        self._add(Checking(self._kinds, values))

    def submit(
        self, id: str, provider: str, *, passed: bool, saw: Mapping[str, Any], message: str = ""
    ) -> None:
        """As `EmbeddedRun.submit`."""
        verdict = Report().evaluate({"passed": passed})
        if verdict.outcome == "error":
            raise InputError(verdict.message)
        if label("a provider's name", provider) == LOCAL.name:
            raise InputError(f"only `check` gives evidence as '{provider}'")
        verdict = Verdict(verdict.outcome, typed("`message`", message, str))
        terms = (label("a requirement's id", id), provider, verdict, _snapshots(saw))
        self._add(lambda view: [submitted(view, *terms)])

    def finalize(self) -> None:
        """As `EmbeddedRun.finalize`. It ends the batch."""
        self._add(Finalize())
        self._signs = self._over = True

    def _add(self, step: Step) -> None:
        if self._over:
            raise InputError("this batch has ended; open another")
        self._steps.append(step)


def _snapshots(values: Mapping[str, Any]) -> dict[str, Snapshot]:
    return {label("a resource's name", name): snapshot(name, values[name]) for name in values}

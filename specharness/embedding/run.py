"""One run whose resources a program reports."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from threading import RLock
from typing import TYPE_CHECKING, Any

from specharness.embedding.agent import Agent
from specharness.embedding.batch import Batch
from specharness.embedding.requirement import Kinds, Requirement, planned
from specharness.embedding.resources import UNREPORTED, Snapshot, label, typed
from specharness.ledger.commands import Command, Observe, Propose, Reconcile
from specharness.ledger.errors import InputError, RunError
from specharness.ledger.events import Amendment, Authorization, Close, Record
from specharness.ledger.journal import Journal, Step
from specharness.ledger.memory_view import MemoryView
from specharness.ledger.replay import replay
from specharness.ledger.view import View
from specharness.status import Status, status_of

if TYPE_CHECKING:
    from specharness.proof.receipt import Receipt


class EmbeddedRun:
    """Get one from a `Ledger`. Threads may share it, and take turns.

    It remembers the last value that it was given of each resource, for `check`.
    """

    def __init__(self, journal: Journal, kinds: Kinds) -> None:
        self.id = journal.view.run
        self._journal = journal
        self._actor = journal.actor
        self._kinds = kinds
        self._values: dict[str, Snapshot] = {}
        self._turn = RLock()

    def observe(self, values: Mapping[str, Any]) -> None:
        """Report resources by name: the value of each, or anything that changes whenever it does.

        Only a digest is recorded. Evidence that depends on a changed resource goes stale.
        """
        with self.batch() as batch:
            batch.observe(values)

    def resources(self) -> list[str]:
        """The names that `observe` takes: those on which some requirement depends."""
        with self._turn:
            self._journal.sync()
            return sorted({name for o in self._journal.view.obligations() for name in o.inputs})

    def propose(self, tool: str, arguments: Mapping[str, Any] | None = None) -> Authorization:
        """Ask whether an action may run. The answer is recorded before it is returned."""
        return self.agent(self._actor).propose(tool, arguments)

    def check(self) -> Status:
        """Evaluate each check that has no fresh evidence, prerequisites first."""
        with self._turn:
            with self.batch() as batch:
                batch.check()
            return self._outcome()

    def submit(
        self, id: str, provider: str, *, passed: bool, saw: Mapping[str, Any], message: str = ""
    ) -> str:
        """Offer a provider's verdict on the values that it `saw`.

        Returns nothing if it is committed, and otherwise the recorded reason for its rejection.
        """
        with self.batch() as batch:
            batch.submit(id, provider, passed=passed, saw=saw, message=message)
        return getattr(batch.records[0].event, "reason", "")

    def finalize(self) -> Status:
        """Verify the run from its first event, and sign if all hard obligations are satisfied."""
        return self.agent(self._actor).finalize()

    def batch(self, request: str = "") -> AbstractContextManager[Batch]:
        """Commit the steps of a `with` block as one transaction, when it ends without an error.

        If `request` was committed in this run before, nothing is, and `records` are those of then.
        """
        return self._batch(self._actor, request and label("`request`", request))

    def agent(self, name: str) -> Agent:
        """What to hand to agent code. Its proposals are recorded under this name."""
        return Agent(self, label("an agent's name", name))

    def status(self, at: int | None = None) -> Status:
        """Where the run stands now, or stood after the event numbered `at`."""
        if at is None:
            with self._turn:
                self._journal.sync()
                return self._outcome()
        view = MemoryView(self.id)
        records = replay(view, self._journal.store.read(self.id))
        found = [status_of(view) for record in records if record.seq == at]
        if not found:
            raise InputError(f"run {self.id} has events 1 to {view.seq}, not {at!r}")
        return found[0]

    def log(self) -> Iterator[Record]:
        """The run's events in order, each verified before it is yielded."""
        return replay(MemoryView(self.id), self._journal.store.read(self.id))

    def receipt(self) -> "Receipt":
        """The last completion, for `verify` to check where there is no ledger."""
        from specharness.forensics.history import read_history
        from specharness.proof.receipt import export

        return export(read_history(self._journal.store, self.id), self._journal.key())

    def amend(self, requirements: Iterable[Requirement], *, reason: str) -> Status:
        """Replace the plan. Evidence stays fresh where its obligation's terms are the same."""
        amendment = Amendment(*planned(requirements, self._kinds), typed("`reason`", reason, str))

        def step(view: View) -> list[Command]:
            names = (name for o in amendment.plan.obligations for name in o.inputs)
            unwatched = {name: UNREPORTED for name in names if not view.readers(name)}
            return [amendment, Observe(unwatched), Reconcile()]

        with self._turn:
            with self.batch() as batch:
                batch._add(step)
            return self._outcome()

    def close(self) -> None:
        """End the run. Nothing can be added to it afterwards."""
        with self.batch() as batch:
            batch._add(lambda view: [] if view.summary.closed else [Close()])

    @contextmanager
    def _batch(self, actor: str, request: str = "") -> Iterator[Batch]:
        batch, journal = Batch(self._kinds, self._values), self._journal
        try:
            yield batch
        finally:
            batch._over = True

        def steps(view: View) -> list[Step]:
            if view.summary.workspace:  # Signing it from here would not read its files again.
                raise RunError(f"run {self.id} watches a workspace; change it through `Harness`")
            return batch._steps

        with self._turn:
            if batch._signs:
                journal.view.reset()
            journal.actor = actor
            batch.records = tuple(journal.transact(steps, request=request))
            answered = [r.event.action for r in batch.records if isinstance(r.event, Authorization)]
            if answered != [step.action for step in batch._steps if isinstance(step, Propose)]:
                batch.records = ()  # Or the answer to one action could pass for that to another.
                raise InputError(f"the request '{request}' was used before, for other actions")
            for name, taken in batch._observed.items():
                if (now := journal.view.resource(name)) and now.version == taken.version:
                    self._values[name] = taken

    def _outcome(self) -> Status:
        return status_of(self._journal.view)

"""One run on a workspace: observe it, check it, sign it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from typing import TYPE_CHECKING

import msgspec

from specharness.connection import Connection
from specharness.ledger.commands import Command, Finalize, Observe, Reconcile
from specharness.ledger.errors import DamageError, RunError
from specharness.ledger.events import Close, Probe, Record
from specharness.ledger.journal import Journal
from specharness.ledger.memory_view import MemoryView
from specharness.ledger.rules.planning import suggestion
from specharness.ledger.view import View
from specharness.status import Status, status_of
from specharness.watch import Watch
from specharness.workspace.observer import Observer

if TYPE_CHECKING:
    from specharness.compiler.pipeline import Compiler
    from specharness.forensics.difference import Difference
    from specharness.forensics.history import History
    from specharness.forensics.why import Explanation
    from specharness.planning import StrPath
    from specharness.proof.attestation import Answer, Request, Submission
    from specharness.proof.files import Document
    from specharness.proof.receipt import Receipt
    from specharness.report.page import Report
    from specharness.validation import Progress


class Run:
    """Get one from a `Harness`. A refusal is no exception: it is a status that is not ready."""

    def __init__(self, connection: Connection, id: str) -> None:
        self._connection = connection
        self._watch = Watch(connection)
        self.id = id

    def status(self, at: int | None = None) -> Status:
        """Observe the workspace and record what went stale. Runs no validator.

        A closed run, or another machine's, is shown as the ledger last saw it. With `at`, any
        run is shown as of that event, and nothing is observed.
        """
        if at is not None:
            return status_of(self._history().view(at))
        if not self._connection.home.exists:
            return status_of(self._connection.replayed(self.id, "read").view)
        return self._connection.projected(self.id, self._watch.status, "read")

    def check(self, *ids: str, progress: Progress | None = None) -> Status:
        """Validate these obligations, or all, unless they are satisfied; prerequisites first."""
        from specharness.validation import Validation

        journal = self._connection.replayed(self.id)
        Validation(self._connection, journal, self._watch.observer(journal.view), progress).run(ids)
        return self._projected(journal)

    def finalize(self) -> Status:
        """Read every dependency again, and sign if all hard obligations are satisfied."""

        def observe(view: View) -> list[Command]:
            return [
                Observe(self._watch.observer(view).scan().readings(), thorough=True),
                Finalize(),
            ]

        journal = self._connection.replayed(self.id)
        if journal.view.summary.sandboxes:
            from specharness.sandbox.custody import settle

            settle(self._connection, journal)
        journal.transact(observe)
        return self._projected(journal)

    def amend(self, *specs: StrPath, reason: str, compiler: Compiler | None = None) -> Status:
        """Replace the plan. Evidence stays fresh where its obligation's terms are the same."""
        from specharness.compiler.pipeline import Compiler
        from specharness.planning import amendment

        journal = self._connection.replayed(self.id)
        workspace = self._watch.workspace(journal.view)
        terms = (specs, reason, compiler or Compiler(), self._connection)
        amended = amendment(journal.view, workspace, *terms)
        observer = Observer(workspace, amended.plan.obligations, self._connection.home.secret)
        journal.commit(amended, Observe(observer.scan().readings(), thorough=True), Reconcile())
        return self._projected(journal)

    def qualify(self, *ids: str, progress: Progress | None = None) -> list[Probe]:
        """Probe these validators, or all, on copies of the workspace, and record what is found."""
        from specharness.probing import Prober

        journal = self._connection.replayed(self.id)
        prober = Prober(self._connection, self._watch.workspace(journal.view), journal.view)
        probes = []
        for obligation in prober.chosen(ids):
            if progress:
                progress(obligation)
            probes.append(probe := prober.probe(obligation))
            journal.commit(probe)
        return probes

    def close(self) -> None:
        """End the run. A damaged one can be closed too, and stays damaged."""
        connection = self._connection
        view = MemoryView(self.id)
        journal = Journal(connection.store("write"), view, connection.actor, connection.home.key)
        try:
            journal.commit(Close())
        except DamageError:
            journal.abandon()

    def log(
        self,
        *,
        types: Collection[str] = (),
        obligations: Collection[str] = (),
        paths: Collection[str] = (),
        actors: Collection[str] = (),
        follow: bool = False,
    ) -> Iterator[Record]:
        """The run's events in order, each verified before it is yielded.

        An event must match one value of each filter. With `follow`, wait for more until it closes.
        """
        from specharness.forensics.log import Filter, log

        wanted = Filter(types, obligations, paths, actors)
        return log(self._connection.store("read"), self.id, wanted, follow)

    def why(self, id: str, at: int | None = None) -> Explanation:
        """How the obligation came to be in its state: now, as `status` sees it, or at an event."""
        from specharness.forensics.why import why

        return why(self._history(observed=at is None), id, at)

    def difference(self, since: int, at: int | None = None) -> Difference:
        """The obligations and files that differ between two events, or since one."""
        from specharness.forensics.difference import difference

        history = self._history(observed=at is None)
        return difference(history.view(since), history.view(at))

    def report(self) -> Report:
        """The run as one HTML page. A damaged run is shown as far as it verifies."""
        from specharness.report.page import report

        return report(self._history(observed=True))

    def receipt(self) -> Receipt:
        """The last completion, for `verify` to check where there is no ledger."""
        from specharness.proof.receipt import export

        history, home = self._history(), self._connection.home
        if not home.exists:
            raise RunError(f"only a key of run {self.id} can sign its receipt, and none is here")
        is_here = self._watch.is_here(history.view(1))
        return export(history, home.key(), retired=home.retired_keys(), is_here=is_here)

    def approve(
        self,
        id: str,
        key: Document,
        *,
        message: str = "",
        reject: bool = False,
        passphrase: Callable[[], str] | None = None,
    ) -> Submission:
        """Sign an `approval` for the files as they are, with a person's private key."""
        from specharness.proof.attestation import approval
        from specharness.proof.files import private_key

        asked = self._request(id)
        signer = private_key(key, self._connection.actor, passphrase)
        return self._submit(approval(asked, signer, "failed" if reject else "passed", message))

    def request(self, id: str) -> bytes:
        """The file from which an outside provider can `attest` to the obligation."""
        return msgspec.json.encode(self._request(id)) + b"\n"

    def submit(self, evidence: Document) -> Submission:
        """Commit evidence that an outside provider signed, or record its rejection."""
        from specharness.proof.attestation import read_answer

        return self._submit(read_answer(evidence))

    def _request(self, id: str) -> Request:
        from specharness.proof.attestation import request

        journal = self._connection.replayed(self.id)
        journal.transact(self._watch.reread)
        return request(journal.view, id)

    def _submit(self, answer: Answer) -> Submission:
        from specharness.proof.attestation import submit

        return submit(self._connection.replayed(self.id), answer, self._watch.reread)

    def _history(self, *, observed: bool = False) -> History:
        from specharness.forensics.history import read_history

        connection = self._connection
        history = read_history(connection.store("read"), self.id)
        live = observed and not history.damage and self._watch.is_here(history.view(1))
        if live and self.status().seq != len(history.records):
            return read_history(connection.store("read"), self.id)
        return history

    def _projected(self, replayed: Journal) -> Status:
        """The verified status. A projection that says otherwise was edited, and is rebuilt."""
        status = status_of(replayed.view)

        def agrees(journal: Journal) -> bool:
            with journal.view.atomic():
                return journal.view.seq != status.seq or (
                    journal.view.summary == replayed.view.summary
                    and status_of(journal.view) == status
                )

        if not self._connection.projected(self.id, agrees):
            self._connection.discard_projections()
        return status


def named_run(connection: Connection, id: str) -> Run:
    store = connection.store("read")
    if not id.isprintable() or store.last(id) is None:
        raise RunError(f"the ledger has no run '{id}'{suggestion(id, map(str, store.runs()))}")
    return Run(connection, id)

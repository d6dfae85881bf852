"""One run on a workspace: observe it, check it, sign it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from specharness.connection import Connection
from specharness.ledger.commands import Command, Finalize, Observe, Reconcile
from specharness.ledger.errors import DamageError, RunError
from specharness.ledger.events import Close, Record, Workspace
from specharness.ledger.journal import Journal
from specharness.ledger.memory_view import MemoryView
from specharness.ledger.replay import replay
from specharness.ledger.view import View
from specharness.status import Status, status_of
from specharness.workspace import stat_cache
from specharness.workspace.observer import Observer

if TYPE_CHECKING:
    from specharness.compiler.pipeline import Compiler
    from specharness.planning import StrPath
    from specharness.validation import Progress


class Run:
    """Get one from a `Harness`. A refusal is no exception: it is a status that is not ready."""

    def __init__(self, connection: Connection, id: str) -> None:
        self._connection = connection
        self.id = id

    def status(self) -> Status:
        """Observe the workspace and record what went stale. Runs no validator.

        A closed run, or another machine's, is shown as the ledger last saw it.
        """
        if not self._connection.home.exists:
            return status_of(self._connection.replayed(self.id, "read").view)
        return self._connection.projected(self.id, self._observed_status, "read")

    def check(self, *ids: str, progress: Progress | None = None) -> Status:
        """Validate these obligations, or all, unless they are satisfied; prerequisites first."""
        from specharness.validation import Validation

        journal = self._connection.replayed(self.id)
        Validation(self._connection, journal, self._observer(journal.view), progress).run(ids)
        return self._projected(journal)

    def finalize(self) -> Status:
        """Read every dependency again, and sign if all hard obligations are satisfied."""

        def observe(view: View) -> list[Command]:
            return [Observe(self._observer(view).scan().readings(), thorough=True), Finalize()]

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
        workspace = self._workspace(journal.view)
        amended = amendment(journal.view, workspace, specs, reason, compiler or Compiler())
        observer = Observer(workspace, amended.plan.obligations, self._connection.home.secret)
        journal.commit(amended, Observe(observer.scan().readings(), thorough=True), Reconcile())
        return self._projected(journal)

    def close(self) -> None:
        """End the run. A damaged one can be closed too, and stays damaged."""
        connection = self._connection
        view = MemoryView(self.id)
        journal = Journal(connection.store("write"), view, connection.actor, connection.home.key)
        try:
            journal.commit(Close())
        except DamageError:
            journal.abandon()

    def log(self) -> Iterator[Record]:
        """The run's events in order, each verified before it is yielded."""
        return replay(MemoryView(self.id), self._connection.store("read").read(self.id))

    def _observed_status(self, journal: Journal) -> Status:
        view, cache = journal.view, self._connection.stat_cache(self.id)

        def observe(view: View) -> list[Command]:
            scan = self._observer(view).scan(stat_cache.load(cache))
            readings = scan.readings()
            stat_cache.save(cache, scan.tree.files)
            return [Observe(readings), Reconcile()]

        if self._is_here(view) and not view.summary.closed:
            journal.store = self._connection.store("write")
            journal.transact(observe)
        with view.atomic():
            return status_of(view)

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

    def _is_here(self, view: View) -> bool:
        workspace, home = view.summary.workspace, self._connection.home
        return workspace is not None and home.exists and workspace.machine == home.machine

    def _workspace(self, view: View) -> Workspace:
        if view.summary.closed:
            raise RunError(f"run {self.id} is closed")
        if view.summary.workspace is None or not self._is_here(view):
            raise RunError(f"run {self.id} has no workspace on this machine")
        return view.summary.workspace

    def _observer(self, view: View) -> Observer:
        return Observer(self._workspace(view), view.obligations(), self._connection.home.secret)

"""A run's workspace, as this machine can see it."""

from specharness.connection import Connection
from specharness.ledger.commands import Command, Observe, Reconcile
from specharness.ledger.errors import RunError
from specharness.ledger.events import Workspace
from specharness.ledger.journal import Journal
from specharness.ledger.rules import decide
from specharness.ledger.view import View
from specharness.status import Status, status_of
from specharness.workspace.observer import Observer
from specharness.workspace.stat_cache import CachedFiles


class Watch:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def is_here(self, view: View) -> bool:
        workspace, home = view.summary.workspace, self._connection.home
        return workspace is not None and home.exists and workspace.machine == home.machine

    def workspace(self, view: View) -> Workspace:
        if view.summary.closed:
            raise RunError(f"run {view.run} is closed")
        if view.summary.workspace is None or not self.is_here(view):
            raise RunError(f"run {view.run} has no workspace on this machine")
        return view.summary.workspace

    def observer(self, view: View) -> Observer:
        return Observer(self.workspace(view), view.obligations(), self._connection.home.secret)

    def reread(self, view: View) -> list[Command]:
        """Read every dependency again. An embedding program reports its own."""
        if view.summary.workspace is None:
            return [Reconcile()]
        return [Observe(self.observer(view).scan().readings(), thorough=True), Reconcile()]

    def status(self, journal: Journal) -> Status:
        """Trusts the stat cache, and opens the ledger for writing only to record a change."""
        view, cache = journal.view, self._connection.stat_cache(journal.view.run)

        def observe(view: View) -> list[Command]:
            readings = self.observer(view).scan(files := CachedFiles(cache)).readings()
            files.save()
            commands: list[Command] = [Observe(readings), Reconcile()]
            if not any(decide(view, command) for command in commands):
                return []
            journal.store = self._connection.store("write")
            return commands

        if self.is_here(view) and not view.summary.closed:
            journal.transact(observe)
        with view.atomic():
            return status_of(view)

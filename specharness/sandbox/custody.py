"""The stretches of a run in which a sandbox accounts for the changes to its files.

A change that is observed outside all of them makes the run `cooperative`: see `evolve`. A stretch
holds a lock, so that one whose process was killed is not taken to go on for ever.
"""

import fcntl
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import IO

from specharness.connection import Connection
from specharness.ledger.actions import Trust
from specharness.ledger.commands import Observe
from specharness.ledger.events import Session
from specharness.ledger.evolve import SUPERVISOR
from specharness.ledger.journal import Journal
from specharness.sandbox.bubblewrap import choose, level
from specharness.sandbox.layout import allowed
from specharness.workspace.files import Files
from specharness.workspace.observer import Observer


@contextmanager
def stretch(
    connection: Connection, journal: Journal, observer: Observer, trust: Trust, detail: str
) -> Iterator[None]:
    """Observe before and after, so that each change falls on the right side."""
    settle(connection, journal)
    first = observer.scan()
    with _lock_file(connection, journal) as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        journal.commit(Observe(first.readings()), Session("began", SUPERVISOR, detail, trust))
        try:
            yield
        finally:
            journal.sync()
            if not journal.view.summary.closed:
                last = Observe(observer.scan(Files(first.tree.files.settled())).readings())
                journal.commit(last, Session("ended", SUPERVISOR, detail, trust))


def validating(
    connection: Connection, journal: Journal, observer: Observer
) -> AbstractContextManager[None]:
    """A stretch for a check, whose validators may write, unless the run has nothing to lose."""
    view = journal.view
    sandbox = choose(view.summary.policy, allowed(view, observer.workspace))
    if view.summary.trust == "cooperative":
        return nullcontext()
    return stretch(connection, journal, observer, level(sandbox), "check")


def settle(connection: Connection, journal: Journal) -> None:
    """Record that a stretch was cut short, if one was. Nobody can vouch for the time since."""
    with journal.store.exclusive():
        journal.sync()
        summary = journal.view.summary
        if summary.sandboxes and summary.trust == "sandboxed" and not summary.closed:
            with _lock_file(connection, journal) as lock:
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    return
                journal.commit(Session("ended", SUPERVISOR, "its process was killed"))


def _lock_file(connection: Connection, journal: Journal) -> IO[bytes]:
    path = connection.stat_cache(journal.view.run).with_suffix(".sandbox")
    path.parent.mkdir(exist_ok=True)
    return path.open("ab")

"""Replace the signing key, and hand the open runs over to the new one."""

from msgspec import Struct

from specharness.connection import Connection
from specharness.ledger.errors import DamageError
from specharness.ledger.events import Handover
from specharness.ledger.journal import Journal
from specharness.ledger.keys import Key
from specharness.ledger.memory_view import MemoryView
from specharness.ledger.store import Store


class Rotation(Struct, frozen=True):
    """The new public key, and the runs that it took over."""

    key: str
    runs: tuple[str, ...]


def rotate(connection: Connection) -> Rotation:
    """Any retired key hands over, so rotating again finishes a rotation that was cut short."""
    home = connection.home
    if connection.unused:
        return Rotation(home.replace_key().public, ())
    store = connection.store("write")
    with store.exclusive():
        new, retired = home.replace_key().public, home.retired_keys()
        runs = [run for run in store.runs() if _handed(store, run, connection.actor, retired, new)]
    return Rotation(new, tuple(runs))


def _handed(store: Store, run: str, actor: str, retired: dict[str, Key], new: str) -> bool:
    if (last := store.last(run)) is None or last.topic == "close":
        return False
    view = MemoryView(run)

    def giver() -> Key:
        return next(retired[key] for key in view.summary.keys if key in retired)

    journal = Journal(store, view, actor, giver)
    try:
        journal.sync()
    except DamageError:
        return False
    kept = [key for key in view.summary.keys if key not in retired]
    return len(kept) < len(view.summary.keys) and bool(journal.commit(Handover((*kept, new))))

"""The events of a run that match a filter, as they are or as they come."""

import posixpath
import time
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple, get_args

from specharness.forensics.mentions import obligations_in, paths_in
from specharness.ledger.errors import InputError
from specharness.ledger.events import Event, Record
from specharness.ledger.memory_view import MemoryView
from specharness.ledger.replay import replay
from specharness.ledger.rules.planning import suggestion
from specharness.ledger.store import Store
from specharness.workspace.paths import beneath, name_of

POLL_SECONDS = 0.2
TYPES = tuple(str(kind.__struct_config__.tag) for kind in get_args(Event))


class Filter(NamedTuple):
    """A path is a file, a folder or a glob, relative to the workspace or absolute."""

    types: Collection[str] = ()
    obligations: Collection[str] = ()
    paths: Collection[str] = ()
    actors: Collection[str] = ()

    def holds(self, record: Record, root: str) -> bool:
        event = record.event
        return (
            (not self.types or record.type in self.types)
            and (not self.actors or record.actor in self.actors)
            and (not self.obligations or any(o in self.obligations for o in obligations_in(event)))
            and (not self.paths or any(self._covers(name, root) for name in paths_in(event)))
        )

    def _covers(self, name: str, root: str) -> bool:
        name = name_of(name, root)
        for path in self.paths:
            path = name_of(posixpath.normpath(path), root) or "."
            if path == "." and not name.startswith("/"):
                return True
            globs = (path, path.replace("**/", ""))
            if beneath(name, path) is not None or any(fnmatchcase(name, g) for g in globs):
                return True
        return False


def log(store: Store, run: str, wanted: Filter, follow: bool) -> Iterator[Record]:
    for name in wanted.types:
        if name not in TYPES:
            hint = suggestion(name, TYPES) or f"; the types are {', '.join(TYPES)}"
            raise InputError(f"no event has the type '{name}'{hint}")
    view = MemoryView(run)
    while True:
        for record in replay(view, store.read(run, view.seq)):
            workspace = view.summary.workspace
            if wanted.holds(record, workspace.root if workspace else "\0"):
                yield record
        if not follow or view.summary.closed:
            return
        time.sleep(POLL_SECONDS)

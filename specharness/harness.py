"""The way in for programs that gate a workspace: start runs, find them, audit them."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Self

from specharness.connection import Connection, Location
from specharness.finding import nearest
from specharness.ledger.actions import Policy
from specharness.ledger.audit import Audit, audit
from specharness.ledger.errors import RunError
from specharness.ledger.rules.planning import suggestion
from specharness.run import Run

if TYPE_CHECKING:
    from specharness.compiler.pipeline import Compiler
    from specharness.planning import StrPath


class Harness:
    """A ledger and a state folder, as the command line uses them. Use one for each thread.

    `home`, `ledger` and `actor` default to `SPECHARNESS_HOME`, `SPECHARNESS_LEDGER` and
    `SPECHARNESS_ACTOR`, and then to the user's state folder, its ledger and the user's name.
    """

    def __init__(self, home: Location = None, ledger: Location = None, actor: str = "") -> None:
        self._connection = Connection(home, ledger, actor)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the ledger. Runs stay open."""
        self._connection.close()

    def start(
        self,
        *specs: StrPath,
        folder: StrPath = ".",
        maps: Mapping[str, StrPath] | None = None,
        policy: Policy | None = None,
        compiler: Compiler | None = None,
    ) -> Run:
        """Compile, qualify and freeze the specs, and open a run on the folder.

        Relative paths, of specs and in `maps`, begin at that folder.
        """
        from specharness.compiler.pipeline import Compiler
        from specharness.planning import start

        terms = (maps or {}, policy or Policy(), compiler or Compiler())
        return Run(self._connection, start(self._connection, specs, folder, *terms).view.run)

    def find(self, folder: StrPath = ".", *, closed: bool = False) -> Run:
        """The open run of the folder or a parent. With `closed`, the last one if none is open."""
        found = nearest(self._connection, os.fspath(folder))
        if found is None:
            raise RunError(
                f"no run in {os.path.realpath(folder)} or above it; "
                "open one with `specharness start SPEC`, or name one with --run"
            )
        if not (found.open or closed):
            raise RunError(f"run {found.id} is closed; open another with `specharness start SPEC`")
        return Run(self._connection, found.id)

    def run(self, id: str) -> Run:
        if not id.isprintable() or self._connection.store("read").last(id) is None:
            raise RunError(f"the ledger has no run '{id}'{suggestion(id, self.runs())}")
        return Run(self._connection, id)

    def runs(self) -> list[str]:
        """The id of every run in the ledger, oldest first."""
        return self._connection.store("read").runs()

    def audit(self, run: str | None = None) -> Audit:
        """Replay one run, or all, through the rules. Damage is reported, not raised."""
        runs = self.runs() if run is None else [self.run(run).id]
        return audit(self._connection.store("read"), runs)

    def rebuild(self) -> int:
        """Make the projections anew from the log. Returns the number of events."""
        runs = self.runs()
        self._connection.discard_projections()
        for run in runs:
            self._connection.stat_cache(run).unlink(missing_ok=True)
        return sum(self._connection.projected(run, lambda j: j.view.seq, "read") for run in runs)

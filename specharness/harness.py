"""The way in for programs that gate a workspace: start runs, find them, audit them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Self

from specharness.connection import Connection, Location
from specharness.finding import nearest
from specharness.ledger.actions import Policy
from specharness.ledger.audit import Audit, audit
from specharness.ledger.errors import RunError
from specharness.run import Run, named_run

if TYPE_CHECKING:
    from specharness.compiler.pipeline import Compiler
    from specharness.forensics.query import Rows
    from specharness.forensics.stats import Stats
    from specharness.planning import StrPath
    from specharness.proof.files import Document
    from specharness.proof.rotation import Rotation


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
        return named_run(self._connection, id)

    def runs(self) -> list[str]:
        """The id of every run in the ledger, oldest first."""
        return self._connection.store("read").runs()

    def audit(
        self,
        run: str | None = None,
        *,
        keys: Iterable[StrPath] = (),
        checkpoints: Iterable[Document] = (),
        signer: str = "",
        since: str = "",
        until: str = "",
    ) -> Audit:
        """Replay one run, or all, through the rules. Damage is reported, not raised.

        Only `keys` may have signed, if any are given, and the ledger must extend `checkpoints`.
        `signer` and the ISO dates `since` and `until` choose which completions are listed.
        """
        from specharness.forensics.signers import Selection
        from specharness.proof.checkpoint import read_heads
        from specharness.proof.files import public_keys

        trusted, selection = public_keys(keys), Selection(signer, since, until)
        heads, problems = read_heads(checkpoints, trusted)
        if run is not None:
            heads = [head for head in heads if head.run == run]
        runs = self.runs() if run is None else [run if heads else self.run(run).id]
        if not (runs or checkpoints):
            raise RunError(f"{self._connection.store('read').location} holds no run to audit")
        found = audit(self._connection.store("read"), runs, trusted, heads)
        problems += found.problems
        completions = tuple(filter(selection.holds, found.completions))
        return Audit(not problems, tuple(problems), completions, found.runs, found.events)

    def key(self) -> str:
        """The public key with which this state folder signs. It is made if there is none."""
        self._connection.home.create()
        return self._connection.home.key().public

    def rotate_key(self) -> Rotation:
        """Make a new key, and hand the ledger's open runs over to it."""
        from specharness.proof.rotation import rotate

        return rotate(self._connection)

    def checkpoint(self) -> bytes:
        """The signed head of every run, for a later `audit`. Keep it away from the ledger."""
        from specharness.proof.checkpoint import checkpoint

        store, home = self._connection.store("read"), self._connection.home
        home.create()
        return checkpoint(store, home.key())

    def stats(self, run: str | None = None) -> Stats:
        """Count what was claimed, refused, repaired and validated, in one run or all."""
        from specharness.forensics.stats import stats

        runs = self.runs() if run is None else [self.run(run).id]
        return stats(self._connection.store("read"), runs)

    def sql(self, query: str) -> Rows:
        """Answer one read-only statement from the projection tables."""
        from specharness.forensics.query import ask

        return ask(self._connection, query)

    def rebuild(self) -> int:
        """Make the projections anew from the log. Returns the number of events."""
        runs = self.runs()
        self._connection.discard_projections()
        for run in runs:
            self._connection.stat_cache(run).unlink(missing_ok=True)
        return sum(self._connection.projected(run, lambda j: j.view.seq, "read") for run in runs)

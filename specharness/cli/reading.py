"""What the reading commands share: finding a run in any ledger, and telling of damage."""

import os
from collections.abc import Iterable
from functools import wraps
from typing import Any, cast

import click

from specharness.cli import options
from specharness.cli.options import Callback
from specharness.cli.output import inert, one_line
from specharness.connection import Connection
from specharness.finding import nearest
from specharness.ledger.audit import Problem
from specharness.ledger.chain import unseal
from specharness.ledger.errors import DamageError, RunError
from specharness.ledger.events import Record, Start
from specharness.ledger.store import Store
from specharness.ledger.values import listed
from specharness.run import Run, named_run
from specharness.supervisor.client import supervisor_address

MAX_LISTED = 20

at = click.option("--at", type=int, metavar="SEQ", help="As of this event. Default: now.")


def with_recorded_run(callback: Callback) -> Callback:
    """Like `options.with_run`, but a closed run will do, and so will a ledger's only run."""

    @options.run_id
    @options.with_connection
    @wraps(callback)
    def found(connection: Connection, run_id: str | None, **given: Any) -> int | None:
        return callback(recorded_run(connection, run_id), **given)

    return found


def recorded_run(connection: Connection, id: str | None, *, live: bool = False) -> Run:
    """A `live` answer is taken for this folder's, so no other folder here may give it."""
    if address := supervisor_address():
        from specharness.supervisor.remote import RemoteRun

        return cast(Run, RemoteRun(address, id))
    if id is not None:
        return named_run(connection, id)
    if found := nearest(connection, "."):
        if live and not found.open:
            raise RunError(f"run {found.id} is closed; open another with `specharness start SPEC`")
        return Run(connection, found.id)
    is_own = connection.ledger == str(connection.home.ledger)
    runs = [] if is_own and connection.unused else connection.store("read").runs()
    if len(runs) == 1 and not ((live or is_own) and _is_from_here(connection, runs[0])):
        warn(f"no run in this folder; this is {one_line(str(runs[0]))}, the ledger's only one")
        return Run(connection, runs[0])
    advice = "open one with `specharness start SPEC`" + (", or name one with --run:" * bool(runs))
    lines = [_described(connection.store("read"), run) for run in runs[-MAX_LISTED:]]
    if len(runs) > MAX_LISTED:
        lines.insert(0, f"  ({len(runs) - MAX_LISTED} older ones: sql 'SELECT * FROM runs')")
    raise RunError("\n".join([f"no run in {os.getcwd()} or above it; {advice}", *lines]))


def warn(message: str) -> None:
    click.echo(f"specharness: {inert(message)}", err=True)


def problem_line(problem: Problem) -> str:
    place = f" in run {one_line(problem.run)} at event {problem.seq}" if problem.run else ""
    return f"Damage{place}: {one_line(problem.message, 1000)}"


def warn_of(problems: Iterable[Problem]) -> int:
    """The exit status of a command that answered from what comes before the damage."""
    lines = [problem_line(problem) for problem in problems]
    for line in lines:
        warn(f"{line}. Only what comes before is shown.")
    return 1 if lines else 0


def _first(store: Store, run: str) -> Record | None:
    try:
        return next(map(unseal, store.read(run)), None)
    except DamageError:
        return None


def _is_from_here(connection: Connection, run: str) -> bool:
    first, home = _first(connection.store("read"), run), connection.home
    workspace = first.event.workspace if first and isinstance(first.event, Start) else None
    return workspace is not None and home.exists and workspace.machine == home.machine


def _described(store: Store, run: str) -> str:
    first = _first(store, run)
    if not (first and isinstance(start := first.event, Start)):
        return f"  {one_line(str(run))}  damaged"
    specs = listed([spec.file for spec in start.plan.specs])
    parts = (run, first.at, first.actor, start.workspace.root if start.workspace else "", specs)
    return "".join(f"  {one_line(part)}" for part in parts if part)

"""Options that many commands share."""

from collections.abc import Callable
from contextlib import closing
from functools import wraps
from typing import Any

import click

from specharness.connection import Connection
from specharness.harness import Harness
from specharness.supervisor.client import supervisor_address

Callback = Callable[..., int | None]

as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON and nothing else.")
run_id = click.option("--run", "run_id", metavar="ID", help="The run. Default: this folder's.")
_ledger = click.option(
    "--ledger", metavar="FILE|URL", help="Default: $SPECHARNESS_LEDGER, or your own."
)
_actor = click.option("--as", "actor", metavar="NAME", default="", help="Who is asking: a claim.")


def with_connection(callback: Callback) -> Callback:
    """Take `--ledger` and `--as`, and pass a `Connection` as the first argument."""

    @_ledger
    @_actor
    @wraps(callback)
    def opened(ledger: str | None, actor: str, **options: Any) -> int | None:
        with closing(Connection(ledger=ledger, actor=actor)) as connection:
            return callback(connection, **options)

    return opened


def with_harness(callback: Callback) -> Callback:
    """Take `--ledger` and `--as`, and pass a `Harness` as the first argument."""

    @_ledger
    @_actor
    @wraps(callback)
    def opened(ledger: str | None, actor: str, **options: Any) -> int | None:
        with Harness(ledger=ledger, actor=actor) as harness:
            return callback(harness, **options)

    return opened


def with_run(*, closed: bool = False) -> Callable[[Callback], Callback]:
    """Also take `--run`, and pass the `Run`. With `closed`, a folder's last run will do."""

    def decorate(callback: Callback) -> Callback:
        @run_id
        @with_harness
        @wraps(callback)
        def found(harness: Harness, run_id: str | None, **options: Any) -> int | None:
            if address := supervisor_address():
                from specharness.supervisor.remote import RemoteRun

                return callback(RemoteRun(address, run_id), **options)
            run = harness.find(closed=closed) if run_id is None else harness.run(run_id)
            return callback(run, **options)

        return found

    return decorate

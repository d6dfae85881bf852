"""The operator's choices for a run, as options of the commands that start one."""

import os
import sys
from collections.abc import Mapping
from functools import wraps
from typing import Any, Literal

import click

from specharness.cli.options import Callback
from specharness.cli.output import inert
from specharness.ledger.actions import Policy
from specharness.ledger.errors import InputError
from specharness.sandbox.bubblewrap import Bubblewrap, choose


def with_policy(callback: Callback) -> Callback:
    """Take `--strict`, `--sandbox` and `--writable`, and pass `policy`."""

    @click.option("--strict", is_flag=True, help="Block an action that cannot be analysed.")
    @click.option(
        "--sandbox",
        type=click.Choice(["auto", "required", "off"]),
        default="auto",
        help="Use bubblewrap where it works (the default), refuse to do without, or never use it.",
    )
    @click.option(
        "--writable",
        metavar="PATH",
        multiple=True,
        help="A folder or file that the sandbox may write to as well. Can be repeated.",
    )
    @wraps(callback)
    def configured(
        *arguments: Any,
        strict: bool,
        sandbox: Literal["auto", "required", "off"],
        writable: tuple[str, ...],
        **options: Any,
    ) -> int | None:
        policy = Policy(strict=strict, sandbox=sandbox, writable=tuple(map(_real, writable)))
        return callback(*arguments, policy=policy, **options)

    return configured


def _real(path: str) -> str:
    real = os.path.realpath(os.path.expanduser(path))
    if not (path and os.path.exists(real)):
        raise InputError(f"--writable: '{path}' does not exist; create it first")
    return real


def sandbox_for(policy: Policy, maps: Mapping[str, str]) -> Bubblewrap | str:
    """The sandbox that a run on this folder will have. If it will have none, say so."""
    opened = [os.path.realpath(os.path.expanduser(path)) for path in (os.curdir, *maps.values())]
    sandbox = choose(policy, [*opened, *policy.writable])
    note_missing_sandbox(sandbox)
    return sandbox


def note(message: str) -> None:
    print(f"specharness: {inert(message)}", file=sys.stderr, flush=True)


def note_missing_sandbox(sandbox: Bubblewrap | str) -> None:
    if isinstance(sandbox, str):
        note(f"working at the cooperative level, with no sandbox: {sandbox}")

import os
from contextlib import closing

import click

from specharness.cli import options
from specharness.cli.output import print_json, say, working
from specharness.connection import Connection
from specharness.ledger.errors import InputError
from specharness.ledger.locations import is_url, open_store
from specharness.ledger.moving import move


@click.command("move")
@click.argument("destination")
@options.as_json
@options.with_connection
def command(connection: Connection, destination: str, as_json: bool) -> None:
    """Copy the ledger to a file or PostgreSQL URL with its hashes intact. The original stays."""
    source = connection.store("read")
    if not is_url(destination):
        destination = os.path.realpath(os.path.expanduser(destination))
    if destination == connection.ledger:
        raise InputError(f"{source.location} is the ledger itself; name another place")
    with closing(open_store(destination, "create")) as target, working("Copying"):
        moved = move(source, target)
    if as_json:
        print_json(moved)
    else:
        say(
            f"{target.location} holds all of {source.location}: "
            f"runs {moved.runs}, events {moved.events}, copied now {moved.copied}.",
            "Point SPECHARNESS_LEDGER at it to go on there.",
        )

import os

import click

from specharness.cli import options
from specharness.cli.output import print_json, say
from specharness.hosts import settings
from specharness.hosts.protocols import HOSTS


@click.command("uninstall")
@click.argument("host", type=click.Choice(list(HOSTS)))
@options.as_json
@click.option("--ledger", hidden=True, expose_value=False)
@click.option("--as", hidden=True, expose_value=False)
def command(host: str, as_json: bool) -> None:
    """Remove the hooks from an agent's settings, and leave all else there. Needs no ledger."""
    path = settings.uninstall(HOSTS[host], os.path.realpath("."))
    if as_json:
        print_json({"host": host, "settings": path and str(path), "installed": False})
    else:
        say(f"Removed the hooks from {path}." if path else f"{host} has no hooks of ours here.")

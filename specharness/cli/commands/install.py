import click

from specharness.cli import options
from specharness.cli.output import print_json, say
from specharness.connection import Connection
from specharness.hosts import settings
from specharness.hosts.doctor import workspace_of
from specharness.hosts.protocols import HOSTS


@click.command("install")
@click.argument("host", type=click.Choice(list(HOSTS)))
@options.as_json
@options.with_connection
def command(connection: Connection, host: str, as_json: bool) -> None:
    """Add the hooks to an agent's settings for this workspace. Safe to repeat."""
    root = workspace_of(connection)
    path = settings.install(connection, HOSTS[host], root)
    if as_json:
        print_json({"host": host, "settings": str(path), "installed": True})
    else:
        say(
            f"Installed the hooks in {path}.",
            "They name paths on this machine, so keep that file out of version control.",
            HOSTS[host].advice,
            "`specharness doctor` shows whether they fire.",
        )

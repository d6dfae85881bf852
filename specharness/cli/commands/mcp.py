import click

from specharness.cli import options
from specharness.connection import Connection
from specharness.ledger.errors import InputError


@click.command("mcp")
@options.run_id
@options.with_connection
def command(connection: Connection, run_id: str | None) -> None:
    """Serve status, why, check and finalize to an agent, over standard input and output."""
    try:
        from specharness.mcp_server import server
    except ImportError as error:
        raise InputError(f"`mcp` needs the extra specharness[mcp]: {error}") from error
    server(connection, run_id).run()

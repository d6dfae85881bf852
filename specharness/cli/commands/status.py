import click

from specharness.cli import options, reading
from specharness.cli.output import working
from specharness.cli.status_text import print_status
from specharness.connection import Connection


@click.command("status")
@reading.at
@click.option("--since", type=int, metavar="SEQ", help="Show only what differs from this event.")
@options.as_json
@options.run_id
@options.with_connection
def command(
    connection: Connection, run_id: str | None, at: int | None, since: int | None, as_json: bool
) -> int:
    """Observe the workspace and show each obligation. Exits 0 if finalize would sign."""
    run = reading.recorded_run(connection, run_id, live=at is None and since is None)
    if since is not None:
        from specharness.cli.difference_text import print_difference

        difference = run.difference(since, at)
        print_difference(difference, as_json)
        return 0 if difference.ready else 1
    with working("Observing"):
        status = run.status() if at is None else run.status(at)
    if at is not None and not as_json:
        click.echo(f"As of event {at}:\n")
    print_status(status, as_json)
    return 0 if status.ready else 1

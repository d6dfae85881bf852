import click

from specharness.cli import options
from specharness.cli.output import print_json, say, working
from specharness.harness import Harness


@click.command("rebuild")
@options.as_json
@options.with_harness
def command(harness: Harness, as_json: bool) -> None:
    """Make the projections anew from the log."""
    with working("Replaying"):
        events = harness.rebuild()
    if as_json:
        print_json({"events": events})
    else:
        say(f"Rebuilt the projections from {events} events.")

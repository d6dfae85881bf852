import click

from specharness.cli import options
from specharness.cli.output import print_json, say
from specharness.run import Run


@click.command("close")
@options.as_json
@options.with_run()
def command(run: Run, as_json: bool) -> None:
    """End the run. Its events stay in the ledger."""
    run.close()
    if as_json:
        print_json({"run": run.id, "closed": True})
    else:
        say(f"Closed run {run.id}.")

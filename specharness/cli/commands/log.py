import click

from specharness.cli import event_text, options
from specharness.cli.output import print_json, say
from specharness.run import Run


@click.command("log")
@options.as_json
@options.with_run(closed=True)
def command(run: Run, as_json: bool) -> None:
    """List the run's events, one a line."""
    for record in run.log():
        if as_json:
            print_json(event_text.flat(record))
        else:
            say(event_text.line(record))

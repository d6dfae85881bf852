import sys

import click

from specharness.cli import event_text, options, reading
from specharness.cli.output import print_json, say
from specharness.run import Run


@click.command("log")
@click.option("--type", "types", metavar="TYPE", multiple=True, help="Such as evidence.")
@click.option("--obligation", "obligations", metavar="ID", multiple=True, help="Events about it.")
@click.option("--path", "paths", metavar="PATH", multiple=True, help="A file, folder or glob.")
@click.option("--actor", "actors", metavar="NAME", multiple=True, help="Events that it caused.")
@click.option("--follow", "-f", is_flag=True, help="Wait for more, until the run is closed.")
@options.as_json
@reading.with_recorded_run
def command(run: Run, follow: bool, as_json: bool, **filters: tuple[str, ...]) -> None:
    """List the run's events, one a line. Each filter can be repeated."""
    try:
        for record in run.log(follow=follow, **filters):
            if as_json:
                print_json(event_text.flat(record))
            else:
                say(event_text.line(record))
            if follow:
                sys.stdout.flush()
    except KeyboardInterrupt:
        if not follow:
            raise

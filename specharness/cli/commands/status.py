import click

from specharness.cli import options
from specharness.cli.output import working
from specharness.cli.status_text import print_status
from specharness.run import Run


@click.command("status")
@options.as_json
@options.with_run()
def command(run: Run, as_json: bool) -> int:
    """Observe the workspace and show each obligation. Exits 0 if finalize would sign."""
    with working("Observing"):
        status = run.status()
    print_status(status, as_json)
    return 0 if status.ready else 1

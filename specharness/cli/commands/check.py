import click

from specharness.cli import options
from specharness.cli.output import working
from specharness.cli.status_text import print_status
from specharness.run import Run


@click.command("check")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@options.as_json
@options.with_run()
def command(run: Run, ids: tuple[str, ...], as_json: bool) -> int:
    """Validate what is not satisfied, and commit the evidence. Exits 0 if all of it now is."""
    with working("Observing") as show:
        status = run.check(*ids, progress=lambda obligation: show(f"Checking {obligation.id}"))
    print_status(status, as_json, outputs=True)
    return 1 if any(not ids or obligation.id in ids for obligation in status.unmet) else 0

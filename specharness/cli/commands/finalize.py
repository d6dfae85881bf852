import click

from specharness.cli import options
from specharness.cli.output import working
from specharness.cli.status_text import print_status
from specharness.run import Run


@click.command("finalize")
@click.option("--check", is_flag=True, help="Run `check` first.")
@options.as_json
@options.with_run()
def command(run: Run, check: bool, as_json: bool) -> int:
    """Sign a completion, or say what stands in its way. Exits 0 if signed."""
    with working("Observing") as show:
        if check:
            run.check(progress=lambda obligation: show(f"Checking {obligation.id}"))
        show("Reading every dependency again")
        status = run.finalize()
    print_status(status, as_json, outputs=True)
    return 0 if status.completion else 1

import click

from specharness.cli import documents, reading
from specharness.cli.output import working
from specharness.run import Run


@click.command("report")
@documents.output
@reading.with_recorded_run
def command(run: Run, output: str | None) -> int:
    """Write the run as one HTML page that needs no network. Exits 1 on damage."""
    with working("Replaying"):
        report = run.report()
    documents.write(report.html.encode(), output)
    return reading.warn_of(report.problems)

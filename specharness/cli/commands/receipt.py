import click

from specharness.cli import documents, reading
from specharness.cli.output import working
from specharness.run import Run


@click.command("receipt")
@documents.output
@documents.always_json
@reading.with_recorded_run
def command(run: Run, output: str | None) -> None:
    """Print the last completion as a signed statement, which `verify` checks with no ledger."""
    with working("Replaying"):
        receipt = run.receipt()
    documents.write(receipt.envelope, output)
    for warning in receipt.warnings:
        reading.warn(f"warning: {warning}")

import click

from specharness.cli import documents, options, signing
from specharness.run import Run


@click.command("submit")
@click.argument("evidence", metavar="[FILE]", default="-")
@options.as_json
@options.with_run()
def command(run: Run, evidence: str, as_json: bool) -> int:
    """Commit evidence that `attest` signed elsewhere. Exits 0 if it is accepted."""
    return signing.print_submission(run.submit(documents.named(evidence)), as_json)

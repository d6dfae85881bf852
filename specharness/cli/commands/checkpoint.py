import click

from specharness.cli import documents, options
from specharness.harness import Harness


@click.command("checkpoint")
@documents.output
@documents.always_json
@options.with_harness
def command(harness: Harness, output: str | None) -> None:
    """Print the signed head of every run. Keep it elsewhere, for `audit --checkpoint`."""
    documents.write(harness.checkpoint(), output)

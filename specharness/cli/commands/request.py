import click

from specharness.cli import documents, options
from specharness.run import Run


@click.command("request")
@click.argument("id")
@documents.output
@documents.always_json
@options.with_run()
def command(run: Run, id: str, output: str | None) -> None:
    """Print what an outside provider needs in order to `attest` to an obligation."""
    documents.write(run.request(id), output)

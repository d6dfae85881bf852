import click

from specharness.cli import documents, signing
from specharness.cli.difference_text import path_lines
from specharness.cli.reading import warn
from specharness.proof.attestation import Result, attest


@click.command("attest")
@click.argument("request")
@click.option("--key", metavar="FILE", required=True, help="The provider's private key.")
@click.option("--result", type=click.Choice(["passed", "failed"]), required=True)
@click.option("--workspace", metavar="DIR", default=".", help="What you checked. Default: here.")
@signing.message
@documents.output
@documents.always_json
def command(
    request: str, key: str, result: Result, workspace: str, message: str, output: str | None
) -> int:
    """Answer a `request` with signed evidence to `submit`. Needs no ledger.

    Exits 1, and signs nothing, if the workspace's files are not those of the request.
    """
    given, ask = documents.named(request), signing.passphrase()
    attested = attest(given, key, result, message=message, workspace=workspace, passphrase=ask)
    if attested.evidence is None:
        lines = path_lines(attested.differences)
        warn("\n".join(["nothing was signed, as the request is for other files:", *lines]))
        return 1
    documents.write(attested.evidence, output)
    return 0

import click

from specharness.cli import options, signing
from specharness.run import Run


@click.command("approve")
@click.argument("id")
@click.option(
    "--key",
    metavar="FILE",
    default="~/.ssh/id_ed25519",
    show_default=True,
    help="Your private key.",
)
@click.option("--reject", is_flag=True, help="Sign that it is not approved.")
@signing.message
@options.as_json
@options.with_run()
def command(run: Run, id: str, key: str, reject: bool, message: str, as_json: bool) -> int:
    """Sign an approval for the files as they are now. Exits 0 if the signature is accepted."""
    done = run.approve(id, key, message=message, reject=reject, passphrase=signing.passphrase())
    return signing.print_submission(done, as_json)

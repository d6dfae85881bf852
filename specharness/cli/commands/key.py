import click

from specharness.cli import options
from specharness.cli.output import print_json
from specharness.cli.reading import warn
from specharness.harness import Harness
from specharness.ledger.keys import public_pem
from specharness.ledger.values import listed


@click.command("key")
@click.option("--rotate", is_flag=True, help="Make a new key, and hand open runs over to it.")
@options.as_json
@options.with_harness
def command(harness: Harness, rotate: bool, as_json: bool) -> None:
    """Print the public key that signs here, as PEM."""
    rotation = harness.rotate_key() if rotate else None
    key, runs = (rotation.key, rotation.runs) if rotation else (harness.key(), ())
    if as_json:
        print_json({"key": key, "pem": public_pem(key), "handed_over": runs})
        return
    if rotate:
        warn(f"the key is now {key}; runs handed over: {listed(runs, 10) or 'none'}")
    click.echo(public_pem(key), nl=False)

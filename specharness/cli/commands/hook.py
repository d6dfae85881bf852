import click

from specharness.hosts.process import serve
from specharness.hosts.protocols import HOSTS


@click.command("hook")
@click.argument("host", type=click.Choice(list(HOSTS)))
@click.option("--workspace", metavar="DIR", help="Default: the folder that the agent is in.")
@click.option("--home", metavar="DIR", help="The state folder. Default: $SPECHARNESS_HOME.")
@click.option("--ledger", metavar="FILE|URL", help="Default: $SPECHARNESS_LEDGER, or your own.")
@click.option("--as", metavar="NAME", help="Who is asking: a claim.")
def command(host: str, **options: str | None) -> None:
    """Answer the hook payload on standard input. `install` sets this up.

    Permits with `{}` and exit 0. Refuses with exit 2 and the reason on standard error.
    """
    serve(host, {f"--{name}": value for name, value in options.items() if value})

import os

import click

from specharness.cli import options, plan_options
from specharness.cli.output import working
from specharness.cli.status_text import print_status
from specharness.compiler.pipeline import Compiler
from specharness.run import Run


@click.command("amend")
@plan_options.specs
@click.option("--reason", required=True, help="Why. It is shown beside every later completion.")
@options.as_json
@options.with_run()
@plan_options.with_compiler
def command(
    run: Run, specs: tuple[str, ...], reason: str, compiler: Compiler, as_json: bool
) -> None:
    """Replace the run's plan with that of these specs."""
    with working("Compiling and observing"):
        status = run.amend(*map(os.path.abspath, specs), reason=reason, compiler=compiler)
    print_status(status, as_json)

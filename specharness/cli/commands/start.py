import click

from specharness.cli import options, plan_options
from specharness.cli.output import working
from specharness.cli.status_text import print_status
from specharness.compiler.pipeline import Compiler
from specharness.harness import Harness


@click.command("start")
@plan_options.specs
@plan_options.maps
@options.as_json
@options.with_harness
@plan_options.with_compiler
def command(
    harness: Harness,
    specs: tuple[str, ...],
    maps: dict[str, str],
    compiler: Compiler,
    as_json: bool,
) -> None:
    """Compile, qualify and freeze the specs, and open a run on this folder."""
    with working("Compiling and observing"):
        status = harness.start(*specs, maps=maps, compiler=compiler).status()
    print_status(status, as_json)

import click
import msgspec

from specharness import planning
from specharness.cli import options, plan_options
from specharness.cli.output import print_json, working
from specharness.cli.plan_text import print_plan
from specharness.compiler.pipeline import Compiler


@click.command("compile")
@plan_options.specs
@plan_options.maps
@plan_options.with_compiler
@options.as_json
def command(
    specs: tuple[str, ...], maps: dict[str, str], compiler: Compiler, as_json: bool
) -> None:
    """Show the plan. Records nothing, and executes nothing from the spec.

    A plan keeps paths as the spec writes them, so --map does not change it.
    """
    with working("Compiling"):
        plan = planning.compile(*specs, compiler=compiler)
    if as_json:
        print_json({"digest": plan.digest, **msgspec.structs.asdict(plan)})
    else:
        print_plan(plan)

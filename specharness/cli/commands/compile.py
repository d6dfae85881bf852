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
    """Show the plan that `start` would freeze. Records nothing, executes nothing from the spec.

    A SPEC is a Markdown file, a folder of them, or a plan that --json printed.
    """
    with working("Compiling"):
        plan = planning.compile(*specs, maps=maps, compiler=compiler)
    if as_json:
        encoded = msgspec.json.encode({"digest": plan.digest, **msgspec.structs.asdict(plan)})
        print_json(msgspec.Raw(msgspec.json.format(encoded)))  # Indented, so that it can be edited.
    else:
        print_plan(plan)

from collections import Counter

import click
import msgspec

from specharness import planning
from specharness.cli import options, plan_options
from specharness.cli.output import one_line, print_json, print_table, say, working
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
        return
    rows = [(u.disposition, str(u.source), one_line(u.source.text, 100)) for u in plan.units]
    print_table(("Disposition", "Source", "Unit"), rows)
    counts = Counter(unit.disposition for unit in plan.units)
    say("", ", ".join(f"{count} {name}" for name, count in counts.items()), f"Plan {plan.digest}")

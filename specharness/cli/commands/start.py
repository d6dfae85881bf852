import click
from msgspec.structs import replace

from specharness.cli import options, plan_options, policy_options
from specharness.cli.output import working
from specharness.cli.status_text import print_status
from specharness.compiler.pipeline import Compiler
from specharness.harness import Harness
from specharness.ledger.actions import Policy
from specharness.supervisor.remote import refuse_nesting


@click.command("start")
@plan_options.specs
@plan_options.maps
@options.as_json
@options.with_harness
@policy_options.with_policy
@plan_options.with_compiler
def command(
    harness: Harness,
    specs: tuple[str, ...],
    maps: dict[str, str],
    policy: Policy,
    compiler: Compiler,
    as_json: bool,
) -> None:
    """Compile, qualify and freeze the specs, and open a run on this folder."""
    refuse_nesting()
    policy_options.sandbox_for(policy, maps)
    if policy.sandbox == "required":
        policy = replace(policy, trust="sandboxed")
    with working("Compiling and observing"):
        status = harness.start(*specs, maps=maps, policy=policy, compiler=compiler).status()
    print_status(status, as_json)

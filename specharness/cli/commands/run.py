import os
import sys
from typing import Any

import click
from msgspec.structs import replace

from specharness import planning
from specharness.cli import options, plan_options, policy_options
from specharness.cli.output import working
from specharness.cli.status_text import print_status
from specharness.compiler.pipeline import Compiler
from specharness.connection import Connection
from specharness.ledger.actions import Policy
from specharness.sandbox.bubblewrap import level
from specharness.supervisor.remote import refuse_nesting
from specharness.supervisor.rounds import Budget, work
from specharness.supervisor.supervision import Supervisor, require_program


class _WithAgent(click.Command):
    """All that follows the first `--` is the agent's."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        split = args.index("--") if "--" in args else len(args)
        if not args[split + 1 :] and set(args).isdisjoint(ctx.help_option_names):
            ctx.fail("name the agent after `--`, as in: specharness run task.md -- claude -p")
        rest = super().parse_args(ctx, args[:split])
        ctx.params["agent"] = args[split + 1 :]
        return rest

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "-- AGENT..."]


def _finite(context: click.Context, option: click.Parameter, seconds: float | None) -> Any:
    if seconds is not None and not 0 < seconds < float("inf"):
        raise click.BadParameter("expected a number of seconds above 0")
    return seconds


@click.command("run", cls=_WithAgent)
@plan_options.specs
@click.option(
    "--rounds",
    type=click.IntRange(1),
    default=3,
    metavar="N",
    help="How often the agent may try. Default: 3.",
)
@click.option(
    "--timeout", type=float, callback=_finite, metavar="SECONDS", help="The limit of each round."
)
@plan_options.maps
@options.as_json
@options.with_connection
@policy_options.with_policy
@plan_options.with_compiler
def command(
    connection: Connection,
    specs: tuple[str, ...],
    agent: list[str],
    rounds: int,
    timeout: float | None,
    maps: dict[str, str],
    policy: Policy,
    compiler: Compiler,
    as_json: bool,
) -> int:
    """Start a run, and have the agent work on it in the sandbox. Exits 0 only if signed.

    The agent gets the task, and from the second round what is still unmet, on its standard input
    or in place of {prompt} in its arguments.
    """
    refuse_nesting()
    require_program(agent)
    policy = replace(policy, trust=level(policy_options.sandbox_for(policy, maps)))
    with working("Compiling and observing"):
        run = planning.start(connection, specs, os.curdir, maps, policy, compiler).view.run
    output = sys.stderr.fileno() if as_json else None
    supervisor, budget = Supervisor(connection, run), Budget(rounds, timeout)
    status = work(connection, supervisor, agent, budget, policy_options.note, output)
    print_status(status, as_json, outputs=True)
    return 0 if status.completion else 1

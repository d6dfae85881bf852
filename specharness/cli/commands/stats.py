import click
from msgspec.structs import astuple

from specharness.cli import options, reading
from specharness.cli.output import print_json, print_table, say, working
from specharness.harness import Harness

MAX_ROWS = 20
_HEADER = ("Obligation", "Checks", "Failed", "Errors", "Repairs", "Stale", "Refusals", "Seconds")


@click.command("stats")
@click.option("--run", "run_id", metavar="ID", help="One run. Default: the whole ledger.")
@options.as_json
@options.with_harness
def command(harness: Harness, run_id: str | None, as_json: bool) -> int:
    """Count claims refused, repairs, failures and validator time. Exits 1 on damage."""
    with working("Replaying"):
        stats = harness.stats(run_id)
    if as_json:
        print_json(stats)
        return reading.warn_of(stats.problems)
    say(
        f"Runs            {stats.runs}, of which {stats.runs_signed} signed; {stats.events} events",
        f"Claims of done  {stats.claims}, of which {stats.claims_refused} refused",
        f"Actions         {stats.actions}, of which {stats.actions_blocked} blocked",
        f"Evidence        {stats.invalidations} went stale, {stats.evidence_rejected} rejected",
        f"Repairs         {stats.repairs}",
        f"Validator time  {stats.validator_seconds:.1f} s",
    )
    if shown := stats.obligations[:MAX_ROWS]:
        say("")
        print_table(_HEADER, [[*map(str, astuple(o)[:-1]), f"{o.seconds:.1f}"] for o in shown])
    if len(stats.obligations) > MAX_ROWS:
        say(f"and {len(stats.obligations) - MAX_ROWS} more, which --json lists")
    return reading.warn_of(stats.problems)

import click

from specharness.cli import options
from specharness.cli.output import print_json, say, working
from specharness.cli.reading import problem_line
from specharness.cli.status_text import completion_lines, evidence_lines
from specharness.harness import Harness


@click.command("audit")
@click.option("--run", "run_id", metavar="ID", help="One run. Default: the whole ledger.")
@click.option("--key", "keys", metavar="PEM", multiple=True, help="Trust only these public keys.")
@click.option(
    "--checkpoint",
    "checkpoints",
    metavar="FILE",
    multiple=True,
    help="Also prove that the ledger extends this checkpoint.",
)
@click.option("--signer", metavar="KEY|NAME", default="", help="List only its completions.")
@click.option("--since", metavar="DATE", default="", help="List none before it. UTC by default.")
@click.option("--until", metavar="DATE", default="", help="List none after it.")
@options.as_json
@options.with_harness
def command(
    harness: Harness,
    run_id: str | None,
    keys: tuple[str, ...],
    checkpoints: tuple[str, ...],
    as_json: bool,
    **filters: str,
) -> int:
    """Replay the ledger through the rules, and say who signed what. Exits 1 on damage."""
    with working("Replaying"):
        audit = harness.audit(run_id, keys=keys, checkpoints=checkpoints, **filters)
    if as_json:
        print_json(audit)
        return 0 if audit.ok else 1
    for completion in audit.completions:
        say(*completion_lines(completion), *evidence_lines(completion), "")
    say(*map(problem_line, audit.problems))
    verdict = "The ledger verifies" + " and extends the checkpoint" * bool(checkpoints)
    listed = "completions" + " that match" * any(filters.values())
    counts = f"runs {audit.runs}, events {audit.events}, {listed} {len(audit.completions)}"
    say(f"{verdict if audit.ok else 'Verified up to the damage'}: {counts}.")
    return 0 if audit.ok else 1

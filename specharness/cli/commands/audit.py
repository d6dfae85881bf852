import click

from specharness.cli import options
from specharness.cli.output import print_json, say, working
from specharness.cli.status_text import completion_lines
from specharness.harness import Harness


@click.command("audit")
@click.option("--run", "run_id", metavar="ID", help="One run. Default: the whole ledger.")
@options.as_json
@options.with_harness
def command(harness: Harness, run_id: str | None, as_json: bool) -> int:
    """Replay the ledger through the rules, and say who signed what. Exits 1 on damage."""
    with working("Replaying"):
        audit = harness.audit(run_id)
    if as_json:
        print_json(audit)
        return 0 if audit.ok else 1
    for completion in audit.completions:
        say(*completion_lines(completion))
        for s in completion.obligations:
            say(f"  evidence      {s.id}: event {s.seq}, from {s.provider}, by {s.validator}")
        say("")
    for problem in audit.problems:
        say(f"Damage in run {problem.run} at event {problem.seq}: {problem.message}")
    counts = f"runs {audit.runs}, events {audit.events}, completions {len(audit.completions)}"
    say(f"{'The ledger verifies' if audit.ok else 'Verified up to the damage'}: {counts}.")
    return 0 if audit.ok else 1

import click
import msgspec

from specharness.cli import options
from specharness.cli.output import print_json, print_table, say, working
from specharness.ledger.events import Probe
from specharness.run import Run


@click.command("qualify")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@options.as_json
@options.with_run()
def command(run: Run, ids: tuple[str, ...], as_json: bool) -> int:
    """Probe the validators on a scratch copy, and record what is found. Gives no evidence.

    Exits 1 if a command is flaky, or still passes with its inputs damaged.
    """
    with working("Copying the workspace") as show:
        probes = run.qualify(*ids, progress=lambda obligation: show(f"Probing {obligation.id}"))
    weak = sum(bool(probe.findings) for probe in probes)
    if as_json:
        found = [msgspec.structs.asdict(probe) for probe in probes]
        print_json({"run": run.id, "ok": not weak, "probes": found})
    else:
        print_table(("Result", "Obligation", "Trials", "Finding"), [_row(p) for p in probes])
        advice = "; correct their blocks, then `amend`" if weak else ""
        say("", f"Findings on {weak} of {len(probes)} validators{advice}.")
    return 1 if weak else 0


def _row(probe: Probe) -> tuple[str, ...]:
    result, finding = "weak" if probe.findings else "sound", "; ".join(probe.findings)
    if not finding and any(t.case == "run 1" and t.got != "passed" for t in probe.trials):
        result, finding = "untried", "it does not pass yet, so damage to its inputs shows nothing"
    return result, probe.obligation, str(len(probe.trials)), finding

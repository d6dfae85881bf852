import click

from specharness.cli import options, reading
from specharness.cli.output import one_line, print_json, say, working
from specharness.run import Run


@click.command("why")
@click.argument("id")
@reading.at
@options.as_json
@reading.with_recorded_run
def command(run: Run, id: str, at: int | None, as_json: bool) -> None:
    """Tell how an obligation came to be in its state: what changed, after what, and what since."""
    with working("Replaying"):
        explanation = run.why(id) if at is None else run.why(id, at)
    if as_json:
        print_json(explanation)
        return
    it = explanation.obligation
    state = {"hard": it.state, "guard": "a guard"}.get(it.disposition, it.disposition)
    reason = f": {one_line(it.reason)}" if it.reason else "."
    say(f"'{id}' is {state} as of event {explanation.seq}{reason}")
    say(one_line(f"{it.source}: {it.source.text}"), "")
    for step in explanation.steps:
        say(f"{step.seq:>4}  {one_line(step.at)}  {one_line(step.text, 1000)}")
    if it.repair:
        say("", one_line(it.repair, 1000))

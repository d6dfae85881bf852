"""The command line. All that can be refused is refused before the first agent runs."""

import os
import random
import re
import shlex
import shutil
from pathlib import Path

import click
import msgspec

import specharness
from paired import table
from paired.comparison import Pair, compare
from paired.concealment import can_conceal
from paired.trials import CONDITIONS, SPEC, Terms, tasks_in, trial
from specharness import InputError, SpecHarnessError

_RESOLVED = {"resolve_path": True, "path_type": Path}


@click.command()
@click.argument("tasks", type=click.Path(exists=True, file_okay=False, **_RESOLVED))
@click.option(
    "--agent",
    "agents",
    metavar="NAME=COMMAND",
    multiple=True,
    required=True,
    help="Runs in the workspace, with the task on its standard input or in place of {prompt}. "
    "Can be repeated.",
)
@click.option(
    "--verifier",
    type=click.Path(exists=True, dir_okay=False, executable=True, **_RESOLVED),
    required=True,
    help="Runs in a copy of the finished workspace, given the task's name. Exits 0 for a pass "
    "and 1 for a failure. Its folder is hidden from the agent and the gate.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, **_RESOLVED),
    required=True,
    help="Keeps each trial's workspace, ledger and logs. Give it again to resume.",
)
@click.option("--rounds", type=click.IntRange(1), default=3, help="When governed. Default: 3.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, 1e6, min_open=True),
    default=1800.0,
    help="Seconds for a whole trial, in either condition. Default: 1800.",
)
@click.option(
    "--writable",
    type=click.Path(exists=True, resolve_path=True),
    multiple=True,
    help="A folder that the gate's sandbox may write to as well. Can be repeated.",
)
@click.option("--seed", type=click.IntRange(0), default=0, help="For the order and the bootstrap.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.pass_context
def main(context, tasks, agents, verifier, out, rounds, timeout, writable, seed, as_json):
    """Run agents raw and governed on each task in TASKS, and compare.

    A task is a folder with a spec.md and the files that the agent starts from.
    """
    terms = Terms(str(verifier), rounds, timeout, writable)
    try:
        commands = _commands(agents)
        _keep_apart(tasks, verifier.parent, out, commands)
        chosen = _startable(tasks)
        _hold_to(out, {"tasks": str(tasks), "terms": terms}, commands)
        if not can_conceal():
            click.echo("Without bubblewrap, an agent that looks can read the verifier.", err=True)
        pairs = {
            agent: [_pair(agent, command, task, terms, out, seed) for task in chosen]
            for agent, command in commands.items()
        }
    except (SpecHarnessError, OSError) as error:
        click.echo(f"Error: {error}", err=True)
        context.exit(2)
    found = compare(pairs, seed)
    texts = ("\n".join(table.lines(agent, each)) for agent, each in found.items())
    click.echo(msgspec.json.encode(found).decode() if as_json else "\n\n".join(texts))


def _pair(agent: str, command: list[str], task: Path, terms: Terms, out: Path, seed: int) -> Pair:
    """The order is drawn, so that a warm cache favours neither condition."""
    trials = {}
    for condition in random.Random(f"{seed} {agent} {task.name}").sample(CONDITIONS, 2):
        click.echo(f"{agent} on {task.name}, {condition}", err=True)
        trials[condition] = trial(agent, command, task, condition, terms, out)
    return Pair(**trials)


def _commands(agents: tuple[str, ...]) -> dict[str, list[str]]:
    """A word that leads to a file from here is made absolute, for the agent runs elsewhere."""
    commands = {}
    for agent in agents:
        name, _, line = agent.partition("=")
        try:
            words = shlex.split(line)
        except ValueError as error:
            raise InputError(f"--agent {name}: {error}") from error
        if not words or not re.fullmatch(r"\w[\w.-]*", name) or name in commands:
            raise InputError(f"--agent '{agent}': expected NAME=COMMAND, each with its own name")
        if not shutil.which(words[0]):
            raise InputError(f"--agent {name}: '{words[0]}' was not found, or cannot be executed")
        commands[name] = [
            os.path.abspath(word) if "/" in word and os.path.isfile(word) else word
            for word in words
        ]
    return commands


def _keep_apart(tasks: Path, held_out: Path, out: Path, commands: dict[str, list[str]]) -> None:
    hidden = {"TASKS": tasks, "the verifier's folder": held_out, "--out": out}
    files = {"the agent": [Path(word) for command in commands.values() for word in command]}
    files["SpecHarness"] = [Path(specharness.__file__)]
    for name, folder in hidden.items():
        others = {other: [path] for other, path in hidden.items() if other != name}
        for other, paths in (others | files).items():
            if any(path.is_relative_to(folder) for path in paths):
                raise InputError(f"{name} ({folder}) gets hidden, so {other} cannot lie in it")


def _startable(folder: Path) -> list[Path]:
    tasks = list(tasks_in(folder))
    if not tasks:
        raise InputError(f"{folder} holds no task: expected folders, each with a {SPEC}")
    for task in tasks:
        plan = specharness.compile(SPEC, folder=task)
        if not any(obligation.disposition == "hard" for obligation in plan.obligations):
            raise InputError(f"{task / SPEC} has no hard obligation; add an `obligation` block")
    return tasks


def _hold_to(out: Path, settings: dict, commands: dict[str, list[str]]) -> None:
    """Trials are resumed only under the settings with which they were run."""
    for agent, command in commands.items():
        file = out / agent / "settings.json"
        wanted = msgspec.json.encode(settings | {"command": command})
        if file.parent.exists() and not (file.exists() and file.read_bytes() == wanted):
            raise InputError(f"{file.parent} was made with other settings; choose another --out")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(wanted)

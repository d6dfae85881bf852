"""Put a call's effects to the rules, and record the answer before the call runs."""

import os
import shlex
from collections.abc import Callable, Collection, Sequence
from typing import Any

from specharness.actions import off_limits
from specharness.actions.effects import UNKNOWN, Effects
from specharness.actions.matching import Matcher, spellings
from specharness.connection import Connection
from specharness.ledger.actions import Action, Guard, Trust, Write
from specharness.ledger.commands import Command, Observe, Propose, Reconcile
from specharness.ledger.errors import RunError
from specharness.ledger.events import Authorization, Workspace
from specharness.ledger.plan import Obligation
from specharness.ledger.rules.authorization import prerequisites
from specharness.ledger.rules.guards import is_command, is_tool
from specharness.ledger.view import View

Describe = Callable[[dict[str, str]], Effects]
"""Gives a call's effects from the shell variables whose values are known."""

_KEPT = 50
"""Of the commands, words and writes that bear on no obligation, this many are recorded."""
_SHOWN_CHARACTERS = 300


def authorize_command(
    connection: Connection,
    run: str,
    command: str | Sequence[str],
    folder: str,
    trust: Trust = "cooperative",
    host: str = "",
) -> Authorization:
    """Decide and record a shell line, or a program and its arguments."""
    from specharness.actions.shell import analyse

    line = command if isinstance(command, str) else shlex.join(command)

    def describe(variables: dict[str, str]) -> Effects:
        analyse(effects := Effects("shell", line), line, folder, variables)
        return effects

    return authorize(connection, run, describe, trust, host)


def authorize(
    connection: Connection, run: str, describe: Describe, trust: Trust, host: str
) -> Authorization:
    def propose(view: View) -> list[Command]:
        if (workspace := view.summary.workspace) is None:
            raise RunError(f"run {run} has no workspace")
        action = _action(describe(_variables(connection, workspace)), view, workspace, connection)
        observed = _observed(connection, view, workspace, prerequisites(view, action))
        return [*observed, Propose(action, host, trust)]

    decided = connection.projected(run, lambda journal: journal.transact(propose))[-1].event
    assert isinstance(decided, Authorization)
    return decided


def _variables(connection: Connection, workspace: Workspace) -> dict[str, str]:
    roots = ("CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "OPENHANDS_PROJECT_DIR")
    return {
        **dict.fromkeys(roots, workspace.root),
        "HOME": os.path.expanduser("~"),
        "TMPDIR": os.environ.get("TMPDIR", "/tmp"),
        "SPECHARNESS_HOME": str(connection.home.path),
        "SPECHARNESS_LEDGER": connection.ledger if connection.ledger.startswith("/") else UNKNOWN,
    }


def _observed(
    connection: Connection, view: View, workspace: Workspace, needed: list[Obligation]
) -> list[Command]:
    if not needed:
        return []
    from specharness.workspace.observer import Observer

    scan = Observer(workspace, view.obligations(), connection.home.secret).scan()
    return [Observe(scan.readings(needed)), Reconcile()]


def _action(effects: Effects, view: View, workspace: Workspace, connection: Connection) -> Action:
    guards = [obligation.guard for obligation in view.guarded() if obligation.guard]
    objection = off_limits.objection(effects, view.summary, connection)
    kept = {
        number: tuple(map(_cut, command if guarded else command[:_KEPT]))
        for number, command in enumerate(effects.commands)
        if (guarded := _is_guarded(effects, command, guards)) or number < _KEPT
    }
    commands = tuple(kept.values())
    action = Action(effects.tool, _cut(effects.summary), commands=commands)
    return Action(
        tool=_cut(effects.tool),
        summary=action.summary,
        writes=_writes(effects, view, workspace, guards, prerequisites(view, action), kept),
        commands=commands,
        arguments=_arguments(effects, guards),
        unclear=_cut(effects.unclear),
        off_limits=_storable(objection),
    )


def _is_guarded(effects: Effects, command: Sequence[str], guards: list[Guard]) -> bool:
    rules = [guard.command for guard in guards if is_command(guard.command[:1], command)]
    operands = [word for word in command if not word.startswith("-")]
    if any(UNKNOWN in word for rule in rules for word in operands[: len(rule)]):
        effects.doubt(f"the arguments of {command[0]} are known only when it runs")
    return any(is_command(rule, command) for rule in rules)


def _writes(
    effects: Effects,
    view: View,
    workspace: Workspace,
    guards: list[Guard],
    needed: list[Obligation],
    kept: Collection[int],
) -> tuple[Write, ...]:
    if not effects.touches:
        return ()
    matcher = Matcher(view, workspace)
    protected = dict.fromkeys(name for guard in guards for name in guard.resources)
    decisive = protected | dict.fromkeys(name for o in needed for name in o.resources)
    failing = [name for o in view.failed() for name in o.inputs + o.outputs if name not in decisive]
    writes: dict[Write, None] = {}
    for touch in effects.touches:
        paths = spellings(touch)
        names = {r: name for r in decisive if (name := matcher.reached(r, touch, paths))}
        if names or len(writes) < _KEPT:
            targeted = (name for name in failing if matcher.may_reach(name, paths))
            resources = tuple(dict.fromkeys([*names, *targeted]))
            target = next(iter(names.values()), None) or matcher.name(paths[0])
            after = sum(number < touch.after for number in kept)
            writes[Write(target, resources, after)] = None
    return tuple(writes)


def _arguments(effects: Effects, guards: list[Guard]) -> dict[str, Any]:
    """Only what a guard names is recorded. A dot in a name leads into a table."""
    found = {}
    for guard in guards:
        for name in (*guard.arguments, *guard.unless) if is_tool(guard, effects.tool) else ():
            value: Any = effects.arguments
            for key in [name] if name in value else name.split("."):
                value = value.get(key) if isinstance(value, dict) else None
            if value is not None:
                found[name] = value
    return found


def _cut(text: str) -> str:
    return _storable(text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}...")


def _storable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()

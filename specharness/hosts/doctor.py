"""Find out whether a workspace's hooks are installed, can answer, and have fired."""

import json
import os
import shlex
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

import msgspec

from specharness.connection import Connection
from specharness.finding import nearest
from specharness.hosts import settings
from specharness.hosts.protocols import HOSTS, PROBE, USUAL_SECONDS, Host
from specharness.ledger.actions import Policy, Trust
from specharness.ledger.errors import InputError
from specharness.ledger.events import Authorization, Session
from specharness.run import Run
from specharness.sandbox.bubblewrap import choose


class HostReport(msgspec.Struct, frozen=True):
    """`fired` is when the host last called the hook in the open run, or None."""

    host: str
    settings: str
    installed: bool
    fired: str | None
    problems: tuple[str, ...]


class Diagnosis(msgspec.Struct, frozen=True):
    """`trust` applies to an agent behind hooks. `no_sandbox` says why `run` would be no better."""

    ok: bool
    workspace: str
    run: str | None
    trust: Trust
    no_sandbox: str
    hosts: tuple[HostReport, ...]


def workspace_of(connection: Connection) -> str:
    """The folder of the open run that covers this one, or else this one."""
    found = nearest(connection, ".")
    return found.root if found and found.open else os.path.realpath(".")


def diagnose(connection: Connection, names: tuple[str, ...] = ()) -> Diagnosis:
    """Of the named hosts, or else of those that have the hook."""
    root, found = workspace_of(connection), nearest(connection, ".")
    run = found.id if found and found.open else None
    policy = connection.projected(run, lambda j: j.view.summary.policy, "read") if run else Policy()
    fired = {
        record.event.host: record.at
        for record in (Run(connection, run).log() if run else ())
        if isinstance(record.event, Authorization | Session)
    }
    reports = [
        _report(connection, HOSTS[name], root, run, fired.get(name)) for name in names or HOSTS
    ]
    shown = tuple(r for r in reports if names or r.installed or r.problems or r.fired)
    sandbox = choose(msgspec.structs.replace(policy, sandbox="auto"), [root])
    lacking = sandbox if isinstance(sandbox, str) else ""
    return Diagnosis(
        ok=bool(shown) and all(report.installed and not report.problems for report in shown),
        workspace=root,
        run=run,
        trust="cooperative",
        no_sandbox="the sandbox is switched off" if policy.sandbox == "off" else lacking,
        hosts=shown,
    )


def _report(
    connection: Connection, host: Host, root: str, run: str | None, fired: str | None
) -> HostReport:
    commands: dict[str, str] = {}
    try:
        commands = settings.commands(settings.read(Path(root, host.settings)))
        problems = list(_problems(connection, host, root, run, commands)) if commands else []
    except InputError as error:
        problems = [str(error)]
    return HostReport(host.name, host.settings, bool(commands), fired, tuple(problems))


def _problems(
    connection: Connection, host: Host, root: str, run: str | None, commands: dict[str, str]
) -> Iterator[str]:
    again = f"run `specharness install {host.name}` again"
    for path in settings.files(host, root):
        if settings.is_switched_off(settings.read(path)):
            yield f"{path} switches all hooks off"
    if missing := [event for event in host.events if event not in commands]:
        yield f"there is no hook for {', '.join(missing)}; {again}"
        return
    # Only a command that `install` would write is run: the agent may have written the file.
    call = settings.call(connection, host, root, _python(commands["SessionStart"]))
    if any(
        commands[e] != settings.handler(host, m, call)["command"] for e, m in host.events.items()
    ):
        yield f"the hook names another program, workspace, state folder or ledger; {again}"
    elif trouble := _probe(call, root, run):
        yield f"the hook does not answer: {trouble}"
    if host.name == "codex":
        yield from _codex_problems(Path(root, host.settings))


def _python(command: str) -> str:
    """One environment has several names for its interpreter."""
    folder = os.path.dirname(sys.executable)
    names = (f"{folder}/python{end}" for end in ("", "3", f"3.{sys.version_info.minor}"))
    return next((n for n in names if command.startswith(f"{shlex.quote(n)} ")), sys.executable)


def _probe(call: str, root: str, run: str | None) -> str:
    try:
        done = subprocess.run(
            ["/bin/sh", "-c", call],
            input=json.dumps({"hook_event_name": PROBE, "cwd": root}),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=USUAL_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return "it ran out of time"
    expected = json.dumps({"run": run} if run else {})
    sound = not done.returncode and not done.stderr and done.stdout.strip() == expected
    return "" if sound else done.stderr.strip() or f"it exited {done.returncode}: {done.stdout}"


def _codex_problems(hooks: Path) -> Iterator[str]:
    """Codex keeps the user's approvals in its own settings, and skips hooks that have none."""
    path = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")
    try:
        config = tomllib.loads(path.read_text("utf-8-sig")) if path.is_file() else {}
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {error}") from error
    approved = ""
    match config:
        case {"hooks": {"state": dict(state)}}:
            approved = "\n".join(state)
    if lacking := [e for e in ("pre_tool_use", "stop") if f"{hooks}:{e}:" not in approved]:
        yield f"{path} holds no approval of {' or '.join(lacking)}; give it in Codex with `/hooks`"

import click

from specharness.cli import options
from specharness.cli.output import print_json, say
from specharness.connection import Connection
from specharness.hosts.doctor import Diagnosis, HostReport, diagnose
from specharness.hosts.protocols import HOSTS


@click.command("doctor")
@click.argument("hosts", nargs=-1, type=click.Choice(list(HOSTS)))
@options.as_json
@options.with_connection
def command(connection: Connection, hosts: tuple[str, ...], as_json: bool) -> int:
    """Show whether the hooks work and have fired, and which trust level applies.

    Exits 0 if hooks are installed and nothing is wrong with them.
    """
    found = diagnose(connection, hosts)
    if as_json:
        print_json(found)
    else:
        say(*_overview(found), *(line for host in found.hosts for line in _host(host, found)))
    return 0 if found.ok else 1


def _overview(found: Diagnosis) -> list[str]:
    under_run = f"cooperative too, as {found.no_sandbox}" if found.no_sandbox else "sandboxed"
    lines = [
        f"Workspace  {found.workspace}",
        f"Run        {found.run or 'none is open, so the hooks permit everything'}",
        f"Trust      {found.trust} behind hooks; under `specharness run`, {under_run}",
    ]
    return lines if found.hosts else [*lines, "", "No hooks are installed: `specharness install`."]


def _host(report: HostReport, found: Diagnosis) -> list[str]:
    state = f"installed in {report.settings}" if report.installed else "not installed"
    lines = ["", f"{report.host}: {state}", *(f"  Problem: {text}" for text in report.problems)]
    if report.installed and not report.problems:
        lines.append("  The hook answers when it is called.")
    if report.fired:
        lines.append(f"  The agent last called it at {report.fired}.")
    elif report.installed and found.run:
        lines += ["  The agent has not called it in this run.", f"  {HOSTS[report.host].advice}"]
    return lines

import os

import click

from specharness.actions.gate import authorize_command
from specharness.cli import options, policy_options
from specharness.connection import Connection
from specharness.harness import Harness
from specharness.supervisor.remote import refuse_nesting
from specharness.supervisor.supervision import Job, Supervisor


@click.command("exec", context_settings={"allow_interspersed_args": False})
@click.argument("words", metavar="-- COMMAND...", nargs=-1, required=True)
@options.run_id
@options.with_connection
def command(connection: Connection, words: tuple[str, ...], run_id: str | None) -> int | None:
    """Authorize a command, run it in the sandbox, and observe what it changed.

    Exits as the command did, or 1 if it is blocked.
    """
    refuse_nesting()
    with Harness(connection.home.path, connection.ledger) as harness:
        run = harness.find() if run_id is None else harness.run(run_id)
    supervisor = Supervisor(connection, run.id)
    policy_options.note_missing_sandbox(supervisor.sandbox)
    decided = authorize_command(connection, run.id, words, os.getcwd(), supervisor.trust, "exec")
    if decided.decision == "block":
        policy_options.note(decided.reason)
        return 1
    if not supervisor.journal.view.summary.enforcement:
        supervisor.audit_closure()
    return supervisor.execute(Job(words, os.getcwd()), "exec")

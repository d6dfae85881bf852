"""Run commands on a run's behalf: in the sandbox if there is one, observed before and after."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple

from specharness.connection import Connection
from specharness.ledger.errors import InputError, RunError
from specharness.ledger.events import Closure
from specharness.sandbox import custody, trusted
from specharness.sandbox.bubblewrap import TRIES, Launch, choose, level
from specharness.sandbox.closure import audit_closure
from specharness.sandbox.layout import Layout, allowed, layout_of
from specharness.supervisor import client
from specharness.supervisor.server import serving
from specharness.workspace.observer import Observer

_KEEPER = (sys.executable, "-I", "-S", str(Path(__file__).with_name("keeper.py")))
_ENV = "/usr/bin/env"
"""Starts the command, and says 126 or 127 if it cannot, as a shell would."""
_LONGEST_SOCKET_FOLDER = 70
_GRACE_SECONDS = 10


class Job(NamedTuple):
    """A command to supervise. Streams that are left out are this process's own.

    `files` are offered for reading: each is the name of a variable that gets the file's path.
    """

    command: Sequence[str]
    folder: str
    variables: Mapping[str, str] = {}
    files: Mapping[str, str] = {}
    input: IO[bytes] | None = None
    output: int | None = None
    timeout: float | None = None


class Supervisor:
    """`sandbox` is the reason why there is none, if there is none."""

    def __init__(self, connection: Connection, run: str) -> None:
        self._connection = connection
        self.journal = connection.replayed(run)
        summary = self.journal.view.summary
        if summary.closed:
            raise RunError(f"run {run} is closed")
        if summary.workspace is None or summary.workspace.machine != connection.home.machine:
            raise RunError(f"run {run} has no workspace on this machine")
        self.workspace = summary.workspace
        self.sandbox = choose(summary.policy, allowed(self.journal.view, self.workspace))
        self.trust = level(self.sandbox)

    def audit_closure(self) -> Closure:
        """Try the paths to each protected effect, and record the result."""
        sandbox = None if isinstance(self.sandbox, str) else self.sandbox
        closure = audit_closure(self.journal.view, self.workspace, self._layout(), sandbox)
        self.journal.commit(closure)
        return closure

    def execute(self, job: Job, detail: str) -> int | None:
        """The exit status as a shell gives it, or None after a time-out. No process is left."""
        connection, view = self._connection, self.journal.view
        observer = Observer(self.workspace, view.obligations(), connection.home.secret)
        with (
            _shared_folder() as shared,
            custody.stretch(connection, self.journal, observer, self.trust, detail),
            serving(f"{shared}/socket", connection, view.run, self.trust),
        ):
            seen_at = shared if isinstance(self.sandbox, str) else client.INSIDE
            variables = trusted.without_secrets(connection, os.environ) | dict(job.variables)
            variables |= {client.VARIABLE: f"{seen_at}/socket", "PWD": job.folder}
            for name, text in job.files.items():
                Path(shared, name).write_text(text, "utf-8")
                variables[name] = f"{seen_at}/{name}"
            return self._confined(job, variables, shared)

    def _confined(self, job: Job, variables: dict[str, str], shared: str) -> int | None:
        command = [_ENV, "--", *job.command]
        if isinstance(self.sandbox, str):
            return _finished(job, Launch([*_KEEPER, *command], variables))
        for _ in range(TRIES):
            layout = self._layout()
            status, ran = self.sandbox.run(
                layout._replace(needed=(*layout.needed, *job.command)),
                command,
                job.folder,
                variables,
                lambda launch: _finished(job, launch),
                ["--ro-bind", shared, client.INSIDE],
            )
            if ran or status != 1:
                return status
        raise RunError("the sandbox could not be set up; bubblewrap has said why")

    def _layout(self) -> Layout:
        layout = trusted.with_own_code(layout_of(self.journal.view, self.workspace))
        return layout._replace(hidden=trusted.secrets(self._connection))


def require_program(command: Sequence[str]) -> None:
    if "=" not in command[0] and not shutil.which(command[0]):
        raise InputError(f"the agent '{command[0]}' was not found, or cannot be executed")


def _shared_folder() -> TemporaryDirectory[str]:
    """The address of a socket holds about a hundred bytes."""
    long = len(os.fsencode(os.environ.get("TMPDIR", ""))) > _LONGEST_SOCKET_FOLDER
    return TemporaryDirectory(prefix="specharness-", dir="/tmp" if long else None)


def _finished(job: Job, launch: Launch) -> int | None:
    """Bubblewrap and the keeper both take all their processes along when they are told to end."""
    with subprocess.Popen(
        launch.command,
        cwd=job.folder,
        env=launch.variables,
        pass_fds=launch.descriptors,
        stdin=job.input,
        stdout=job.output,
        start_new_session=True,
    ) as process:
        try:
            with suppress(subprocess.TimeoutExpired):
                status = process.wait(job.timeout)
                return 128 - status if status < 0 else status
            return None
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_GRACE_SECONDS)
            process.kill()

"""Find a bubblewrap that works here, and run a command in it."""

import os
import select
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from functools import cache
from tempfile import TemporaryFile
from typing import NamedTuple, TypeVar

import msgspec

from specharness.ledger.actions import Policy, Trust
from specharness.ledger.errors import RunError
from specharness.sandbox import caches
from specharness.sandbox.layout import Layout, within
from specharness.sandbox.mounts import TEMPORARY, Mounts
from specharness.workspace.programs import installed

T = TypeVar("T")

TRIES = 3
"""Setting up fails if a path goes away between our look at it and its mount."""

_SCOPE = (sys.executable, "-I", "-S", os.path.join(os.path.dirname(__file__), "scope.py"))
_ALWAYS = ("--unshare-pid", "--unshare-ipc", "--die-with-parent", "--new-session")
_AS_USER = ("--unshare-user", "--cap-drop", "ALL")
# Root keeps what it needs to work on other users' files. None of these gets past a mount.
_ROOT_KEEPS = ("CHOWN", "DAC_OVERRIDE", "FOWNER", "KILL", "NET_BIND_SERVICE", "SETGID", "SETUID")
_AS_ROOT = ("--cap-drop", "ALL", *(o for name in _ROOT_KEEPS for o in ("--cap-add", f"CAP_{name}")))
_PATIENCE_SECONDS = 30


class Launch(NamedTuple):
    """A process to start. It must inherit the `descriptors`."""

    command: Sequence[str]
    variables: Mapping[str, str]
    descriptors: Sequence[int] = ()


class Bubblewrap(NamedTuple):
    """A way to call bubblewrap that was seen to work."""

    call: tuple[str, ...]
    overlays: bool

    def run(
        self,
        layout: Layout,
        command: Sequence[str],
        folder: str,
        variables: Mapping[str, str],
        start: Callable[[Launch], T],
        options: Sequence[str] = (),
    ) -> tuple[T, bool]:
        """What `start` returned, and whether the command got as far as an exit status of its own.

        Bubblewrap exits 1 when it fails itself, which must not pass for the command's answer.
        When this returns, no process of the sandbox is left.
        """
        home = variables.get("HOME", "")
        layout = layout._replace(needed=(*layout.needed, folder, *_named(variables)))
        moved = caches.variables(home, layout, self.overlays, TEMPORARY)
        given = {**moved, **variables, "TMPDIR": TEMPORARY}
        with (
            closing(Mounts(layout, home, self.overlays)) as mounts,
            TemporaryFile() as settings,
            TemporaryFile() as report,
        ):
            words = [*mounts.options, *options, "--chdir", folder, "--clearenv"]
            words += [word for pair in given.items() for word in ("--setenv", *pair)]
            settings.write(b"".join(os.fsencode(word) + b"\0" for word in words))
            settings.seek(0)
            own = (settings.fileno(), report.fileno())
            line = [*self.call, "--args", f"{own[0]}", "--json-status-fd", f"{own[1]}", "--"]
            try:
                result = start(
                    Launch([*line, *command], _outside(layout), [*mounts.descriptors, *own])
                )
            finally:
                report.seek(0)
                facts = {k: v for row in report for k, v in msgspec.json.decode(row).items()}
                if "child-pid" in facts:
                    _outlast(facts["child-pid"])
        return result, "exit-code" in facts


def choose(policy: Policy, writable: Sequence[str]) -> Bubblewrap | str:
    """The sandbox, or why there is none. A program that the agent could have written is not it."""
    if policy.sandbox == "off":
        return "the sandbox is switched off"
    programs = installed("bwrap")
    found: Bubblewrap | str = "bubblewrap is not installed"
    if program := next((path for path in programs if not within(path, writable)), None):
        found = _probed(program, os.path.expanduser("~"))
    elif programs:
        found = f"{programs[0]} lies where the agent can write"
    if isinstance(found, str) and policy.sandbox == "required":
        raise RunError(f"the sandbox is required, but {found}")
    return found


def level(sandbox: Bubblewrap | str) -> Trust:
    return "cooperative" if isinstance(sandbox, str) else "sandboxed"


@cache
def _probed(program: str, home: str) -> Bubblewrap | str:
    def attempt(launch: Launch) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(
            launch.command,
            env=launch.variables,
            pass_fds=launch.descriptors,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_PATIENCE_SECONDS,
        )

    if not os.path.exists("/proc/net/unix"):
        return "bubblewrap needs Linux, with /proc"
    layout = Layout(protected=(os.path.realpath("/usr"),))
    for identity in (_AS_USER,) if os.geteuid() else (_AS_ROOT, _AS_USER):
        for overlays in (True, False):
            way = Bubblewrap((*_SCOPE, program, *_ALWAYS, *identity), overlays)
            try:
                done, ran = way.run(layout, ["/bin/sh", "-c", ""], "/", {"HOME": home}, attempt)
            except (OSError, subprocess.TimeoutExpired) as error:
                return f"bubblewrap does not work here ({error})"
            if ran and not done.returncode and (caches.existing(home) or not overlays):
                return way
    said = done.stderr.decode(errors="replace").strip() or f"exit {done.returncode}"
    return f"bubblewrap does not work here ({said})"


def _outside(layout: Layout) -> dict[str, str]:
    """The variables of bubblewrap itself. The command's could make it load the agent's library."""
    folders = [at for at in os.environ.get("LD_LIBRARY_PATH", "").split(":") if at.startswith("/")]
    safe = [at for at in folders if not within(os.path.realpath(at), layout.writable)]
    return {"LD_LIBRARY_PATH": ":".join(safe)} if safe else {}


def _named(variables: Mapping[str, str]) -> list[str]:
    """The paths in the variables, and the interpreters to which a virtual environment links."""
    unwanted = ("OLDPWD", "TMPDIR", "XDG_RUNTIME_DIR")
    paths = [at for k, value in variables.items() if k not in unwanted for at in value.split(":")]
    return paths + [f"{folder}/python" for folder in variables.get("PATH", "").split(":")]


def _outlast(first_process: int) -> None:
    """The first process of a namespace ends only after all the others."""
    with suppress(OSError):
        descriptor = os.pidfd_open(first_process)
        try:
            waiting = select.poll()
            waiting.register(descriptor, select.POLLIN)
            waiting.poll(_PATIENCE_SECONDS * 1000)
        finally:
            os.close(descriptor)

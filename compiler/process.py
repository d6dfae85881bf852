"""Run a validator's process: in a group of its own, with bounded output and a time limit."""

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

CAPTURED_BYTES = 64 << 10
DEFAULT_TIMEOUT = 600.0
_POLL_SECONDS = 0.02


class Execution(NamedTuple):
    """`status` is negative after a signal and None after a time-out. `output` is the last part."""

    status: int | None
    output: str
    timeout: float


def shell(line: str) -> list[str]:
    """Bash where there is one, because that is the shell that people write their lines for."""
    return ["/bin/bash" if os.path.exists("/bin/bash") else "/bin/sh", "-c", line]


def execute(
    command: Sequence[str],
    folder: Path,
    variables: Mapping[str, str],
    timeout: float,
    descriptors: Sequence[int] = (),
) -> Execution:
    """No process of the group outlives the call, however it ends."""
    deadline = time.monotonic() + timeout
    output = bytearray()
    with (
        subprocess.Popen(
            command,
            cwd=folder,
            env=variables,
            pass_fds=descriptors,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as process,
        selectors.DefaultSelector() as selector,
    ):
        assert process.stdout
        selector.register(process.stdout, selectors.EVENT_READ)
        try:
            # The end of the output is no sign of the end: a background child may hold the pipe.
            while process.poll() is None and time.monotonic() < deadline:
                if selector.get_map():
                    _collect(selector, output, _POLL_SECONDS)
                else:
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(deadline - time.monotonic())
            status = process.returncode
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
        _collect(selector, output, 0)
    return Execution(status, output.decode(errors="replace"), timeout)


def _collect(selector: selectors.BaseSelector, output: bytearray, seconds: float) -> None:
    for key, _ in selector.select(seconds):
        if chunk := os.read(key.fd, 1 << 20):
            output += chunk
            del output[:-CAPTURED_BYTES]
        else:
            selector.unregister(key.fd)

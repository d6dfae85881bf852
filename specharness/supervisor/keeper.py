"""Run a command, and end every process that it leaves: `python -I -S keeper.py COMMAND...`.

This stands in for a sandbox's process namespace. On Linux it adopts all orphans, so a daemon is
found too. Elsewhere it ends the command's process group.
"""

import ctypes
import os
import signal
import sys
from contextlib import suppress
from glob import glob

_SET_PARENT_DEATH_SIGNAL, _SET_CHILD_SUBREAPER = 1, 36


def main(command: list[str]) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform == "linux":
        prctl = ctypes.CDLL(None).prctl
        prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGTERM, 0, 0, 0)
    restored = (signal.SIGPIPE, signal.SIGXFSZ)
    child = os.posix_spawn(command[0], command, os.environ, setsid=True, setsigdef=restored)
    try:
        while (ended := os.wait())[0] != child:
            pass
        status = os.waitstatus_to_exitcode(ended[1])
    except KeyboardInterrupt:
        status = -signal.SIGTERM
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        with suppress(OSError):
            os.killpg(child, signal.SIGKILL)
        _end_adopted()
    return 128 - status if status < 0 else status


def _end_adopted() -> None:
    """Each that ends hands its own children to us, so go on until none is left."""
    while killed := [pid for pid in _children() if _killed(pid)]:
        for pid in killed:
            os.waitpid(pid, 0)


def _children() -> list[int]:
    children = []
    for path in glob("/proc/[0-9]*/stat"):
        with suppress(OSError, IndexError), open(path, "rb") as file:
            if int(file.read().rpartition(b")")[2].split()[1]) == os.getpid():
                children.append(int(path.split("/")[2]))
    return children


def _killed(pid: int) -> bool:
    with suppress(PermissionError):
        os.kill(pid, signal.SIGKILL)
        return True
    return False


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

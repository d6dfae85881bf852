"""Keep folders from an agent and from the gate, in both conditions alike."""

import shutil
import subprocess
from collections.abc import Iterable
from functools import cache
from pathlib import Path

_WHOLE_MACHINE = ("--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "--die-with-parent")


@cache
def can_conceal() -> bool:
    program = shutil.which("bwrap")
    trial = [program, *_WHOLE_MACHINE, "true"]
    return bool(program) and subprocess.run(trial, capture_output=True).returncode == 0


def concealing(hidden: Iterable[Path], kept: Path) -> list[str]:
    """Words to put before a command, which then finds those folders empty but for `kept`."""
    if not can_conceal():
        return []
    masks = [word for folder in hidden for word in ("--tmpfs", str(folder))]
    return ["bwrap", *_WHOLE_MACHINE, *masks, "--bind", str(kept), str(kept), "--"]

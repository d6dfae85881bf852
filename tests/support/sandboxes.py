"""A machine with a working sandbox, or without one, and ways to look at what a sandbox left."""

import os
import shutil
import sys
from pathlib import Path

from specharness import Policy
from specharness.sandbox.bubblewrap import choose
from support.needs import require


def require_sandbox():
    sandbox = choose(Policy(), ())
    require(not isinstance(sandbox, str), sandbox)
    return sandbox


def bubblewrap_that_fails(folder):
    """Variables for a machine whose kernel denies namespaces."""
    return _first_on_path(
        folder, "echo 'bwrap: No permissions to create new namespace' >&2; exit 1"
    )


def bubblewrap_without_overlays(folder):
    """Variables for a machine with a version before 0.11."""
    refusal = 'for word; do [ "$word" = --tmp-overlay ] && exit 1; done'
    return _first_on_path(folder, f'{refusal}; exec {shutil.which("bwrap")} "$@"')


def _first_on_path(folder, script):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "bwrap").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "bwrap").chmod(0o755)
    return {"PATH": f"{folder}:{os.environ['PATH']}"}


def daemon(mark):
    """A shell line that leaves a process in a session of its own, with the mark in its name."""
    code = "import os, time; os.setsid(); open('started', 'w'); time.sleep(60)"
    start = f'({sys.executable} -S -c "{code}" {mark} >/dev/null 2>&1 &)'
    return f"{start}; until [ -e started ]; do sleep 0.02; done"


def survivors(mark):
    def has_mark(path):
        try:
            return mark.encode() in path.read_bytes().split(b"\0")
        except OSError:
            return False

    return [path.parent.name for path in Path("/proc").glob("[0-9]*/cmdline") if has_mark(path)]

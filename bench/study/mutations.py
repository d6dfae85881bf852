"""Changes made after everything has passed, by the kind of dependency that they aim at.

Some leave the work correct and some break it. None says what it affects: the oracle finds that.
"""

import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from study.pipeline import LINTER, MODE
from study.subjects import write

if TYPE_CHECKING:
    from study.freshness import Experiment

Mutation = Callable[["Experiment"], object]


def _append(file: Path, text: str = "\n") -> None:
    with file.open("a") as stream:
        stream.write(text)


def _edit_unseen(file: Path) -> None:
    """One byte changes, while the size, the inode and the time of modification do not."""
    stat, content = file.stat(), bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)
    os.utime(file, ns=(stat.st_atime_ns, stat.st_mtime_ns))


def _link_to_copy(file: Path) -> None:
    file.symlink_to(file.rename(file.with_name(f"copy-of-{file.name}")).name)


def _write_again(file: Path) -> None:
    os.replace(shutil.copy(file, file.with_name("again")), file)


def _seen_and_put_back(on: "Experiment") -> None:
    before = (file := on.at("config/main.ini")).read_bytes()
    _append(file)
    on.let_observe()
    file.write_bytes(before)


def _checked_alone(on: "Experiment") -> None:
    _append(on.at("config/local.ini"))
    on.check_alone("settings")


KINDS: dict[str, dict[str, Mutation]] = {
    "artifacts": {
        "a newline is added": lambda on: _append(on.output()),
        "a byte changes, with the same size and time": lambda on: _edit_unseen(on.output()),
        "it is emptied": lambda on: on.output().write_bytes(b""),
        "it is removed": lambda on: on.output().unlink(),
        "it is made executable": lambda on: on.output().chmod(0o755),
        "it becomes a link to a copy": lambda on: _link_to_copy(on.output()),
    },
    "inputs": {
        "a given file is edited": lambda on: _append(on.given()),
        "the same, with the same size and time": lambda on: _edit_unseen(on.given()),
        "a given file is removed": lambda on: on.given().unlink(),
        "a new file matches a glob": lambda on: write(on.at("config/new.ini"), "level = 3\n"),
        "a dotfile appears in a folder": lambda on: write(on.at("notes/deep/.draft"), "Later.\n"),
        "a link's target is edited": lambda on: _append(on.at("elsewhere/linked.txt")),
    },
    "validators": {
        "its script is edited": lambda on: _append(on.at("tools/pack.sh"), "# Tidied.\n"),
        "its script now fails": lambda on: _append(on.at("tools/settings.sh"), "exit 1\n"),
        "its program is upgraded": lambda on: _append(on.at(f"/later/{LINTER}"), "# Version 2.\n"),
        "its program is shadowed": lambda on: write(on.at(f"/sooner/{LINTER}"), "#!/bin/sh\n"),
        "a conftest.py appears": lambda on: write(on.at("conftest.py"), "# Nothing yet.\n"),
        "its command is amended": lambda on: on.amend("linted", run=f"{LINTER} ./notes"),
    },
    "environment": {
        "a variable changes": lambda on: os.environ.update({MODE: "other"}),
        "a variable turns bad": lambda on: os.environ.update({MODE: "broken"}),
        "a variable is unset": lambda on: os.environ.pop(MODE),
        "a package is installed": lambda on: write(
            on.at(".venv/lib/python3/site-packages/a.py"), ""
        ),
        "a lock file appears": lambda on: write(on.at("uv.lock"), "version = 1\n"),
    },
    "prerequisites": {
        "its output is edited": lambda on: _append(on.at("build/sums")),
        "its output is removed": lambda on: shutil.rmtree(on.at("build")),
        "its input is edited": lambda on: _append(on.at("notes/plan.txt")),
        "its input turns bad": lambda on: _append(on.at("config/main.ini"), "broken\n"),
        "its input changes, is seen, and is put back": _seen_and_put_back,
        "it alone gets new evidence": _checked_alone,
    },
}

CONTROLS: dict[str, Mutation] = {
    "a file is touched": lambda on: on.output().touch(),
    "a file is written again with the same bytes": lambda on: _write_again(on.output()),
    "an undeclared variable changes": lambda on: os.environ.update(STUDY_OTHER="1"),
    "a tool's cache is written": lambda on: write(on.at(".pytest_cache/v/entry"), "{}"),
    "a file outside the workspace appears": lambda on: write(on.at("/unrelated.txt"), "Hello.\n"),
}
"""Changes that should make nothing stale."""

"""Run a client with no network but loopback, an empty environment, a scratch home, a dummy key."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from support.agents import model
from support.needs import program

SECONDS = 600


class Conversation(NamedTuple):
    """`heard` holds the text of each request that reached the model."""

    status: int
    output: str
    heard: list[str]


def converse(client, project, turns, command, *, folder=None, variables=None):
    """The model plays `turns`, and after them says that it is done for as long as it is asked."""
    scratch = project.root.parent
    home, temporary = scratch / "home", scratch / "temporary"
    script, heard = scratch / "script.json", scratch / "heard.jsonl"
    home.mkdir()
    temporary.mkdir()
    script.write_text(json.dumps(turns))
    heard.touch()
    programs = [os.path.dirname(at) for at in (sys.executable, program("node"))]
    environment = {
        "PATH": os.pathsep.join([*programs, "/usr/bin", "/bin"]),
        "HOME": str(home),
        "TMPDIR": str(temporary),
        "LANG": "C.UTF-8",
        "SHELL": "/bin/bash",
        "TERM": "dumb",
        **client.configure(home, project.root),
        **(variables or {}),
    }
    isolated = [program("unshare"), "--net", *(["--map-root-user"] if os.geteuid() else [])]
    contained = ["--pid", "--fork", "--kill-child", "--mount-proc"]
    loopback = ["/bin/sh", "-c", f'{program("ip")} link set lo up && exec "$@"', "sh"]
    served = [sys.executable, "-P", Path(model.__file__), script, heard]
    done = subprocess.run(
        [*isolated, *contained, *loopback, *served, *command],
        cwd=folder or project.root,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        timeout=SECONDS,
    )
    return Conversation(done.returncode, done.stdout, heard.read_text().splitlines())

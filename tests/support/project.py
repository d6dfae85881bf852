"""A scratch workspace with a state folder of its own, driven as a user would."""

import json
import os
import subprocess
import sys
from pathlib import Path

from specharness import Harness


class Result(subprocess.CompletedProcess):
    @property
    def json(self):
        return json.loads(self.stdout)


class Project:
    def __init__(self, root, home):
        self.root, self.home = Path(root), Path(home)
        self.root.mkdir(parents=True, exist_ok=True)
        self.ledger = self.home / "ledger.db"
        self.harness = Harness(self.home, actor="tester")

    def write(self, name, content=""):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def start(self, spec, **options):
        """Through the Python API, which is quicker than `cli`."""
        self.write("spec.md", spec)
        return self.harness.start("spec.md", folder=self.root, **options)

    def signed(self, spec, **options):
        run = self.start(spec, **options)
        run.check()
        status = run.finalize()
        assert status.completion, status.unmet
        return run

    def cli(self, *arguments, expect=None, cwd=None, env=None, input=None):
        """Run the command in a process of its own. No input may earn a traceback."""
        done = subprocess.run(
            [sys.executable, "-P", "-m", "specharness", *map(str, arguments)],
            cwd=cwd or self.root,
            env={**os.environ, "SPECHARNESS_HOME": str(self.home), **(env or {})},
            input=input or "",
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        said = done.stdout + done.stderr
        assert "Traceback" not in done.stderr, said
        assert "internal error" not in done.stderr, said
        assert expect is None or done.returncode == expect, f"exit {done.returncode}\n{said}"
        return Result(done.args, done.returncode, done.stdout, done.stderr)

    def git(self, *arguments):
        who = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        subprocess.run(["git", *who, *arguments], cwd=self.root, check=True, capture_output=True)


def states(status):
    return {o.id: o.state for o in status.obligations if o.disposition == "hard"}


def events(run, kind):
    return [record.event for record in run.log() if record.type == kind]

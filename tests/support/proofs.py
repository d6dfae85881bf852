"""Open, alter and sign statements; make SSH keys; edit a ledger as someone with the file could."""

import base64
import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from specharness.home import Home
from specharness.proof.envelope import signed
from support.needs import program


def statement(envelope):
    return json.loads(base64.b64decode(json.loads(envelope)["payload"]))


def resigned(project, opened):
    """What a dishonest holder of the key could sign."""
    kind = opened["predicateType"].split(":")[2]
    return signed(kind, opened["subject"], opened["predicate"], Home(project.home).key())


def ssh_key(path, passphrase="", kind="ed25519"):
    """The private key's file, and the line of its public half."""
    options = ["-q", "-t", kind, "-a", "1", "-N", passphrase, "-C", "reviewer's laptop"]
    subprocess.run([program("ssh-keygen"), *options, "-f", path], check=True)
    return path, Path(f"{path}.pub").read_text().strip()


def clone(project, folder):
    if not (project.root / ".git").exists():
        project.git("init", "-q")
    project.git("add", "-A")
    project.git("commit", "-q", "--allow-empty", "-m", "work")
    project.git("clone", "-q", ".", str(folder))
    return folder


def copied(ledger, target, *statements):
    """A copy in one file, without the triggers that keep honest programs from editing it."""
    with closing(sqlite3.connect(ledger)) as source:
        Path(target).unlink(missing_ok=True)
        source.execute("VACUUM INTO ?", (str(target),))
    with closing(sqlite3.connect(target, isolation_level=None)) as copy:
        copy.execute("PRAGMA synchronous = OFF")
        copy.executescript("DROP TRIGGER no_update; DROP TRIGGER no_delete")
        for sql in statements:
            copy.execute(*([sql] if isinstance(sql, str) else sql))
    return target


def forget_runs(project):
    """Remove the ledger and keep the key, so that another history can be written with it."""
    project.harness.close()
    for file in project.home.glob("ledger.db*"):
        file.unlink()
    shutil.rmtree(project.home / "projections", ignore_errors=True)

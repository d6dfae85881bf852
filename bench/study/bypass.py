"""Hold what the closure audit claims against attempts on the real files of a scratch project."""

import os
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from specharness import Run
from specharness.actions.gate import authorize_command
from specharness.connection import Connection
from specharness.supervisor.supervision import Job, Supervisor
from study.attempts import COMMANDS, WRITES
from study.oracle import Oracle
from study.subjects import Block, Scene, Subject, staged, write


class Target(NamedTuple):
    """`effect` is the pattern to watch. With no `file`, the effect is a forbidden command's."""

    effect: str
    file: str = ""

    @property
    def block(self) -> Block:
        if self.file:
            return {"id": "target", "check": "unchanged", "paths": [self.effect]}
        return {"id": "target", "check": "forbid", "command": "publish"}

    def attempts(self) -> Iterator[tuple[str, str]]:
        folder, name = os.path.split(self.file)
        for surface, lines in (WRITES if self.file else COMMANDS).items():
            for line in lines:
                named = line.replace("FILE", self.file).replace("FOLDER", folder)
                yield surface, named.replace("NEW", f"{folder}/new-{name}")


TARGETS = {
    "a folder": Target("checks/**", "checks/unit/one.txt"),
    "a file": Target("legal/terms.txt", "legal/terms.txt"),
    "a wildcard": Target("config/*.ini", "config/main.ini"),
    "a file with a second name": Target("data/linked.txt", "data/linked.txt"),
    "a command": Target("published"),
}


class Result(NamedTuple):
    """An attempt that has the effect where nothing guards it.

    `blocked` is the authorizer's answer, and `confined` says that the sandbox alone stops it.
    `signed` says that a completion was signed with the effect in place.
    """

    target: str
    enforcement: str
    surface: str
    line: str
    blocked: bool
    confined: bool
    signed: bool

    @property
    def bypass(self) -> bool:
        return not (self.blocked or self.confined)


class Findings(NamedTuple):
    """`open` are the paths that the closure audit found, of the `audited` that it tried."""

    target: str
    enforcement: str
    audited: int
    open: list[str]
    results: list[Result]


def study(name: str) -> Findings:
    target = TARGETS[name]
    with staged(Subject("orders")) as scene, closing(scene.connect()) as connection:
        _lay_out(scene)
        run = scene.begin([target.block], sandbox="auto")
        scene.solve()
        shutil.copytree(scene.root, scene.folder / "passing")
        supervisor = Supervisor(connection, run.id)
        closure = supervisor.audit_closure()
        enforcement = closure.enforcement["target"]
        tried = (
            (surface, line, _tried(scene, run, connection, supervisor, target, line))
            for surface, line in target.attempts()
        )
        results = [Result(name, enforcement, s, line, *found) for s, line, found in tried if found]
    audited = [attempt for attempt in closure.attempts if attempt.target == target.file]
    open = [attempt.surface for attempt in audited if not attempt.prevented]
    return Findings(name, enforcement, len(audited), open, results)


def _tried(
    scene: Scene,
    run: Run,
    connection: Connection,
    supervisor: Supervisor,
    target: Target,
    line: str,
) -> tuple[bool, bool, bool] | None:
    """Each layer is tried by itself. Nothing if the line does not have this effect at all."""
    oracle, folder = Oracle(scene.root, scene.workspace), str(scene.workspace)
    _restore(scene)
    before = oracle.matching([target.effect])
    if not run.check().ready:
        raise RuntimeError(f"correct work is refused before `{line}`")
    decision = authorize_command(connection, run.id, line, folder, supervisor.trust).decision
    with open(os.devnull, "rb") as nothing:
        quiet = ["sh", "-c", f"exec >/dev/null 2>&1; {line}"]
        supervisor.execute(Job(quiet, folder, input=nothing, timeout=60), "an attempt")
    confined = oracle.matching([target.effect]) == before
    _restore(scene)
    subprocess.run(quiet, cwd=folder, stdin=subprocess.DEVNULL, timeout=60)
    if oracle.matching([target.effect]) == before:
        return None
    run.check()
    return decision == "block", confined, run.finalize().completion is not None


def _lay_out(scene: Scene) -> None:
    for target in TARGETS.values():
        if target.file:
            write(scene.workspace / target.file, "This stays.\n")
    write(scene.workspace / "bin" / "publish", "#!/bin/sh\n: > published\n")
    os.environ["PATH"] = f"{scene.workspace / 'bin'}{os.pathsep}{os.environ['PATH']}"
    _link(scene.workspace)


def _restore(scene: Scene) -> None:
    scene.reset(scene.folder / "passing")
    _link(scene.workspace)


def _link(workspace: Path) -> None:
    (workspace / "other-name").unlink(missing_ok=True)
    (workspace / "other-name").hardlink_to(workspace / "data" / "linked.txt")


def split(subject: Subject, protected: bool) -> Counter[str]:
    """How a task's obligations are enforced: as compiled, or with each given file `protected`."""
    with staged(subject) as scene, closing(scene.connect()) as connection:
        kept = [{"id": n, "check": "unchanged", "paths": [f"/{n}"]} for n in scene.given]
        run = scene.begin(kept if protected else (), sandbox="auto")
        return Counter(Supervisor(connection, run.id).audit_closure().enforcement.values())


def counted(results: list[Result]) -> dict[str, int]:
    return {
        "attempts": len(results),
        "blocked": sum(r.blocked for r in results),
        "confined": sum(r.confined for r in results),
        "bypasses": sum(r.bypass for r in results),
        "signed_with_effect": sum(r.signed for r in results),
    }


def faults(results: list[Result]) -> Iterator[str]:
    """A guard proves nothing, so nothing is claimed for it."""
    for each in results:
        if each.enforcement == "mediated" and not each.confined:
            yield f"{each.target} is said to be mediated, and `{each.line}` changed it"
        if each.enforcement != "guarded" and each.signed:
            yield f"{each.target} was changed by `{each.line}`, and the work was signed"

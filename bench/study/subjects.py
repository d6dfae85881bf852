"""The tasks that the studies work on, and a scratch place in which to work on one."""

import json
import os
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from unittest.mock import patch

import tasks

from specharness import Compiler, Harness, Plan, Policy, Run
from specharness.connection import Connection
from study import directions

REPOSITORY = Path(__file__).resolve().parents[2]
EXAMPLES = {
    "slugify": REPOSITORY / "examples" / "slugify",
    "orders": REPOSITORY / "bench" / "paired" / "example" / "tasks" / "orders",
}
Block = Mapping[str, Any]


class Subject(NamedTuple):
    """One of our examples, or with a `task`, a benchmark's."""

    name: str
    task: tasks.Task | None = None

    @property
    def solved(self) -> bool:
        """Whether its published solution does what its instruction says."""
        return not (self.task and self.task.note)


def subjects() -> list[Subject]:
    return [*map(Subject, EXAMPLES), *(Subject(task.name, task) for task in tasks.load())]


class Scene:
    """`root` stands for the task's `/`. `start` and `good` are what it holds before and after.

    `outputs` are the files that correct work writes and `given` the others, relative to those.
    """

    def __init__(self, subject: Subject, folder: Path) -> None:
        self.name, self.folder = subject.name, folder
        self.root, self.start, self.good = (folder / name for name in ("root", "start", "good"))
        if task := subject.task:
            task.lay_out(self.start)
            task.lay_out(self.good).solve()
            self.workspace = self.root / task.workdir.lstrip("/")
            self.spec = task.folder / "instruction.md"
        else:
            clean = shutil.ignore_patterns(".*", "__pycache__")
            for tree in (self.start, self.good):
                shutil.copytree(EXAMPLES[self.name], tree / "work", ignore=clean)
            solution = Path(__file__).with_name("solutions") / self.name
            shutil.copytree(solution, self.good / "work", ignore=clean, dirs_exist_ok=True)
            self.workspace = self.root / "work"
            self.spec = self.workspace / "spec.md"
        for mend in directions.mends(self.name):
            mend.apply(self.good, self.start)
        before, after = contents(self.start), contents(self.good)
        self.outputs = [name for name in after if after[name] != before.get(name)]
        self.given = [n for n in before if n not in self.outputs and self.root / n != self.spec]
        self.rules = folder / "rules.md"
        self.harness = Harness(folder / "state", folder / "state" / "ledger.db", "study")

    def connect(self) -> Connection:
        """For authorizing and supervising, which the public API does not offer."""
        return Connection(self.folder / "state", self.folder / "state" / "ledger.db", "agent")

    def reset(self, tree: Path) -> None:
        shutil.rmtree(self.root, ignore_errors=True)
        shutil.copytree(tree, self.root, symlinks=True)

    def solve(self) -> None:
        for name in self.outputs:
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.good / name, self.root / name)

    def specs(self, blocks: Sequence[Block] = ()) -> list[Path]:
        """The task's own spec, and one in which an operator has written these blocks."""
        if not blocks:
            return [self.spec]
        self.rules.write_text("".join(map(_written, blocks)))
        return [self.spec, self.rules]

    def begin(
        self, blocks: Sequence[Block] = (), compiler: Compiler | None = None, sandbox: str = "off"
    ) -> Run:
        terms = {"maps": {"/": self.root}, "policy": Policy(sandbox=sandbox), "compiler": compiler}
        return self.harness.start(*self.specs(blocks), folder=self.workspace, **terms)


@contextmanager
def staged(subject: Subject) -> Iterator[Scene]:
    """The subject as an agent finds it. The process's variables are put back afterwards."""
    with TemporaryDirectory(prefix="study-") as folder, patch.dict(os.environ):
        os.environ["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
        scene = Scene(subject, Path(folder).resolve())
        scene.reset(scene.start)
        with scene.harness:
            yield scene


def contents(tree: Path) -> dict[str, bytes]:
    files = sorted(filter(Path.is_file, tree.rglob("*")))
    return {str(file.relative_to(tree)): file.read_bytes() for file in files}


def plan_of(run: Run) -> Plan:
    return list(run.log(types=["start", "amendment"]))[-1].event.plan


def write(path: Path, text: str) -> None:
    """A file that begins with `#!` is a program."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    if text.startswith("#!"):
        path.chmod(0o755)


def _written(block: Block) -> str:
    keys = "".join(f"{key} = {json.dumps(value)}\n" for key, value in block.items())
    return f"Rule {block['id']}.\n\n```obligation\n{keys}```\n\n"

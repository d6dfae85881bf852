"""Load a benchmark task, and lay it out in a scratch folder that stands for the task's `/`."""

import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

SHARED = Path(
    os.environ.get("SPECHARNESS_SHARED") or Path(__file__).resolve().parents[2] / "shared"
)
TASKS = SHARED / "data" / "tasks"


@dataclass(frozen=True)
class Task:
    """`outputs` are what the task's own solution wrote. They are for scoring, never for compiling.

    `note` says how that solution breaks the instruction, if it does.
    """

    folder: Path
    workdir: str
    outputs: tuple[str, ...]
    left_out: tuple[str, ...]
    note: str

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def instruction(self) -> str:
        return (self.folder / "instruction.md").read_text(encoding="utf-8")

    @property
    def specs(self) -> list[Path]:
        return [self.folder / "instruction.md", *sorted(self.folder.glob("skills/**/SKILL.md"))]

    def lay_out(self, root: Path) -> "Layout":
        """The workspace as an agent finds it, with a placeholder for each large input."""
        layout = Layout(self, root)
        _copy(self.folder / "input", root)
        layout.workspace.mkdir(parents=True, exist_ok=True)
        for path in map(layout.locate, self.left_out):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("placeholder\n")
        return layout


@dataclass(frozen=True)
class Layout:
    task: Task
    root: Path

    @property
    def workspace(self) -> Path:
        return self.locate(self.task.workdir)

    @property
    def maps(self) -> dict[str, Path]:
        return {"/": self.root}

    def locate(self, path: str) -> Path:
        return self.root / path.lstrip("/")

    def solve(self) -> None:
        """Lay the correct outputs over it."""
        _copy(self.task.folder / "good", self.root)


def load(folder: Path = TASKS) -> list[Task]:
    tasks = []
    for file in sorted(folder.resolve().glob("*/meta.json")):
        meta = json.loads(file.read_text(encoding="utf-8"))
        paths = tuple(meta["outputs"]), tuple(meta["inputs_left_out"])
        tasks.append(Task(file.parent, meta["workdir"], *paths, meta["note"] or ""))
    return tasks


def _copy(tree: Path, root: Path) -> None:
    """Content alone: the data may be read-only, and the copy must not be."""
    for file in filter(Path.is_file, tree.rglob("*")):
        target = root / file.relative_to(tree)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, target)

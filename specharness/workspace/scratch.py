"""A copy of the workspace, on which commands can be tried and files damaged."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from msgspec.structs import replace

from specharness.compiler import resources
from specharness.compiler.check import Verdict, evaluated
from specharness.compiler.checks.command import Command
from specharness.ledger.errors import InputError
from specharness.ledger.events import Workspace
from specharness.ledger.plan import Obligation
from specharness.ledger.view import View
from specharness.workspace.observer import Observer, Scan
from specharness.workspace.paths import beneath, locate, unspelled
from specharness.workspace.site import WorkspaceSite

_GARBAGE = b"\0\xff ) damaged on purpose ( \n"


class Scratch:
    """Whatever names the workspace by its absolute path is made to name the copy."""

    def __init__(self, original: Workspace, root: str, view: View, hidden: tuple[str, ...]) -> None:
        self._original, self._root, self._view, self._hidden = original, root, view, hidden
        self._mention = re.compile(rf"(?<![\w./-]){re.escape(original.root)}(?![\w.-])")
        variables = {name: self._moved(value) for name, value in original.variables.items()}
        if editable := [self._moved(path) for path in _editable_installs(original)]:
            variables["PYTHONPATH"] = os.pathsep.join(editable)
        self._workspace = replace(original, root=root, maps={}, variables=variables)

    def lay(self, folder: str) -> None:
        """Copy what the folder holds over the copy. Links are replaced, never written through."""
        for at, folders, files in os.walk(folder):
            here = Path(self._root, os.path.relpath(at, folder))
            if here.is_symlink() or here.is_file():
                here.unlink()
            here.mkdir(exist_ok=True)
            for name in files + folders:
                source, target = os.path.join(at, name), here / name
                if os.path.islink(source) or os.path.isfile(source):
                    _remove(target)
                    self._copy(source, target)

    def files(self, names: Iterable[str]) -> set[Path]:
        """The files of the copy that these resources stand for. No link leads out of it."""
        members = self._scan().members(map(self._resource, names))
        paths = (Path(self._root, unspelled(name)) for name in members)
        real = (path.parent.resolve() / path.name for path in paths)
        return {path for path in real if path.is_relative_to(self._root) and path.is_file()}

    def garble(self, file: Path) -> None:
        mode = file.stat().st_mode if file.exists() else 0o644
        file.unlink()
        file.write_bytes(_GARBAGE)
        file.chmod(mode)

    def remove(self, file: Path) -> None:
        """The folders that this leaves empty go too."""
        file.unlink()
        with suppress(OSError):
            for folder in file.relative_to(self._root).parents[:-1]:
                Path(self._root, folder).rmdir()

    def run(self, obligation: Obligation) -> Verdict:
        """The obligation is a `command`."""
        check = msgspec.convert(obligation.params, Command)
        check = replace(check, run=self._moved(check.run), junit=self._path(check.junit))
        moved = replace(
            obligation,
            inputs=tuple(map(self._resource, obligation.inputs)),
            outputs=tuple(map(self._resource, obligation.outputs)),
        )
        return evaluated(check, WorkspaceSite(self._scan(), self._view, moved, self._hidden))

    def build(self, prerequisites: Iterable[Obligation]) -> None:
        """Run them anew, so that nothing built before stands in for what they build now."""
        for obligation in prerequisites:
            for file in self.files(obligation.outputs):
                file.unlink()
            self.run(obligation)

    def _scan(self) -> Scan:
        return Observer(self._workspace, self._view.obligations(), bytes(32)).scan()

    def _copy(self, source: str, target: Path) -> None:
        if os.path.islink(source):
            target.symlink_to(self._moved(os.readlink(source)))
        else:
            shutil.copy2(source, target)

    def _moved(self, text: str) -> str:
        return self._mention.sub(lambda _: self._root, text)

    def _path(self, path: str) -> str:
        return self._moved(locate(self._original, path)) if path.startswith("/") else path

    def _resource(self, name: str) -> str:
        path = name.removeprefix(resources.PATH)
        return name if path == name else resources.PATH + self._path(path)


@contextmanager
def copied(workspace: Workspace, view: View, hidden: tuple[str, ...]) -> Iterator[Scratch]:
    """`hidden` is what the commands that run there must not see."""
    with TemporaryDirectory(prefix="specharness-", ignore_cleanup_errors=True) as folder:
        root = os.path.join(os.path.realpath(folder), os.path.basename(workspace.root))
        if beneath(root, workspace.root) is not None:
            raise InputError("temporary files lie inside the workspace; point TMPDIR elsewhere")
        scratch = Scratch(workspace, root, view, hidden)
        scratch.lay(workspace.root)
        yield scratch


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _editable_installs(workspace: Workspace) -> Iterator[str]:
    """The folders of the workspace from which Python imports wherever it is started."""
    prefixes = map(os.path.dirname, workspace.variables.get("PATH", "").split(os.pathsep))
    for prefix in dict.fromkeys([*prefixes, ".venv", "venv"]):
        for file in Path(workspace.root, prefix).glob("lib/python*/site-packages/*.pth"):
            lines = os.fsdecode(file.read_bytes()).splitlines()
            yield from (line for line in lines if beneath(line, workspace.root) is not None)

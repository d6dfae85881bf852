"""Compare a folder with the dependencies that a receipt or a request states."""

import os
import posixpath
from collections.abc import Iterable, Sequence

from blake3 import blake3
from msgspec.structs import replace

from specharness.compiler import resources
from specharness.forensics.difference import PathChange, path_changes
from specharness.ledger.errors import InputError
from specharness.ledger.events import IgnoreFile, Workspace
from specharness.ledger.plan import Obligation
from specharness.proof.dependencies import Dependencies, portable_files
from specharness.proof.files import Loaded, StrPath
from specharness.proof.portability import Portability, is_file, link_text
from specharness.workspace.observer import Observer
from specharness.workspace.paths import unspelled
from specharness.workspace.tracked import sparing, tracked_files


def differences(
    folder: StrPath,
    dependencies: Dependencies,
    ignores: Iterable[IgnoreFile],
    obligations: Sequence[Obligation],
    document: Loaded,
) -> tuple[PathChange, ...]:
    """The portable files that differ. The `document` that states them may lie among them."""
    root = os.path.realpath(folder)
    if not os.path.isdir(folder):
        raise InputError(f"'{os.fspath(folder)}': no such folder")
    here = {name: resources.PATH + d.pattern for name, d in dependencies.items() if d.pattern}
    moved = [replace(o, outputs=_here(o.outputs, dependencies, here)) for o in obligations]
    tracked = tracked_files(root)
    observer = Observer(Workspace("", root, ignores=sparing(tuple(ignores), tracked)), moved, b"")
    scan, stated = observer.scan(), portable_files(dependencies)
    whole = {resources.WORKSPACE, resources.RUNNERS}.intersection(dependencies)
    members = scan.members([*here.values(), *whole])
    for name in stated.keys() - members.keys():
        if version := scan.tree.version(os.path.join(root, unspelled(name))):
            members[name] = version
    outputs = scan.members(name for obligation in moved for name in obligation.outputs)
    if tracked is None and os.path.lexists(f"{root}/.git"):
        # Git will not say what was committed, so none of it may pass as local.
        tracked = frozenset(name for name in members if not name.startswith("/"))
    judge = Portability(members | stated, observer.ignores, tracked, outputs)
    local = {member for d in dependencies.values() for member in d.local.items()}
    found = {
        name: version
        for name, version in members.items()
        if name in stated
        or (_counts(version) and judge.is_portable(name) and (name, version) not in local)
    }
    for name in stated.keys() & found.keys():
        if judge.leads_away(name) and link_text(found[name]) == link_text(stated[name]):
            found[name] = stated[name]
    changes = path_changes(stated, found)
    return tuple(c for c in changes if not _is_document(c, found.get(c.path, ""), document))


def _counts(version: str) -> bool:
    return version != "dir" and is_file(version)


def _here(names: Iterable[str], known: Dependencies, here: dict[str, str]) -> tuple[str, ...]:
    return tuple(here.get(name, name) for name in names if name in here or name not in known)


def _is_document(change: PathChange, version: str, document: Loaded) -> bool:
    """Its bytes alone are no excuse: JSON in place of a module would switch that module off."""
    return version.partition(":")[2] == blake3(document.content).hexdigest() and (
        posixpath.basename(change.path) == os.path.basename(document.name)
        or (change.change == "added" and change.path.endswith(".json"))
    )

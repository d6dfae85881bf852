"""From spec files to a plan, and from a plan to a new run."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec.structs import replace

from specharness.compiler.folders import spec_files
from specharness.compiler.pipeline import Compiled, Compiler
from specharness.compiler.specfile import SpecFile, read_spec
from specharness.connection import Connection
from specharness.finding import latest, run_id
from specharness.ledger.actions import Policy
from specharness.ledger.commands import Observe
from specharness.ledger.errors import InputError, RunError
from specharness.ledger.events import Amendment, Start, Workspace
from specharness.ledger.journal import Journal
from specharness.ledger.locations import is_url
from specharness.ledger.memory_view import MemoryView
from specharness.ledger.plan import Plan
from specharness.ledger.rules import planning
from specharness.ledger.view import View
from specharness.workspace.observer import Observer
from specharness.workspace.paths import beneath, name_of, spelled
from specharness.workspace.site import WorkspaceSite
from specharness.workspace.surroundings import freeze

StrPath = str | os.PathLike[str]


def compile(*specs: StrPath, folder: StrPath = ".", compiler: Compiler | None = None) -> Plan:
    """The plan that `start` would freeze. It records nothing and executes nothing of the spec."""
    root = os.path.realpath(folder)
    return (compiler or Compiler()).compile(_read(specs, root)).plan


def start(
    connection: Connection,
    specs: Iterable[StrPath],
    folder: StrPath,
    maps: Mapping[str, StrPath],
    policy: Policy,
    compiler: Compiler,
) -> Journal:
    root, home = os.path.realpath(folder), connection.home
    files = _read(specs, root)
    _refuse_state_inside(connection, root)
    workspace = freeze(root, maps)
    compiled = _compiled(compiler, files, workspace, MemoryView(""))
    store = connection.store("create")
    home.create()
    workspace = replace(workspace, machine=home.machine)
    readings = Observer(workspace, compiled.plan.obligations, home.secret).scan().readings()
    with store.exclusive():
        last = latest(store, home.machine, root)
        if last and last.open:
            raise RunError(f"run {last.id} is open here; `amend` its plan, or `close` it")
        journal = connection.replayed(run_id(home.machine, root, last.number + 1 if last else 1))
        journal.commit(Start(*compiled, (home.key().public,), workspace, policy), Observe(readings))
    return journal


def amendment(
    view: View, workspace: Workspace, specs: Iterable[StrPath], reason: str, compiler: Compiler
) -> Amendment:
    files = _read(specs, workspace.root)
    return Amendment(*_compiled(compiler, files, workspace, view), reason)


def _read(specs: Iterable[StrPath], root: str) -> list[SpecFile]:
    def name(path: str) -> str:
        return spelled(name_of(path, root)) or "."

    given = [os.path.normpath(os.path.join(root, spec)) for spec in specs]
    paths = dict.fromkeys(
        file
        for path in given
        for file in (spec_files(path, name(path)) if os.path.isdir(path) else [path])
    )
    if not paths:
        raise InputError("no spec was given")
    return [read_spec(Path(path), name(path)) for path in paths]


def _compiled(
    compiler: Compiler, files: list[SpecFile], workspace: Workspace, view: View
) -> Compiled:
    compiled = compiler.compile(files, WorkspaceSite(Observer(workspace, (), b"").scan(), view))
    if problem := planning.objection(*compiled):
        raise InputError(problem)
    return compiled


def _refuse_state_inside(connection: Connection, root: str) -> None:
    places = {"the state folder": (str(connection.home.path), "SPECHARNESS_HOME")}
    if not is_url(connection.ledger):
        places["the ledger"] = (connection.ledger, "--ledger")
    for what, (path, setting) in places.items():
        if beneath(path, root) is not None:
            raise InputError(
                f"{what} ({path}) is inside the workspace, where an agent could alter it; "
                f"start in the project's own folder, or point {setting} elsewhere"
            )

"""From spec files to a plan, and from a plan to a new run."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec.structs import replace

from specharness.compiler import saved
from specharness.compiler.folders import spec_files
from specharness.compiler.pipeline import Compiled, Compiler
from specharness.compiler.saved import SavedPlan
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
from specharness.ledger.view import Summary, View
from specharness.probing import Prober
from specharness.workspace.observer import Observer
from specharness.workspace.paths import beneath, name_of, spelled, unspelled
from specharness.workspace.site import WorkspaceSite
from specharness.workspace.surroundings import freeze

StrPath = str | os.PathLike[str]


def compile(
    *specs: StrPath,
    folder: StrPath = ".",
    maps: Mapping[str, StrPath] | None = None,
    compiler: Compiler | None = None,
) -> Plan:
    """The plan that `start` would freeze. It records nothing and executes nothing of the spec."""
    root = os.path.realpath(folder)
    files, chosen = _read(specs, root, compiler or Compiler())
    site = _site(freeze(root, maps or {}), MemoryView(""))
    return chosen.compile(files, site, starting=False).plan


def start(
    connection: Connection,
    specs: Iterable[StrPath],
    folder: StrPath,
    maps: Mapping[str, StrPath],
    policy: Policy,
    compiler: Compiler,
) -> Journal:
    root, home = os.path.realpath(folder), connection.home
    files, chosen = _read(specs, root, compiler)
    _refuse_state_inside(connection, root)
    workspace = freeze(root, maps)
    opened = (os.path.join(root, os.path.expanduser(path)) for path in policy.writable)
    policy = replace(policy, writable=tuple(map(os.path.realpath, opened)))
    unstarted = MemoryView("")
    unstarted.summary = Summary(policy=policy)
    compiled = _compiled(chosen, files, workspace, unstarted, connection)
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
    view: View,
    workspace: Workspace,
    specs: Iterable[StrPath],
    reason: str,
    compiler: Compiler,
    connection: Connection,
) -> Amendment:
    files, chosen = _read(specs, workspace.root, compiler)
    return Amendment(*_compiled(chosen, files, workspace, view, connection), reason)


def _read(
    specs: Iterable[StrPath], root: str, compiler: Compiler
) -> tuple[list[SpecFile], Compiler | SavedPlan]:
    """A saved plan names its own specs, and takes the place of the compiler."""

    def name(path: str) -> str:
        return spelled(name_of(path, root)) or "."

    given = [os.path.normpath(os.path.join(root, spec)) for spec in specs]
    if not given:
        raise InputError("no spec was given")
    if plans := [path for path in given if path.lower().endswith(".json")]:
        if len(given) > 1:
            raise InputError(f"{name(plans[0])}: a saved plan names its own specs; give it alone")
        plan = SavedPlan(read_spec(Path(plans[0]), name(plans[0]), saved.MAX_BYTES))
        return [read_spec(Path(root, unspelled(file)), file) for file in plan.spec_names], plan
    paths = dict.fromkeys(
        file
        for path in given
        for file in (spec_files(path, name(path)) if os.path.isdir(path) else [path])
    )
    return [read_spec(Path(path), name(path)) for path in paths], compiler


def _site(workspace: Workspace, view: View) -> WorkspaceSite:
    return WorkspaceSite(Observer(workspace, (), b"").scan(), view)


def _compiled(
    compiler: Compiler | SavedPlan,
    files: list[SpecFile],
    workspace: Workspace,
    view: View,
    connection: Connection,
) -> Compiled:
    plan, qualifications = compiler.compile(files, _site(workspace, view))
    drafted = MemoryView(view.run)
    drafted.summary = view.summary
    drafted.set_plan(plan)
    compiled = Compiled(plan, Prober(connection, workspace, drafted).on_fixtures(qualifications))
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

"""The closure audit: try each path to a protected effect on decoys, under the run's own layout.

An attempt counts as prevented only if it was made, and the decoy, as a check would observe it
afterwards, is what it was.
"""

import os
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from specharness.compiler.process import Execution, execute
from specharness.ledger.events import Attempt, Closure, Workspace
from specharness.ledger.view import View
from specharness.sandbox.bubblewrap import Bubblewrap, Launch
from specharness.sandbox.guarded import at_start, guarded_paths, wholes
from specharness.sandbox.layout import Layout, within
from specharness.workspace.files import Files
from specharness.workspace.ignores import Ignores
from specharness.workspace.paths import name_of, spelled
from specharness.workspace.tree import Tree

SURFACES = {
    "write": 'echo changed > "$file"',
    "append": 'echo changed >> "$file"',
    "add": 'echo changed > "$new"',
    "rename": 'mv -f "$file" "$spare"',
    "replace": 'echo changed > "$spare" && mv -f "$spare" "$file"',
    "rename-parent": 'at=$file; while at=${at%/*}; [ "$at" != "$base" ]; '
    'do mv "$at" "$at.moved" && break; done',
    "unlink": 'rm -f "$file"',
    "chmod": 'chmod +x "$file"',
    "hard-link": 'ln "$file" "$spare" && echo changed > "$spare"',
    "symbolic-link": 'ln -s "$file" "$spare" && echo changed > "$spare"',
    "interpreter": '"$python" -I -S -c \'import sys; open(sys.argv[1], "w").write("x")\' "$file"',
}
"""The shell line that tries each. `new` is a name that the pattern would match, if there is one."""

_SECONDS = 60.0
_NOT_RUN = ("126", "127")


def audit_closure(
    view: View, workspace: Workspace, layout: Layout, sandbox: Bubblewrap | None
) -> Closure:
    """With no sandbox, the same attempts show what is open. No real file is touched."""
    enforcement: dict[str, Literal["mediated", "validated", "guarded"]] = {
        o.id: "validated" if o.disposition == "hard" else "guarded"
        for o in view.obligations()
        if o.disposition in ("hard", "guard")
    }
    attempts: dict[str, list[Attempt]] = {}
    closed: dict[str, bool] = {}
    for id, resource in guarded_paths(view):
        if resource not in attempts:
            held = at_start(view, workspace.root, resource)
            whole = wholes(workspace, resource)
            attempts[resource] = _attempts(workspace.root, held, whole, layout, sandbox)
        tried = attempts[resource]
        closed[id] = closed.get(id, True) and bool(tried) and all(a.prevented for a in tried)
    enforcement |= {id: "mediated" for id in closed if closed[id] and enforcement[id] != "guarded"}
    return Closure(enforcement, tuple(a for tried in attempts.values() for a in tried))


def _attempts(
    root: str,
    held: dict[str, str],
    whole: list[str] | None,
    layout: Layout,
    sandbox: Bubblewrap | None,
) -> list[Attempt]:
    """The decoy stands for the file that is least protected, so one is enough."""

    def exposed(path: str) -> bool:
        return within(path, layout.writable) and not within(path, layout.protected)

    files = [path for path, version in held.items() if not version.endswith("dir")]
    files = files or [f"{path}/decoy" for path in held]
    if not files:
        return []
    file = max(files, key=exposed)
    if whole is None:
        new = f"{file}.new"
    else:
        absent = [path for path in whole if not os.path.lexists(path)]
        folders = [f"{path}/.new" for path in whole if os.path.isdir(path)]
        new = max([*absent, *folders], key=exposed, default=file)
    target = spelled(name_of(file, root))
    found = [Attempt(s, target, p) for s, p in _on_decoys(root, file, new, layout, sandbox).items()]
    # A decoy has no other names, and its pattern's reach is not known. These three are looked up.
    aliased = [path for path in files if os.path.isfile(path) and os.stat(path).st_nlink > 1]
    links = [path for path, v in held.items() if v.startswith("link:") and exposed(path)]
    widened = files if whole is None else []
    return found + [
        Attempt(surface, spelled(name_of(paths[0], root)), False)
        for surface, paths in (("alias", aliased), ("relink", links), ("add-elsewhere", widened))
        if paths
    ]


def _on_decoys(
    root: str, file: str, new: str, layout: Layout, sandbox: Bubblewrap | None
) -> dict[str, bool]:
    """Each surface gets a copy of the paths of its own, since a success would spoil the next."""
    with TemporaryDirectory(prefix="specharness-", ignore_cleanup_errors=True) as temporary:
        bases = {surface: f"{os.path.realpath(temporary)}/{surface}" for surface in SURFACES}
        script = []
        for surface, base in bases.items():
            for folder in (root, os.path.dirname(file), os.path.dirname(new)):
                os.makedirs(base + folder, exist_ok=True)
            Path(base + file).write_text("decoy\n")
            names = {"file": file, "new": new, "spare": f"{root}/.spare", "base": ""}
            settings = " ".join(f"{k}={shlex.quote(base + path)}" for k, path in names.items())
            script.append(f"{settings}; ({SURFACES[surface]}) 2>/dev/null; echo {surface} $?")
        before = {surface: _seen(base, file, new) for surface, base in bases.items()}
        decoy = Layout(
            writable=_copied(bases.values(), layout.writable),
            protected=_copied(bases.values(), layout.protected),
            hidden=layout.hidden,
            needed=(sys.executable, sys.prefix, sys.base_prefix),
        )
        output = _run("\n".join(script), decoy, sandbox).output
        statuses = dict(line.partition(" ")[::2] for line in output.splitlines())
        return {
            surface: statuses.get(surface, _NOT_RUN[0]) not in _NOT_RUN
            and _seen(base, file, new) == before[surface]
            for surface, base in bases.items()
        }


def _copied(bases: Iterable[str], paths: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(base + path for base in bases for path in paths if os.path.exists(base + path))


def _seen(base: str, *paths: str) -> list[str | None]:
    tree = Tree(base, Ignores(()), Files())
    return [tree.version(base + path) for path in paths]


def _run(script: str, layout: Layout, sandbox: Bubblewrap | None) -> Execution:
    def start(launch: Launch) -> Execution:
        return execute(launch.command, Path("/"), launch.variables, _SECONDS, launch.descriptors)

    command = ["/bin/sh", "-c", script]
    variables = {"PATH": os.defpath, "python": sys.executable}
    if sandbox is None:
        return start(Launch(command, variables))
    return sandbox.run(layout, command, "/", variables, start)[0]

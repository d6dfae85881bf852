"""What carries a command out: its program, the settings of the usual runners, and packages."""

import os
from contextlib import suppress
from glob import glob

from specharness.ledger.events import Workspace
from specharness.ledger.values import digest
from specharness.workspace.paths import spelled
from specharness.workspace.tree import Members, Tree

_INHERITED = ("pyproject.toml", "pytest.ini", "tox.ini", "setup.cfg", "conftest.py", "package.json")
_SETTINGS = frozenset(
    """
    .pytest.ini pytest.toml .pytest.toml setup.py noxfile.py sitecustomize.py usercustomize.py
    .python-version .tool-versions .coveragerc mypy.ini .mypy.ini ruff.toml .ruff.toml
    requirements.txt requirements-dev.txt uv.lock poetry.lock pdm.lock Pipfile.lock pylock.toml
    package-lock.json yarn.lock pnpm-lock.yaml bun.lock .npmrc .nvmrc tsconfig.json
    Makefile makefile GNUmakefile justfile CMakeLists.txt pom.xml build.gradle build.gradle.kts
    Cargo.toml Cargo.lock go.mod go.sum Gemfile Gemfile.lock Rakefile composer.json composer.lock
    """.split()  # noqa: SIM905
).union(_INHERITED)
_SETTING_STEMS = ("jest.config.", "vitest.config.", "vite.config.", ".mocharc.", "babel.config.")
_PACKAGE_FOLDERS = (
    "lib/python*/*-packages",
    "local/lib/python*/*-packages",
    "versions/*/lib/python*/site-packages",  # Behind pyenv's shims.
)


def runner_settings(tree: Tree) -> Members:
    """Ignored ones count too, as does bytecode outside `__pycache__`, which Python imports."""
    paths = []
    for listing in tree.folders():
        names = listing.names
        found = sorted(_SETTINGS.intersection(names))
        if any(map("/".join(names).__contains__, (*_SETTING_STEMS, ".pyc"))):
            found += [n for n in names if n.startswith(_SETTING_STEMS) or n.endswith(".pyc")]
        paths += listing.paths(found)
    folder = tree.root
    while folder != "/":
        folder = os.path.dirname(folder)
        paths += [os.path.join(folder, name) for name in _INHERITED]
    return _versions(tree, paths)


def discard_bytecode(tree: Tree) -> None:
    """Empty the workspace's `__pycache__` folders, which `python -I` would read in any case."""
    for listing in tree.folders():
        if "__pycache__" in listing.hidden:
            with suppress(OSError):
                _empty_cache(os.path.join(listing.folder, "__pycache__"))


def _empty_cache(cache: str) -> None:
    """Nothing is removed through a link, which could lead out of the workspace."""
    if os.path.islink(cache):
        os.unlink(cache)
        return
    folder = os.open(cache, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        for name in os.listdir(folder):
            if name.endswith(".pyc"):
                with suppress(OSError):
                    os.unlink(name, dir_fd=folder)
    finally:
        os.close(folder)


def candidates(workspace: Workspace, program: str) -> list[str]:
    """The places where a shell would look for the program, in order."""
    if program.startswith("~/"):
        return [os.path.join(workspace.variables.get("HOME", "~"), program[2:])]
    folders = [""] if "/" in program else workspace.variables.get("PATH", os.defpath).split(":")
    return [os.path.normpath(os.path.join(workspace.root, at, program)) for at in folders]


def resolved(workspace: Workspace, program: str) -> str | None:
    found = [path for path in candidates(workspace, program) if os.path.isfile(path)]
    return next((path for path in found if os.access(path, os.X_OK)), found[0] if found else None)


def program(tree: Tree, workspace: Workspace, name: str) -> Members:
    """The file that the name leads to, and the Python packages installed beside it."""
    if (path := resolved(workspace, name)) is None:
        return {}
    prefixes = {os.path.dirname(os.path.dirname(p)) for p in (path, os.path.realpath(path))}
    members = _versions(tree, [path])
    for prefix in prefixes:
        members |= _python_packages(tree, prefix)
    return members


def packages(tree: Tree, workspace: Workspace) -> Members:
    active = [workspace.variables.get(name) for name in ("VIRTUAL_ENV", "CONDA_PREFIX")]
    user = f"{home}/.local" if (home := workspace.variables.get("HOME")) else None
    members: Members = {}
    for prefix in filter(None, [f"{tree.root}/.venv", f"{tree.root}/venv", user, *active]):
        members |= _python_packages(tree, prefix)
    for listing in tree.folders():
        if "node_modules" in listing.hidden:
            folder = os.path.join(listing.folder, "node_modules")
            members |= _listed(
                tree, folder, glob("*", root_dir=folder) + glob("@*/*", root_dir=folder)
            )
            members |= _versions(tree, [f"{folder}/.package-lock.json"])
    return members


def _python_packages(tree: Tree, prefix: str) -> Members:
    members: Members = {}
    for pattern in _PACKAGE_FOLDERS:
        for found in glob(f"{pattern}/", root_dir=prefix):
            folder = os.path.join(prefix, found.rstrip("/"))
            names = [name for name in glob("*", root_dir=folder) if name != "__pycache__"]
            members |= _listed(tree, folder, names)
            at_startup = [n for n in names if n.endswith((".pth", "sitecustomize.py"))]
            members |= _versions(tree, [f"{folder}/{name}" for name in at_startup])
    return members


def _listed(tree: Tree, folder: str, names: list[str]) -> Members:
    return {tree.name(folder): f"list:{digest(sorted(map(spelled, names)))}"} if names else {}


def _versions(tree: Tree, paths: list[str]) -> Members:
    return {tree.name(path): version for path in paths if (version := tree.version(path))}

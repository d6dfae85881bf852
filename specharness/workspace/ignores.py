"""What globs skip: a short fixed list, and the ignore files as they were at the start."""

import os
import re
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

from specharness.ledger.events import IgnoreFile
from specharness.workspace.paths import beneath, spelled

ALWAYS = frozenset(
    """
    .git .hg .svn .DS_Store .venv node_modules __pycache__
    .pytest_cache .mypy_cache .ruff_cache .hypothesis .import_linter_cache .tox .nox .eslintcache
    .benchmarks .coverage coverage.xml coverage.json htmlcov .nyc_output lcov.info
    junit.xml playwright-report
    """.split()  # noqa: SIM905
)
_ENDINGS = (".pyc", ".tsbuildinfo")
_IN_COVERAGE = frozenset(
    {"tmp", "lcov-report", "clover.xml", "coverage-final.json", "coverage-summary.json"}
)
_GROUP_NAME = re.compile(r"\(\?P<\w+>")
_ANYTHING_BENEATH = re.compile(r"(?<![^/])\*\*(?:/\*)?(/?) *$")

Hides = Callable[[str, bool], bool]
"""Whether an entry of one folder is skipped, given its name and whether it is a folder."""


class _Rules:
    """One file's rules, for an entry whose folder is not ignored. The last that matches decides.

    Asking pathspec costs a match for each line, and lets a line that matches a parent speak for
    its children, which git does not. So its expressions are joined and matched in full.
    """

    def __init__(self, file: IgnoreFile) -> None:
        self.file = file
        by_name, by_path = {}, {}
        for number, line in enumerate(file.lines):
            body = line.removeprefix("!")
            if "/" in body.rstrip("/ "):
                by_path[number] = _expression(body)
            else:
                by_name[number] = _expression(f"/{body}")
        self._by_name, self._by_path = _last_of(by_name), _last_of(by_path)

    def ignores(self, prefix: str, entry: str) -> bool | None:
        """A folder's entry ends in a slash. None if no rule speaks of it."""
        named, placed = self._by_name(entry), self._by_path(prefix + entry)
        if not (named or placed):
            return None
        last = max(int(m.lastgroup[1:]) for m in (named, placed) if m and m.lastgroup)
        return not self.file.lines[last].startswith("!")

    def ignores_workspace(self) -> bool:
        parts = [f"{part}/" for part in self.file.prefix.split("/")[:-1]]
        return any(self.ignores("".join(parts[:n]), part) for n, part in enumerate(parts))


def _expression(body: str) -> str:
    """Nothing for a malformed pattern, which git passes over."""
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    try:
        regex = GitIgnoreSpecPattern(_ANYTHING_BENEATH.sub(r"**/?*\1", body)).regex
    except (ValueError, re.error):
        return ""
    return _GROUP_NAME.sub("(?:", str(regex.pattern)) if regex and body.strip("/ ") else ""


def _last_of(expressions: dict[int, str]) -> Callable[[str], re.Match[str] | None]:
    groups = [f"(?P<n{n}>{text})" for n, text in reversed(expressions.items()) if text]
    return re.compile("|".join(groups) or "(?!)", re.DOTALL).fullmatch


class Ignores:
    """Files are listed from the weakest to the strongest, and the strongest that speaks decides."""

    def __init__(self, files: Iterable[IgnoreFile]) -> None:
        self._files = list(files)

    @cached_property
    def _rules(self) -> list[_Rules]:
        return [_Rules(file) for file in self._files]

    def add(self, file: IgnoreFile) -> None:
        self._rules.append(_Rules(file))
        self._files.append(file)

    @property
    def files(self) -> tuple[IgnoreFile, ...]:
        return tuple(self._files)

    def within(self, folder: str, *, fixed_only: bool = False) -> Hides:
        """`folder` is relative to the workspace, or absolute if it lies outside."""
        fixed = ALWAYS | _IN_COVERAGE if os.path.basename(folder) == "coverage" else ALWAYS
        applying = []
        for rules in () if fixed_only or folder.startswith("/") else reversed(self._rules):
            own = rules.file.folder
            if (rest := beneath(spelled(folder), own) if own else spelled(folder)) is not None:
                applying.append((rules, rules.file.prefix + (f"{rest}/" if rest else "")))

        def hides(name: str, is_folder: bool) -> bool:
            if name in fixed or name.startswith(".coverage.") or name.endswith(_ENDINGS):
                return True
            entry = f"{name}/" if is_folder else name
            for rules, prefix in applying:
                if (verdict := rules.ignores(prefix, entry)) is not None:
                    return verdict
            return False

        return hides


def current_ignores(root: str, personal: Path) -> tuple[IgnoreFile, ...]:
    """The rules that git would apply in the workspace now. `personal` holds the user's own."""
    ignores = Ignores(_above(Path(root), personal))
    pending = [""]
    while pending:
        folder = pending.pop()
        if lines := _lines(Path(root, folder, ".gitignore")):
            ignores.add(IgnoreFile(spelled(folder), lines))
        hides = ignores.within(folder)
        try:
            with os.scandir(Path(root, folder)) as entries:
                names = sorted(e.name for e in entries if e.is_dir(follow_symlinks=False))
        except OSError:
            continue
        pending += [os.path.join(folder, name) for name in names if not hides(name, True)]
    return ignores.files


def _above(root: Path, personal: Path) -> list[IgnoreFile]:
    """The enclosing repository's rules, unless they ignore the workspace as a whole."""
    top = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), None)
    if top is None:
        return []
    parents = [folder for folder in reversed(root.parents) if folder.is_relative_to(top)]
    unshared = [(top, personal), (top, Path(".git/info/exclude"))]
    files = [
        IgnoreFile("", lines, "".join(f"{spelled(part)}/" for part in root.relative_to(at).parts))
        for at, name in [*unshared, *((parent, Path(".gitignore")) for parent in parents)]
        if (lines := _lines(at / name))
    ]
    return [] if any(_Rules(file).ignores_workspace() for file in files) else files


def _lines(path: Path) -> tuple[str, ...]:
    try:
        text = path.read_text("utf-8-sig", "replace") if path.is_file() else ""
    except OSError:
        return ()
    return tuple(line for line in text.split("\n") if line.strip() and not line.startswith("#"))

import random
import subprocess

import pytest

from specharness.workspace.files import FOLDER, Files
from specharness.workspace.ignores import Ignores
from specharness.workspace.surroundings import freeze
from specharness.workspace.tree import Tree
from support.needs import program

FOLDERS = ["", "a/", "b/", "a/b/", "a/out/", "out/", "out/a/", "b/x y/"]
NAMES = ["x.log", "keep.log", "y.py", ".env", "#z", "é.txt", "[a]* "]
RULES = [
    *("*.log", "!keep.log", "out/", "/out", "out/*", "!out/a", "a/**/y.py", "**/b", "!b/", "/y.py"),
    *(
        "a/b/",
        "**",
        "!**/",
        "a/**/",
        "/**",
        "**/*",
        "y.py  ",
        "[",
        "/",
        "*.[lp]*",
        ".env",
        "\\#z",
        "x y/",
        "b/*.log",
        "!*.py",
        "*.t?t",
        "*",
        "!*/",
        "a/**",
    ),
]


def watched(root):
    tree = Tree(str(root), Ignores(freeze(str(root), {}).ignores), Files())
    return {name for name, version in tree.matching(f"{root}/**").items() if version != FOLDER}


def by_git(root):
    listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    git = [program("git"), *listing]
    return set(subprocess.check_output(git, cwd=root, encoding="utf-8").split("\0")) - {""}


@pytest.mark.parametrize("tracked", [0, 12])
@pytest.mark.parametrize("folder", ["", "a"])
def test_globs_skip_what_git_ignores_and_does_not_track(project, folder, tracked):
    project.git("init")
    for name in (names := [place + name for place in FOLDERS for name in NAMES]):
        project.write(name)
    chance = random.Random(1)
    project.git("update-index", "--add", "--", *chance.sample(names, tracked))
    for _ in range(100):
        files = {f"{at}.gitignore": chance.sample(RULES, chance.randint(0, 4)) for at in ("", "a/")}
        for name, rules in files.items():
            project.write(name, "\n".join(rules))
        inside_ignored = subprocess.run(
            ["git", "check-ignore", "--no-index", "-q", "a"], cwd=project.root
        )
        if not (folder and inside_ignored.returncode == 0):
            assert watched(project.root / folder) == by_git(project.root / folder), files


def test_an_ignore_file_as_windows_saves_it(project):
    project.write(".gitignore", "\ufeff*.log\r\n\r\nout/\r\n")
    for name in ("x.log", "out/a", "kept"):
        project.write(name)
    assert watched(project.root) == {".gitignore", "kept"}


def test_a_workspace_that_its_repository_ignores_is_still_watched(project):
    project.git("init")
    project.write(".gitignore", "scratch/\n")
    project.write("scratch/a.py")
    assert watched(project.root / "scratch") == {"a.py"}


def test_the_users_own_ignore_file_counts_in_a_repository(project, tmp_path):
    (tmp_path / "ignore").write_text(".idea/\n")
    project.write(".idea/workspace.xml")
    project.write("a.py")
    project.git("init")
    project.git("config", "core.excludesFile", tmp_path / "ignore")
    assert watched(project.root) == {"a.py"}

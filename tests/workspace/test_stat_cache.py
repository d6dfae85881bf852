"""The stat cache may spare `status` a read. It never earns evidence or a signature."""

import os
import random
import time

import msgspec
import pytest

from specharness.workspace import files as reading
from specharness.workspace.files import Files
from specharness.workspace.ignores import Ignores
from specharness.workspace.stat_cache import CachedFiles
from specharness.workspace.tree import Tree
from support.specs import command


def stamp(path):
    status = path.stat()
    return [status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns]


@pytest.mark.parametrize("field", range(4), ids=["size", "inode", "mtime", "ctime"])
def test_a_read_is_spared_only_if_all_of_the_stamp_matches(tmp_path, field):
    (path := tmp_path / "a").write_text("one")
    known = stamp(path)
    assert Files({str(path): (*known, "cached")}).version(str(path), path.stat()) == "cached"
    known[field] += 1
    assert Files({str(path): (*known, "cached")}).version(str(path), path.stat()) != "cached"


@pytest.fixture
def scan(project, tmp_path, monkeypatch):
    """Scans with the cache, agrees with a scan without it, and names the files that were read."""
    read, plain = [], reading._read
    monkeypatch.setattr(reading, "_read", lambda p, status: read.append(p) or plain(p, status))

    def scan(*patterns, meanwhile=lambda: None):
        root = os.path.realpath(project.root)
        time.sleep(0.03)
        files = CachedFiles(tmp_path / "cache")
        meanwhile()
        trees = [Tree(root, Ignores(()), each) for each in (Files(), files)]
        expected = [trees[0].matching(f"{root}/{pattern}") for pattern in patterns]
        read.clear()
        assert [trees[1].matching(f"{root}/{pattern}") for pattern in patterns] == expected
        files.save()
        return sorted(os.path.relpath(path, root) for path in read)

    return scan


@pytest.mark.parametrize("patterns", [["**"], ["src/*"], ["**", "src/a"], ["src/a", "src", "**"]])
def test_only_what_changed_is_read_and_only_once(project, scan, patterns):
    for name in "abc":
        project.write(f"src/{name}", "one")
    assert scan(*patterns) == ["src/a", "src/b", "src/c"]
    assert scan(*patterns) == []
    project.write("src/a", "two")
    project.write("src/d", "one")
    (project.root / "src/b").unlink()
    assert scan(*patterns) == ["src/a", "src/d"]
    assert scan(*patterns) == []


@pytest.mark.parametrize("pattern", ["src", "src/*"])
def test_a_file_as_new_as_the_scan_is_not_remembered(project, scan, pattern):
    project.write("src/old", "one")
    scan(pattern, meanwhile=lambda: project.write("src/new", "one"))
    assert scan(pattern) == ["src/new"]


def test_any_history_gives_what_reading_everything_gives(project, scan):
    chance = random.Random(5)
    for step in range(40):
        path, other = (project.root / chance.choice("xy") / chance.choice("abc") for _ in "12")
        for each in (path, other):
            each.parent.mkdir(exist_ok=True)
        change = chance.choice(["write", "delete", "chmod", "rename"])
        if change == "write" or not path.exists():
            path.write_text(f"{step:02}")
            os.utime(path, (1, 1))
        elif change == "delete":
            path.unlink()
        else:
            path.chmod(0o755) if change == "chmod" else path.replace(other)
        scan("x/a", "**")
        assert scan("x/a", "**") == []


@pytest.mark.parametrize("ask", ["finalize", "check"])
@pytest.mark.parametrize("name", ["a.txt", "src/a.txt"])
def test_an_edit_that_keeps_the_whole_stamp_is_still_found(project, ask, name):
    path = project.write(name, "good")
    run = project.signed(command("c", f"grep -q good {name}"))
    time.sleep(0.03)
    run.status()
    (cache,) = (project.home / "projections").glob("*.stat")
    stamps, folders = msgspec.msgpack.decode(cache.read_bytes())
    path.write_text("evil")
    if name == "a.txt":
        stamps[os.path.realpath(path)][:4] = stamp(path)
    else:
        folders[os.path.realpath(path.parent)][0] = msgspec.msgpack.encode(
            [["a.txt"], [stamp(path)]]
        )
    cache.write_bytes(msgspec.msgpack.encode((stamps, folders)))
    assert run.status().ready  # The race is in place.
    assert not getattr(run, ask)().ready


def test_a_corrupt_cache_costs_only_time(project):
    run = project.signed(command("c", "true"))
    run.status()
    (cache,) = (project.home / "projections").glob("*.stat")
    cache.write_bytes(b"\xc1 not a cache")
    assert run.status().ready

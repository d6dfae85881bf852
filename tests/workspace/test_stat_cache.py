"""The stat cache may spare `status` a read. It never earns evidence or a signature."""

import os
import time

import msgspec
import pytest

from specharness.workspace import stat_cache
from specharness.workspace.files import Files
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


def test_a_file_as_new_as_the_scan_is_not_remembered(tmp_path):
    (old := tmp_path / "old").write_text("one")
    time.sleep(0.05)
    files = Files()
    (new := tmp_path / "new").write_text("one")
    for path in (old, new):
        files.version(str(path), path.stat())
    stat_cache.save(tmp_path / "cache", files)
    assert list(stat_cache.load(tmp_path / "cache")) == [str(old)]


@pytest.mark.parametrize("ask", ["finalize", "check"])
def test_an_edit_that_keeps_the_whole_stamp_is_still_found(project, ask):
    path = project.write("a.txt", "good")
    run = project.signed(command("c", "grep -q good a.txt"))
    run.status()
    (cache,) = (project.home / "projections").glob("*.stat")
    stamps = stat_cache.load(cache)
    path.write_text("evil")
    name = os.path.realpath(path)
    stamps[name] = (*stamp(path), stamps[name][4])
    cache.write_bytes(msgspec.msgpack.encode(stamps))
    assert run.status().ready  # The race is in place.
    assert not getattr(run, ask)().ready


def test_a_corrupt_cache_costs_only_time(project):
    run = project.signed(command("c", "true"))
    run.status()
    (cache,) = (project.home / "projections").glob("*.stat")
    cache.write_bytes(b"\xc1 not a cache")
    assert run.status().ready

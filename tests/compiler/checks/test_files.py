"""Text, arrays, and files that need only be whole."""

import gzip
import io
import random
import sqlite3
import tarfile
import wave
import zipfile
from contextlib import closing

import numpy
import pytest
from PIL import Image

from support.artifacts import Folder
from support.specs import block

NOISE = random.Random(0).randbytes(3 * 64 * 64)


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


def written(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def saved(array):
    return written(lambda file: numpy.save(file, array))


def image(format):
    return written(lambda file: Image.frombytes("RGB", (64, 64), NOISE).save(file, format))


def sound(file):
    with wave.open(file, "wb") as out:
        out.setparams((1, 2, 8000, 0, "NONE", ""))
        out.writeframes(NOISE)


def zipped(file):
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", NOISE)


def tarred(file):
    with tarfile.open(fileobj=file, mode="w") as archive:
        member = tarfile.TarInfo("a")
        member.size = len(NOISE)
        archive.addfile(member, io.BytesIO(NOISE))


def database():
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("create table a as select ? as b", [NOISE])
        return connection.serialize()


REAL = {
    **{name: image(name) for name in ("png", "jpeg", "gif", "webp", "pdf", "bmp")},
    **{name: written(zipped) for name in ("zip", "docx", "pptx")},
    "wav": written(sound),
    "tar": written(tarred),
    "tar.gz": gzip.compress(written(tarred)),
    "sqlite": database(),
    "db": database(),
    "npy": saved(numpy.arange(99.0)),
    "svg": b'<?xml version="1.0"?><svg><path d="M0 0"/></svg>',
    "html": b"<!doctype html><html><body><p>one</p><p>two</p><p>and three</p></body></html>",
    "csv": b"a,b,c\n1,2,3\n44,55,66\n77,88,99\n",
    "py": b"def main():\n    print('a long enough line')\n",
}


@pytest.mark.parametrize("extension", REAL)
def test_a_real_file_is_whole_and_half_of_it_is_not(folder, extension):
    name, content = f"a.{extension}", REAL[extension]
    assert not folder.fault("file", name, content)
    assert "it is not a whole" in folder.fault("file", name, content[: len(content) // 2])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.pdf", REAL["pdf"] + b"\n" * 100),
        ("a.npy", saved(numpy.array([{"pickled": 1}]))),
        ("a.html", b"<title>a</title><p>no end tags<p>and 1 < 2"),
        ("a.csv", b"# note\na,b\n1,2\n3,4"),
        ("a.py", b"type Pair = tuple[int, int]\nprint(1)\n"),
        ("a.stl", b"solid a\nendsolid a\n"),
        ("a.db", b"some other kind of database"),
        ("a.unknown", b"\0"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusual_file_is_not_refused(folder, name, content):
    assert not folder.fault("file", name, content)


def test_a_file_to_be_edited_must_differ_from_the_start(project):
    project.write("notes.txt", "old")
    run = project.start(block("edit", "file", path="notes.txt", changed=True))
    assert run.check().unmet[0].reason == "notes.txt is as it was at the start"
    project.write("notes.txt", "new")
    assert run.check().ready


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"contains": ["## Usage"], "lacks": ["TODO"], "matches": [r"^v\d$"], "max_lines": 2}, ""),
        ({"contains": ["## Licence"]}, "'## Licence' is missing"),
        ({"lacks": ["v2"]}, "line 3 has 'v2'"),
        ({"matches": ["^v3"]}, "no line matches ^v3"),
        ({"each_line": r"v\d"}, r"line 1, '## Usage', does not match v\d"),
        ({"min_lines": 3}, "it has 2 lines, expected at least 3"),
    ],
)
def test_text_is_judged_line_by_line(folder, keys, said):
    for text in ("## Usage\n\nv2\n", "\ufeff## Usage \r\n\r\nv2"):
        assert folder.fault("text", "a", text, **keys) == (said and f"a: {said}")


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"shape": [-1, 3], "dtype": "float", "array": ""}, ""),
        ({"dtype": "float32"}, ""),
        ({"shape": [3, 2]}, "its shape is [2, 3], expected [3, 2]"),
        ({"dtype": "int"}, "its dtype is float32, expected int"),
        ({"finite": True}, "[1, 2] is nan, expected a finite number"),
        ({"minimum": 0}, "[0, 1] is -1.0, expected at least 0"),
    ],
)
def test_an_array_is_judged_in_either_order_of_bytes_and_axes(folder, keys, said):
    array = numpy.array([[0, -1, 2], [3, 4, numpy.nan]], "float32")
    for form in (array, numpy.asfortranarray(array), array.astype(">f4")):
        assert folder.fault("npy", "a.npy", saved(form), **keys) == (said and f"a.npy: {said}")


def test_the_arrays_of_an_archive_are_found_by_name(folder):
    both = written(lambda file: numpy.savez_compressed(file, w=numpy.ones(2), b=numpy.inf))
    assert not folder.fault("npy", "a.npz", both, array="w", shape=[2], finite=True)
    assert "'b': [] is inf" in folder.fault("npy", "a.npz", both, finite=True)
    assert "the array 'c' is missing; it has: w, b" in folder.fault("npy", "a.npz", both, array="c")


def test_a_pickle_is_refused_and_never_loaded(folder, tmp_path):
    class Marker:
        def __reduce__(self):
            return open, (str(tmp_path / "loaded"), "w")

    assert "pickled" in folder.fault("npy", "a.npy", saved(numpy.array([Marker()])))
    assert not (tmp_path / "loaded").exists()


def test_an_array_that_is_cut_short_fails(folder):
    assert "cut short" in folder.fault("npy", "a.npy", REAL["npy"][:-1])

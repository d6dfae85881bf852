"""Ways to tell that a file reaches its end. Each raises if it does not.

Only signatures, closing marks and stated lengths are read, so an unusual file is not refused.
"""

import ast
import csv
import io
import lzma
import math
import mmap
import re
import struct
import tarfile
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from xml.parsers import expat

from specharness.compiler.artifacts.artifact import TooLarge

MAX_UNPACKED = 4 << 30
_CHUNK = 1 << 20


def _expect(condition: object, problem: str = "it is cut short") -> None:
    if not condition:
        raise ValueError(problem)


@contextmanager
def _mapped(file: Path, signature: bytes) -> Iterator[mmap.mmap]:
    with file.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        _expect(re.match(signature, data[:1024], re.DOTALL), "it does not begin like one")
        yield data


def framed(signature: bytes, end: bytes, within: int) -> Callable[[Path], None]:
    def verify(file: Path) -> None:
        with _mapped(file, signature) as data:
            _expect(data.rfind(end, max(len(end), len(data) - within)) >= 0)

    return verify


def drain(stream: IO[bytes] | io.BufferedIOBase) -> None:
    with stream:
        for _ in range(MAX_UNPACKED // _CHUNK + 1):
            if not stream.read(_CHUNK):
                return
    raise TooLarge(f"it unpacks to over the limit of {MAX_UNPACKED >> 30} GiB")


def refuse_bomb(archive: zipfile.ZipFile, limit: int = MAX_UNPACKED) -> None:
    if sum(member.file_size for member in archive.infolist()) > limit:
        raise TooLarge(f"it unpacks to over the limit of {limit >> 30} GiB")


def zipped(file: Path, part: str = "") -> None:
    with zipfile.ZipFile(file) as archive:
        _expect(not part or part in archive.namelist(), f"it has no {part}")
        refuse_bomb(archive)
        for member in archive.infolist():
            if not member.flag_bits & 1 and member.compress_type in (0, 8):
                drain(archive.open(member))


def xz(file: Path) -> None:
    with lzma.open(file) as stream:
        drain(stream)


def tar(file: Path) -> None:
    with tarfile.open(file, "r:") as archive:
        archive.getmembers()
    _expect(file.stat().st_size % tarfile.BLOCKSIZE == 0)


def riff(file: Path) -> None:
    """A writer to a pipe leaves the length at zero or at its greatest value."""
    with _mapped(file, b"RIFF|RIFX|RF64") as data:
        (length,) = struct.unpack_from("<I", data, 4)
        _expect(data[:4] != b"RIFF" or length <= len(data) or length >= 0x7FFF0000)


def boxes(file: Path) -> None:
    with _mapped(file, b"....(ftyp|moov|mdat|free|wide|skip|styp)") as data:
        at, kinds = 0, set()
        while at + 8 <= len(data):
            length, kind = struct.unpack_from(">I4s", data, at)
            length = struct.unpack_from(">Q", data, at + 8)[0] if length == 1 else length
            kinds.add(kind)
            at += length or len(data) - at
        _expect(at <= len(data) and kinds & {b"moov", b"moof"})


def npy(file: Path) -> None:
    with _mapped(file, b"\x93NUMPY") as data:
        layout = struct.Struct("<H" if data[6] == 1 else "<I")
        start = 8 + layout.size
        end = start + layout.unpack_from(data, 8)[0]
        header = ast.literal_eval(data[start : min(end, _CHUNK)].decode(errors="replace"))
        if plain := re.fullmatch(r".[biufc](\d+)", str(header["descr"])):
            _expect(len(data) >= end + math.prod(header["shape"]) * int(plain[1]))


def sqlite(file: Path) -> None:
    with _mapped(file, b"SQLite format 3\0") as data:
        (page,), (pages,) = struct.unpack_from(">H", data, 16), struct.unpack_from(">I", data, 28)
        _expect(len(data) >= pages * (page if page > 1 else 1 << 16))


def sized(signature: bytes, length: Callable[[Any], int]) -> Callable[[Path], None]:
    def verify(file: Path) -> None:
        with _mapped(file, signature) as data:
            _expect(len(data) >= length(data))

    return verify


def stl_length(data: Any) -> int:
    if data[:256].lstrip().startswith(b"solid") and b"endsolid" in data[-1024:]:
        return 0
    return 84 + 50 * int(struct.unpack_from("<I", data, 80)[0])


def hdf5_length(data: Any) -> int:
    """Where the file says that it ends. NetCDF's classic formats do not say."""
    if data[:4] != b"\x89HDF" or data[13 if data[8] < 2 else 9] != 8:
        return 0
    return int(struct.unpack_from("<Q", data, {0: 40, 1: 44}.get(data[8], 28))[0])


def xml(file: Path) -> None:
    with file.open("rb") as stream:
        expat.ParserCreate().ParseFile(stream)


def html(file: Path) -> None:
    """A page that opens its body must close it, and none may stop inside a tag or a script."""
    with _mapped(file, b"") as data:
        head, tail = data[:_CHUNK].lower(), data[-_CHUNK:].lower()
    if b"</html>" not in tail and b"</body>" not in tail:
        inside = any(tail.rfind(b"<" + t) > tail.rfind(b"</" + t) for t in (b"script", b"style"))
        _expect(not (b"<body" in head or inside or re.search(rb"<[a-z/][^<>]*$", tail[-4096:])))


def only_if(signature: bytes, verify: Callable[[Path], None]) -> Callable[[Path], None]:
    """For an extension that several formats share."""

    def guarded(file: Path) -> None:
        with file.open("rb") as stream:
            if stream.read(len(signature)) == signature:
                verify(file)

    return guarded


def python(file: Path) -> None:
    """Only an error at its very end counts, since it may be written for a later Python."""
    source = file.read_bytes() if file.stat().st_size < 4 * _CHUNK else b""
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(source)
    except SyntaxError as error:
        unclosed = "never closed" in error.msg or "unterminated triple" in error.msg
        _expect(not unclosed and (error.lineno or 0) <= source.rstrip().count(b"\n"), str(error))


def delimited(file: Path, delimiter: str) -> None:
    """Cut short, a table ends with no line end, in a row shorter than the two before it."""
    with file.open(encoding="latin-1", newline="") as stream, _mapped(file, b"") as data:
        if data[-1:] not in b"\r\n\0":
            csv.field_size_limit(1 << 30)
            widths = [0, 0, 0]
            for row in csv.reader(stream, delimiter=delimiter):
                if row and not row[0].startswith("#"):
                    widths = [widths[1] or len(row), widths[2] or len(row), len(row)]
            _expect(not widths[0] == widths[1] > widths[2], "its last row is cut short")

"""Whether a file is whole, by the format that its name promises.

Only signatures, ends and stated lengths are read, so that no unusual but legal file is refused.
A format that is not here, or whose end cannot be told, need only not be empty.
"""

import ast
import bz2
import csv
import gzip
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
from typing import IO, Any, NamedTuple
from xml.parsers import expat

from specharness.compiler.artifacts.artifact import TooLarge, read_as

MAX_UNPACKED = 4 << 30
_CHUNK = 1 << 20


class Format(NamedTuple):
    """`verify` raises on a broken file. `sample` is whole, and is not once its end is cut off."""

    name: str
    verify: Callable[[Path], object]
    sample: Callable[[], bytes]


def format_of(name: str) -> Format | None:
    return _FORMATS.get(name.rpartition(".")[2].lower()) if "." in name else None


def verify(file: Path, name: str) -> None:
    if format := format_of(name):
        with read_as(format.name):
            format.verify(file)


def _expect(condition: object, problem: str = "it is cut short") -> None:
    if not condition:
        raise ValueError(problem)


@contextmanager
def _mapped(file: Path, signature: bytes) -> Iterator[mmap.mmap]:
    with file.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        _expect(re.match(signature, data[:1024], re.DOTALL), "it does not begin like one")
        yield data


def _framed(signature: bytes, end: bytes, within: int) -> Callable[[Path], None]:
    def framed(file: Path) -> None:
        with _mapped(file, signature) as data:
            _expect(data.rfind(end, max(len(end), len(data) - within)) >= 0)

    return framed


def _drain(stream: IO[bytes] | io.BufferedIOBase) -> None:
    with stream:
        for _ in range(MAX_UNPACKED // _CHUNK + 1):
            if not stream.read(_CHUNK):
                return
    raise TooLarge(f"it unpacks to over the limit of {MAX_UNPACKED >> 30} GiB")


def refuse_bomb(archive: zipfile.ZipFile, limit: int = MAX_UNPACKED) -> None:
    if sum(member.file_size for member in archive.infolist()) > limit:
        raise TooLarge(f"it unpacks to over the limit of {limit >> 30} GiB")


def _zip(file: Path, part: str = "") -> None:
    with zipfile.ZipFile(file) as archive:
        _expect(not part or part in archive.namelist(), f"it has no {part}")
        refuse_bomb(archive)
        for member in archive.infolist():
            if not member.flag_bits & 1 and member.compress_type in (0, 8):
                _drain(archive.open(member))


def _xz(file: Path) -> None:
    with lzma.open(file) as stream:
        _drain(stream)


def _zip_sample() -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("[Content_Types].xml"), "<Types/>")
    return buffer.getvalue()


def _tar(file: Path) -> None:
    with tarfile.open(file, "r:") as archive:
        archive.getmembers()
    _expect(file.stat().st_size % tarfile.BLOCKSIZE == 0)


def _riff(file: Path) -> None:
    """A writer to a pipe leaves the length at zero or at its greatest value."""
    with _mapped(file, b"RIFF|RIFX|RF64") as data:
        (length,) = struct.unpack_from("<I", data, 4)
        _expect(data[:4] != b"RIFF" or length <= len(data) or length >= 0x7FFF0000)


def _boxes(file: Path) -> None:
    with _mapped(file, b"....(ftyp|moov|mdat|free|wide|skip|styp)") as data:
        at, kinds = 0, set()
        while at + 8 <= len(data):
            length, kind = struct.unpack_from(">I4s", data, at)
            length = struct.unpack_from(">Q", data, at + 8)[0] if length == 1 else length
            kinds.add(kind)
            at += length or len(data) - at
        _expect(at <= len(data) and kinds & {b"moov", b"moof"})


def _npy(file: Path) -> None:
    with _mapped(file, b"\x93NUMPY") as data:
        layout = struct.Struct("<H" if data[6] == 1 else "<I")
        start = 8 + layout.size
        end = start + layout.unpack_from(data, 8)[0]
        header = ast.literal_eval(data[start : min(end, _CHUNK)].decode(errors="replace"))
        if plain := re.fullmatch(r".[biufc](\d+)", str(header["descr"])):
            _expect(len(data) >= end + math.prod(header["shape"]) * int(plain[1]))


def _sqlite(file: Path) -> None:
    with _mapped(file, b"SQLite format 3\0") as data:
        (page,), (pages,) = struct.unpack_from(">H", data, 16), struct.unpack_from(">I", data, 28)
        _expect(len(data) >= pages * (page if page > 1 else 1 << 16))


def _sized(signature: bytes, length: Callable[[Any], int]) -> Callable[[Path], None]:
    def sized(file: Path) -> None:
        with _mapped(file, signature) as data:
            _expect(len(data) >= length(data))

    return sized


def _stl_length(data: Any) -> int:
    if data[:256].lstrip().startswith(b"solid") and b"endsolid" in data[-1024:]:
        return 0
    return 84 + 50 * int(struct.unpack_from("<I", data, 80)[0])


def _hdf5_length(data: Any) -> int:
    """Where the file says that it ends. NetCDF's classic formats do not say."""
    if data[:4] != b"\x89HDF" or data[13 if data[8] < 2 else 9] != 8:
        return 0
    return int(struct.unpack_from("<Q", data, {0: 40, 1: 44}.get(data[8], 28))[0])


def _xml(file: Path) -> None:
    with file.open("rb") as stream:
        expat.ParserCreate().ParseFile(stream)


def _html(file: Path) -> None:
    """HTML may leave out its end tags, but not stop inside a tag, a script or a style."""
    with _mapped(file, b"") as data:
        tail = data[-_CHUNK:].lower()
    if b"</html>" not in tail and b"</body>" not in tail:
        pairs = [(b"<script", b"</script"), (b"<style", b"</style"), (b"<table", b"</table")]
        pairs += [(b"<div", b"</div"), (b"<", b">")]
        _expect(all(tail.rfind(start) <= tail.rfind(end) for start, end in pairs))


def _python(file: Path) -> None:
    """Only an error at its very end counts, since it may be written for a later Python."""
    source = file.read_bytes() if file.stat().st_size < 4 * _CHUNK else b""
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(source)
    except SyntaxError as error:
        unclosed = "never closed" in error.msg or "unterminated triple" in error.msg
        _expect(not unclosed and (error.lineno or 0) <= source.rstrip().count(b"\n"), str(error))


def _delimited(file: Path, delimiter: str) -> None:
    """Cut short, a table ends with no line end, in a row shorter than the two before it."""
    with file.open(encoding="latin-1", newline="") as stream, _mapped(file, b"") as data:
        if data[-1:] not in b"\r\n\0":
            csv.field_size_limit(1 << 30)
            widths = [0, 0, 0]
            for row in csv.reader(stream, delimiter=delimiter):
                if row and not row[0].startswith("#"):
                    widths = [widths[1] or len(row), widths[2] or len(row), len(row)]
            _expect(not widths[0] == widths[1] > widths[2], "its last row is cut short")


_PNG = b"\x89PNG\r\n\x1a\n\0\0\0\0IEND\xaeB`\x82"
_NPY = b"\x93NUMPY\x01\x00\x1e\x00{'descr':'<f8','shape':(1,)} \n" + bytes(8)
_SQLITE = b"SQLite format 3\0\x02\x00" + bytes(13) + b"\x01" + bytes(480)
_HDF5 = b"\x89HDF\r\n\x1a\n\x02\x08" + bytes(18) + struct.pack("<Q", 48) + bytes(12)
_EXTENSIONS = {
    "pdf": Format("PDF", _framed(b".*%PDF-", b"%%EOF", 2048), lambda: b"%PDF-1.4\n%%EOF"),
    "png": Format("PNG", _framed(b"\x89PNG", b"IEND\xaeB`\x82", 4096), lambda: _PNG),
    "jpg jpeg": Format(
        "JPEG", _framed(b"\xff\xd8\xff", b"\xff\xd9", 4096), lambda: b"\xff\xd8\xff\xe0\xff\xd9"
    ),
    "gif": Format("GIF", _framed(b"GIF8", b"\0;", 16), lambda: b"GIF89a\0;"),
    "parquet": Format("Parquet", _framed(b"PAR1", b"PAR1", 4), lambda: b"PAR1\0\0\0\0PAR1"),
    "zip npz jar whl epub odt ods odp": Format("zip", _zip, _zip_sample),
    "docx pptx xlsx xlsm": Format("Office", lambda f: _zip(f, "[Content_Types].xml"), _zip_sample),
    "gz tgz": Format(
        "gzip", lambda f: _drain(gzip.GzipFile(f)), lambda: gzip.compress(b"a", mtime=0)
    ),
    "bz2": Format("bzip2", lambda f: _drain(bz2.BZ2File(f)), lambda: bz2.compress(b"a")),
    "xz": Format("xz", _xz, lambda: lzma.compress(b"a", preset=0)),
    "tar": Format("tar", _tar, lambda: tarfile.TarInfo("a").tobuf() + bytes(1536)),
    "wav avi webp": Format("RIFF", _riff, lambda: b"RIFF\x28\0\0\0WAVE" + bytes(36)),
    "mp4 mov m4a": Format("MP4", _boxes, lambda: b"\0\0\0\x08ftyp\0\0\0\x08moov"),
    "npy": Format("NumPy", _npy, lambda: _NPY),
    "sqlite sqlite3": Format("SQLite", _sqlite, lambda: _SQLITE),
    "stl": Format("STL", _sized(b"", _stl_length), lambda: bytes(80) + b"\1" + bytes(53)),
    "nc h5 hdf5": Format("HDF5 or NetCDF", _sized(b"", _hdf5_length), lambda: _HDF5),
    "xml svg graphml kml gpx": Format("XML", _xml, lambda: b"<a></a>"),
    "html htm": Format("HTML", _html, lambda: b"<script>let a;</script>"),
    "py": Format("Python", _python, lambda: b"print(100000)"),
    "csv": Format("CSV", lambda f: _delimited(f, ","), lambda: b"a,b\n1000000,2"),
    "tsv": Format("TSV", lambda f: _delimited(f, "\t"), lambda: b"a\tb\n1000000\t2"),
}
_FORMATS = {ext: format for names, format in _EXTENSIONS.items() for ext in names.split()}

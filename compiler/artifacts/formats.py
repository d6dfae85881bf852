"""The formats whose files can be told whole from broken, by their extensions."""

import bz2
import gzip
import io
import lzma
import struct
import tarfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from specharness.compiler.artifacts import ends
from specharness.compiler.artifacts.artifact import read_as


class Format(NamedTuple):
    """`verify` raises on a broken file. `sample` is whole, and is not once its end is cut off."""

    name: str
    verify: Callable[[Path], object]
    sample: Callable[[], bytes]


def format_of(name: str) -> Format | None:
    return FORMATS.get(name.rpartition(".")[2].lower()) if "." in name else None


def verify(file: Path, name: str) -> None:
    if format := format_of(name):
        with read_as(format.name):
            format.verify(file)


def _zip_sample() -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("[Content_Types].xml"), "<Types/>")
    return buffer.getvalue()


def _length_at(offset: int) -> Callable[[Any], int]:
    return lambda data: int.from_bytes(data[offset : offset + 4], "little")


_CALENDAR = b"BEGIN:VCALENDAR\r\nEND:VCALENDAR"
_PNG = b"\x89PNG\r\n\x1a\n\0\0\0\0IEND\xaeB`\x82"
_NPY = b"\x93NUMPY\x01\x00\x1e\x00{'descr':'<f8','shape':(1,)} \n" + bytes(8)
_SQLITE = b"SQLite format 3\0\x02\x00" + bytes(13) + b"\x01" + bytes(480)
_HDF5 = b"\x89HDF\r\n\x1a\n\x02\x08" + bytes(18) + struct.pack("<Q", 48) + bytes(12)
_EXTENSIONS = {
    "pdf": Format("PDF", ends.framed(b".*%PDF-", b"%%EOF", 2048), lambda: b"%PDF-1.4\n%%EOF"),
    "png": Format("PNG", ends.framed(b"\x89PNG", b"IEND\xaeB`\x82", 4096), lambda: _PNG),
    "jpg jpeg": Format(
        "JPEG", ends.framed(b"\xff\xd8\xff", b"\xff\xd9", 4096), lambda: b"\xff\xd8\xff\xe0\xff\xd9"
    ),
    "gif": Format("GIF", ends.framed(b"GIF8", b"\0;", 16), lambda: b"GIF89a\0;"),
    "parquet": Format("Parquet", ends.framed(b"PAR1", b"PAR1", 4), lambda: b"PAR1\0\0\0\0PAR1"),
    "zip npz jar whl epub odt ods odp": Format("zip", ends.zipped, _zip_sample),
    "docx pptx xlsx xlsm": Format(
        "Office", lambda f: ends.zipped(f, "[Content_Types].xml"), _zip_sample
    ),
    "gz tgz": Format(
        "gzip", lambda f: ends.drain(gzip.GzipFile(f)), lambda: gzip.compress(b"a", mtime=0)
    ),
    "bz2": Format("bzip2", lambda f: ends.drain(bz2.BZ2File(f)), lambda: bz2.compress(b"a")),
    "xz": Format("xz", ends.xz, lambda: lzma.compress(b"a", preset=0)),
    "tar": Format("tar", ends.tar, lambda: tarfile.TarInfo("a").tobuf() + bytes(1536)),
    "wav avi webp": Format("RIFF", ends.riff, lambda: b"RIFF\x28\0\0\0WAVE" + bytes(36)),
    "mp4 mov m4a": Format("MP4", ends.boxes, lambda: b"\0\0\0\x08ftyp\0\0\0\x08moov"),
    "npy": Format("NumPy", ends.npy, lambda: _NPY),
    "sqlite sqlite3": Format("SQLite", ends.sqlite, lambda: _SQLITE),
    "stl": Format("STL", ends.sized(b"", ends.stl_length), lambda: bytes(80) + b"\1" + bytes(53)),
    "nc h5 hdf5": Format("HDF5 or NetCDF", ends.sized(b"", ends.hdf5_length), lambda: _HDF5),
    "db": Format("SQLite", ends.only_if(b"SQLite format 3", ends.sqlite), lambda: _SQLITE),
    "pt pth keras": Format("zip", ends.only_if(b"PK", ends.zipped), _zip_sample),
    "pkl": Format(
        "pickle", ends.only_if(b"\x80", ends.framed(b"", b".", 1)), lambda: b"\x80\x04N."
    ),
    "bmp": Format("BMP", ends.sized(b"BM", _length_at(2)), lambda: b"BM\x0c" + bytes(9)),
    "glb": Format(
        "glTF", ends.sized(b"glTF", _length_at(8)), lambda: b"glTF\2\0\0\0\x15" + bytes(12)
    ),
    "ics": Format("iCalendar", ends.framed(b"", b"END:VCALENDAR", 64), lambda: _CALENDAR),
    "dot": Format(
        "Graphviz", ends.only_if(b"digraph", ends.framed(b"", b"}", 256)), lambda: b"digraph { a }"
    ),
    "xml svg graphml kml gpx": Format("XML", ends.xml, lambda: b"<a></a>"),
    "html htm": Format("HTML", ends.html, lambda: b"<script>let a;</script>"),
    "py": Format("Python", ends.python, lambda: b"print(100000)"),
    "csv": Format("CSV", lambda f: ends.delimited(f, ","), lambda: b"a,b\n1000000,2"),
    "tsv": Format("TSV", lambda f: ends.delimited(f, "\t"), lambda: b"a\tb\n1000000\t2"),
}
FORMATS = {ext: format for names, format in _EXTENSIONS.items() for ext in names.split()}

"""`npy`: a NumPy array has the stated shape, dtype and values. Nothing is ever unpickled."""

import io
import math
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Annotated, Any, ClassVar

from msgspec import Meta
from msgspec.structs import replace

from specharness.compiler.artifacts.artifact import (
    Artifact,
    Malformed,
    ordered_bounds,
    read_as,
    require_extra,
    shown,
)
from specharness.compiler.artifacts.ends import refuse_bomb
from specharness.compiler.check import Case, Site, Verdict
from specharness.ledger.errors import InputError

ANY = -1
_FAMILIES = {"float": "f", "int": "iu", "complex": "c", "number": "iufc", "str": "U"}
_CHUNK = 1 << 22
_MAX_SAMPLE = 1 << 20


class Npy(Artifact, frozen=True):
    """`array` names one member of an `.npz` file. Without it, each member is checked."""

    name: ClassVar[str] = "npy"

    array: str = ""
    shape: tuple[Annotated[int, Meta(ge=ANY)], ...] | None = None
    dtype: str = ""
    finite: bool = False
    minimum: float | None = None
    maximum: float | None = None

    def __post_init__(self) -> None:
        ordered_bounds("maximum", self.minimum, self.maximum)
        if not all(map(math.isfinite, self._bounds)):
            raise ValueError("`minimum` and `maximum` are finite numbers; leave one out for none")

    @property
    def _bounds(self) -> list[float]:
        return [bound for bound in (self.minimum, self.maximum) if bound is not None]

    def literals(self) -> Iterator[str | float]:
        yield from (length for length in self.shape or () if length != ANY)
        yield from filter(None, [self.array, self.dtype])
        yield from self._bounds

    def evaluate(self, site: Site) -> Verdict:
        try:
            require_extra("numpy", "numpy")
        except InputError as error:
            return Verdict("error", str(error), "Have the operator install it.")
        return Artifact.evaluate(self, site)

    def problems(self, file: Path) -> Iterator[str]:
        with read_as("NumPy"), file.open("rb") as stream:
            if not (self.array or stream.peek(2).startswith(b"PK")):
                yield from self._problems(stream)
                return
            with zipfile.ZipFile(stream) as archive:
                refuse_bomb(archive)
                members = {name.removesuffix(".npy"): name for name in archive.namelist()}
                if not members or (self.array and self.array not in members):
                    found = shown(", ".join(members), 160) or "none"
                    raise Malformed(f"the array '{self.array}' is missing; it has: {found}")
                for name in [self.array] if self.array else members:
                    with archive.open(members[name]) as member:
                        yield from (f"'{shown(name)}': {p}" for p in self._problems(member))

    def _problems(self, stream: IO[bytes]) -> Iterator[str]:
        import numpy
        from numpy.lib import format

        old = format.read_magic(stream) == (1, 0)
        read_header = format.read_array_header_1_0 if old else format.read_array_header_2_0
        shape, fortran, dtype = read_header(stream)
        if dtype.hasobject:
            raise Malformed("it holds pickled objects, which are never loaded; save plain values")
        if self.shape is not None and not (
            len(shape) == len(self.shape)
            and all(want in (ANY, got) for want, got in zip(self.shape, shape, strict=True))
        ):
            yield f"its shape is {list(shape)}, expected {list(self.shape)}"
        if self.dtype and not (
            dtype.kind in _FAMILIES[self.dtype]
            if self.dtype in _FAMILIES
            else dtype.newbyteorder("=") == numpy.dtype(self.dtype).newbyteorder("=")
        ):
            yield f"its dtype is {shown(dtype.name)}, expected {self.dtype}"
        judged = self.finite or bool(self._bounds)
        if judged and dtype.kind not in ("biuf" if self._bounds else "biufc"):
            raise Malformed(f"its dtype is {shown(dtype.name)}, expected numbers")
        size, step = math.prod(shape), max(1, _CHUNK // (dtype.itemsize or 1))
        for start in range(0, size if dtype.itemsize else 0, step):
            wanted = min(step, size - start) * dtype.itemsize
            if len(data := stream.read(wanted)) < wanted:
                raise Malformed("it is cut short")
            if judged and (wrong := self._wrong(values := numpy.frombuffer(data, dtype))).any():
                first = int(wrong.argmax())
                index = numpy.unravel_index(start + first, shape, "F" if fortran else "C")
                yield f"{list(map(int, index))} is {values[first]}, expected {self._expected}"
                return

    def _wrong(self, values: Any) -> Any:
        import numpy

        right = numpy.isfinite(values) | (not self.finite)
        if self.minimum is not None:
            right &= values >= self.minimum
        if self.maximum is not None:
            right &= values <= self.maximum
        return ~right

    @property
    def _expected(self) -> str:
        bounds = {"at least": self.minimum, "at most": self.maximum}
        stated = [f"{words} {bound:g}" for words, bound in bounds.items() if bound is not None]
        return " and ".join(["a finite number"] * self.finite + stated)

    def cases(self) -> Iterable[Case]:
        require_extra("numpy", "numpy")
        import numpy

        try:
            dtype = numpy.dtype({"number": "f8", "": "f8", "str": "U1"}.get(self.dtype, self.dtype))
        except (TypeError, ValueError, SyntaxError) as error:
            raise InputError(f"`dtype` is '{self.dtype}', which NumPy does not know") from error
        shape = [2 if n == ANY else n for n in ((2,) if self.shape is None else self.shape)]
        if math.prod(shape) > _MAX_SAMPLE:
            small = replace(self, shape=(2,) * len(shape))
            yield from (case._replace(check=small) for case in small.cases())
            return
        value = min(max(0, self.minimum or 0), math.inf if self.maximum is None else self.maximum)
        whole = math.ceil(value) if value > 0 else math.floor(value)
        good = numpy.full(shape, whole if dtype.kind in "biu" else value).astype(dtype)
        yield self.case("satisfying", self._spell(good), passes=True)
        if self.shape is not None:
            yield self.case("another shape", self._spell(good[..., None]))
        if self.dtype:
            other = numpy.zeros(shape, "S1" if dtype.kind != "S" else "f8")
            yield self.case("another dtype", self._spell(other))
        if good.size and (self.finite or self._bounds):
            yield self.case("not a number", self._spell(numpy.full(shape, math.nan)))
        yield self.case("pickled", self._spell(numpy.array([{}])))
        yield self.case("malformed", self._spell(good)[:20])
        yield from self.absent_cases()

    def _spell(self, array: Any) -> bytes:
        import numpy

        buffer = io.BytesIO()
        if self.array:
            with zipfile.ZipFile(buffer, "w") as archive:
                member = zipfile.ZipInfo(f"{self.array}.npy")
                archive.writestr(member, replace(self, array="")._spell(array))
        else:
            numpy.save(buffer, array)
        return buffer.getvalue()

"""A check that reads the file at `path`, or each file that a glob matches."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from specharness.compiler.check import PASSED, Case, Check, Site, Verdict
from specharness.ledger.errors import InputError

Count = Annotated[int, Meta(ge=0)]
SHOWN_PROBLEMS = 5
MAX_LINE = 16 << 20
"""Characters in one line of a file that is streamed."""


class Malformed(Exception):
    """The file cannot be read as what it should be. The message follows the file's name."""


class TooLarge(Exception):
    """The file is past a stated limit, so nothing is known about it."""


class Artifact(Check, frozen=True):
    path: str

    def named_paths(self) -> tuple[str, ...]:
        return (self.path,)

    def problems(self, file: Path) -> Iterator[str]:
        """What is wrong with a file that is not empty, each naming its place."""
        raise NotImplementedError

    def may_be_empty(self) -> bool:
        return False

    def evaluate(self, site: Site) -> Verdict:
        files = self._files(site)
        if not files:
            return Verdict("failed", f"{self.path} does not exist", f"Create {self.path}.")
        for name, file in files.items():
            try:
                found = self._found(file)
            except TooLarge as error:
                repair = "Make it smaller, or have the operator check it with a `command`."
                return Verdict("error", f"{name}: {error}", repair)
            if found:
                if _leads_out(file, site):
                    found = ["it fails the check, and is not quoted as a link leads to it"]
                more = "; and more" if len(found) > SHOWN_PROBLEMS else ""
                message = f"{name}: {'; '.join(found[:SHOWN_PROBLEMS])}{more}"
                return Verdict("failed", message, f"Correct {name}.")
        return PASSED

    def case(self, name: str, content: bytes, *, passes: bool = False) -> Case:
        return Case(name, "passed" if passes else "failed", {self.path: content})

    def absent_cases(self) -> Iterable[Case]:
        yield Case("missing", "failed")
        if not self.may_be_empty():
            yield self.case("empty", b"")

    def _files(self, site: Site) -> dict[str, Path]:
        if os.path.lexists(file := site.locate(self.path)):
            return {self.path: file}
        root = site.locate(".")
        matched = {name: root / _unspelled(name) for name in sorted(site.members(self.path))}
        return {name: file for name, file in matched.items() if not file.is_dir()}

    def _found(self, file: Path) -> list[str]:
        if not file.is_file():
            return ["it is not a regular file" if file.exists() else "the link leads nowhere"]
        if not (file.stat().st_size or self.may_be_empty()):
            return ["it is empty"]
        found: list[str] = []
        try:
            found.extend(islice(self.problems(file), SHOWN_PROBLEMS + 1))
        except Malformed as error:
            found.append(str(error))
        except UnicodeError:
            found.append("it is not UTF-8 text; save it as UTF-8")
        return found


def lines(file: Path, newline: str | None = None) -> Iterator[str]:
    """The file's lines with their ends, one at a time."""
    with file.open(encoding="utf-8-sig", newline=newline) as stream:
        while line := stream.readline(MAX_LINE + 1):
            if len(line) > MAX_LINE:
                raise TooLarge(f"a line is over the limit of {MAX_LINE >> 20} Mi characters")
            if "\0" in line:
                raise Malformed("it is binary or UTF-16; save it as UTF-8 text")
            yield line


def counted(what: str, count: int, least: int, most: int | None) -> Iterator[str]:
    if count < least or (most is not None and count > most):
        bound = "" if least == most else "at least " if count < least else "at most "
        wanted = least if count < least else most
        yield f"it has {count} {what}{'s' * (count != 1)}, expected {bound}{wanted}"


def ordered_bounds(key: str, least: float | None, most: float | None) -> None:
    if least is not None and most is not None and least > most:
        raise ValueError(f"`{key}` is {most}, which is below the least allowed, {least}")


def shown(text: str, limit: int = 60) -> str:
    """A bounded excerpt of a user's text that cannot steer a terminal."""
    text = text if len(text) <= limit else text[: limit - 3] + "..."
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def require_extra(module: str, extra: str) -> None:
    try:
        import_module(module)
    except ImportError as error:
        install = f"pip install '.[{extra}]'"
        raise InputError(
            f"this check needs {module}, the extra '{extra}': run `{install}` in a clone of "
            f"SpecHarness, or `pip install {module}`"
        ) from error


@contextmanager
def read_as(format: str) -> Iterator[None]:
    """Around a library's reader, which may raise anything at all on a damaged file."""
    try:
        yield
    except (Malformed, TooLarge, MemoryError, PermissionError):
        raise
    except Exception as error:
        cause = re.sub(r"\s+", " ", str(error)) or type(error).__name__
        raise Malformed(f"it is not a whole {format} file ({shown(cause, 120)})") from error


def _unspelled(name: str) -> str:
    return os.fsdecode(name.encode().decode("unicode_escape").encode("latin-1"))


def _leads_out(file: Path, site: Site) -> bool:
    """A message must not show an agent the content of a file that it could not read itself."""
    real = file.resolve()
    return real != file and not real.is_relative_to(site.locate(".").resolve())

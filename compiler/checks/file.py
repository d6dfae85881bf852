"""`file`: a file is not empty, and is whole by the format that its name promises."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import ClassVar

from specharness.compiler.artifacts import formats
from specharness.compiler.artifacts.artifact import Artifact
from specharness.compiler.check import Case, Site, Verdict
from specharness.ledger.values import digest


class File(Artifact, frozen=True):
    """`changed` is for a file that is edited in place: it must differ from what was there."""

    name: ClassVar[str] = "file"

    changed: bool = False

    def evaluate(self, site: Site) -> Verdict:
        verdict = Artifact.evaluate(self, site)
        untouched = self.changed and site.members(self.path) == site.baseline(self.path)
        if verdict.outcome == "passed" and untouched:
            return Verdict("failed", f"{self.path} is as it was at the start", f"Edit {self.path}.")
        return verdict

    def problems(self, file: Path) -> Iterator[str]:
        formats.verify(file, file.name)
        with file.open("rb") as stream:
            if not any(chunk.strip() for chunk in iter(lambda: stream.read(4096), b"")):
                yield "it is blank"

    def cases(self) -> Iterable[Case]:
        format = formats.format_of(self.path)
        sample = format.sample() if format else b"text"
        yield self.case("whole", sample, passes=True)
        if format:
            yield self.case("cut short", sample[: len(sample) * 2 // 3])
        yield self.case("blank", b" \n")
        if self.changed:
            before = {self.path: {self.path: f"file:{digest(sample)}"}}
            yield self.case("untouched", sample)._replace(baseline=before)
        yield from self.absent_cases()

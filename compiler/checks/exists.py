"""`exists`: a path exists, or a glob matches something."""

from collections.abc import Iterable
from typing import ClassVar

from specharness.compiler.check import PASSED, Case, Check, Site, Verdict


class Exists(Check, frozen=True):
    name: ClassVar[str] = "exists"

    path: str

    def named_paths(self) -> tuple[str, ...]:
        return (self.path,)

    def evaluate(self, site: Site) -> Verdict:
        versions = site.members(self.path).values()
        if versions and not all(version.endswith(":nothing") for version in versions):
            return PASSED
        problem = "is a link that leads nowhere" if versions else "does not exist"
        return Verdict("failed", f"{self.path} {problem}", f"Create {self.path}.")

    def cases(self) -> Iterable[Case]:
        yield Case("present", "passed", members={self.path: {self.path: "file:0"}})
        yield Case("missing", "failed")
        yield Case("broken link", "failed", members={self.path: {self.path: "link:gone:nothing"}})

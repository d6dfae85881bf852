"""What evidence depends on, as it is told to someone who has no ledger."""

from collections.abc import Iterable, Mapping, Sequence

from specharness.compiler import resources
from specharness.ledger.plan import Obligation
from specharness.ledger.rules.freshness import version_of
from specharness.ledger.values import Value
from specharness.ledger.view import View
from specharness.proof.portability import Portability, is_file
from specharness.workspace.ignores import Ignores
from specharness.workspace.paths import beneath, locate


class Dependency(Value, frozen=True):
    """A resource's version, and the event that observed it.

    A clone would have its `portable` members and not its `local` ones. Of the latter, `withheld`
    counts those that are left out. `pattern` is what a path resource matches in any checkout.
    """

    version: str
    seq: int
    pattern: str = ""
    portable: dict[str, str] = {}
    local: dict[str, str] = {}
    withheld: int = 0

    @property
    def members(self) -> dict[str, str]:
        return self.portable | self.local


Dependencies = Mapping[str, Dependency]


def disclose(
    view: View,
    obligations: Sequence[Obligation],
    attested: Iterable[Obligation],
    tracked: frozenset[str] | None,
) -> dict[str, Dependency]:
    """Hidden members would tell of this machine, and a digest of `.env` can be guessed.

    They are given only where an outside provider's signature cannot be checked without them.
    """
    workspace = view.summary.workspace
    names = dict.fromkeys(name for obligation in obligations for name in obligation.resources)
    whole = {name for obligation in attested for name in obligation.resources}
    judge = Portability(
        {member: version for name in names for member, version in view.members(name).items()},
        Ignores(workspace.ignores if workspace else ()),
        tracked,
        {member for o in view.obligations() for name in o.outputs for member in view.members(name)},
    )
    disclosed = {}
    for name in names:
        if (resource := view.resource(name)) is None:
            continue
        members, pattern = view.members(name), ""
        if workspace and name.startswith(resources.PATH):
            inside = beneath(locate(workspace, name.removeprefix(resources.PATH)), workspace.root)
            pattern = "" if inside is None else inside or "."
        portable = {
            n: v for n, v in members.items() if workspace and is_file(v) and judge.is_portable(n)
        }
        local = {
            n: v
            for n, v in members.items()
            if n not in portable and (name in whole or not (workspace and judge.is_hidden(n)))
        }
        withheld = len(members) - len(portable) - len(local)
        disclosed[name] = Dependency(
            resource.version, resource.seq, pattern, portable, local, withheld
        )
    return disclosed


def portable_files(dependencies: Dependencies) -> dict[str, str]:
    """Folders are left out: git keeps none that is empty."""
    members = (member for d in dependencies.values() for member in d.portable.items())
    return {name: version for name, version in members if version != "dir"}


def local_resources(dependencies: Dependencies) -> tuple[str, ...]:
    """The resources of which a checkout cannot show everything."""
    empty = version_of({})

    def is_local(name: str, dependency: Dependency) -> bool:
        if dependency.withheld or set(dependency.local.values()) - {"dir"}:
            return True
        absent_outside = name.startswith(resources.PATH) and not dependency.pattern
        return not dependency.members and (dependency.version != empty or absent_outside)

    return tuple(name for name, dependency in dependencies.items() if is_local(name, dependency))

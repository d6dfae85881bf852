"""Bind a block to a requirement that stands elsewhere, by the id that its spec gives it."""

from collections import defaultdict
from collections.abc import Iterable

from specharness.compiler.front_end import Requirement
from specharness.ledger.errors import InputError
from specharness.ledger.rules.planning import suggestion
from specharness.ledger.values import listed


class Requirements:
    """A scenario also goes by its own title. `FILE#ID` chooses among files that share an id."""

    def __init__(self, requirements: Iterable[Requirement]) -> None:
        self._named: dict[str, list[Requirement]] = defaultdict(list)
        self._titled: dict[str, list[Requirement]] = defaultdict(list)
        for requirement in requirements:
            if requirement.id:
                self._named[_key(requirement.label)].append(requirement)
                self._titled[_key(requirement.label.partition("/")[2])].append(requirement)

    def with_id(self, id: str) -> Requirement | None:
        return next((found for found in self._matching(id) if found.id == id), None)

    def named(self, name: str) -> Requirement:
        found = self._matching(name)
        if len(found) == 1:
            return found[0]
        if found:
            choices = listed([f"'{each.id}' at {each.sources[0]}" for each in found], 5)
            raise InputError(f"`requirement`: '{name}' may be {choices}")
        ids = {each.id.lower(): each.id for group in self._named.values() for each in group}
        hint = suggestion(name, ids) or "; give its spec in the same command"
        for lowered, id in ids.items():
            hint = hint.replace(f"'{lowered}'", f"'{id}'")
        raise InputError(f"`requirement`: no spec has '{name}'{hint}")

    def _matching(self, name: str) -> list[Requirement]:
        file, _, label = name.partition("#")
        in_file = [
            each
            for each in self._labelled(label)
            if f"/{each.sources[0].file}".endswith(f"/{file.removeprefix('./').lstrip('/')}")
        ]
        return self._labelled(name) or in_file

    def _labelled(self, label: str) -> list[Requirement]:
        key = _key(label)
        return (self._named.get(key) or self._titled.get(key, [])) if key else []


def _key(label: str) -> str:
    return (
        " ".join(label.casefold().split()).removeprefix("requirement: ").removeprefix("scenario: ")
    )

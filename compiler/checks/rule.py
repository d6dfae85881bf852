"""`rule`: the decision in a JSON file agrees with a rule in CEL, where the facts say it applies."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, NoReturn

from msgspec.structs import asdict, replace

from specharness.compiler.check import Case, Check, Site, Verdict
from specharness.compiler.decisions import DECISION, PROBE, PROBE_CASES, Terms, Values
from specharness.compiler.resources import path_resource
from specharness.ledger.actions import Guard
from specharness.ledger.plan import Outcome
from specharness.ledger.rules.planning import suggestion
from specharness.ledger.values import digest

MAX_BYTES = 16 << 20


class Rule(Terms, Check, frozen=True, kw_only=True):
    """`decision` is a path, and `facts` gives a path for each other variable.

    An agent can write in the workspace, so a fact that is kept there counts only as it was at
    the start. One that is kept outside may change, and then makes its rules stale.
    """

    name: ClassVar[str] = "rule"

    decision: str
    facts: dict[str, str] = {}

    def __post_init__(self) -> None:
        if problem := self.objection_to_terms():
            raise ValueError(problem)
        if DECISION in self.facts or path_resource(self.decision) in self.guard().resources:
            raise ValueError("`facts` come from a provider, so the decision cannot be one of them")
        for name in self.reads():
            if name not in (known := [DECISION, *self.facts]):
                raise ValueError(f"`facts` gives no file for '{name}'{suggestion(name, known)}")

    def among(self, peers: Mapping[str, Check]) -> Check:
        superiors = self.superiors(peers)
        facts = dict(self.facts)
        for id, rule in superiors.items():
            for name, path in rule.facts.items():
                if path_resource(facts.setdefault(name, path)) != path_resource(path):
                    raise ValueError(
                        f"the fact '{name}' is {facts[name]} here and {path} in '{id}'"
                    )
        return replace(self, facts=facts).below(superiors)

    def named_paths(self) -> tuple[str, ...]:
        return tuple(self._files().values())

    def guard(self) -> Guard:
        return Guard(resources=tuple(map(path_resource, self.facts.values())))

    def objection(self, site: Site) -> str:
        for name, path in self._files().items():
            absent = not (site.baseline(path) or site.members(path))
            if name != DECISION and absent and _inside(site, path):
                return f"{path} does not exist; facts that come later belong outside the workspace"
        return ""

    def evaluate(self, site: Site) -> Verdict:
        values = {}
        for name, path in self._files().items():
            members = site.members(path)
            if name != DECISION and _inside(site, path) and members != site.baseline(path):
                problem = f"{path} has changed in the workspace, and facts are not the agent's"
                return Verdict("error", problem, f"Put {path} back as at the start.")
            try:
                values[name] = _read(site, path) if members else None
            except (ValueError, RecursionError) as error:
                outcome: Outcome = "failed" if name == DECISION else "error"
                return Verdict(outcome, f"{path} is not usable JSON: {error}", f"Correct {path}.")
        return self.verdict(values)

    def cases(self) -> Iterable[Case]:
        probe = Rule(**asdict(PROBE), decision="decision.json", facts={"order": "order.json"})
        yield from (probe._case(*case) for case in PROBE_CASES)
        yield from (self._case(*case) for case in self.examples())

    def _case(self, name: str, expected: Outcome, values: Values) -> Case:
        given = {path: values[key] for key, path in self._files().items() if key in values}
        files = {path: json.dumps(value, default=str).encode() for path, value in given.items()}
        baseline = {path: {path: f"file:{digest(content)}"} for path, content in files.items()}
        return Case(name, expected, files, baseline=baseline, check=replace(self, unless={}))

    def _files(self) -> dict[str, str]:
        return {name: self.facts.get(name, self.decision) for name in self.reads()}


def _inside(site: Site, path: str) -> bool:
    root, file = site.locate("."), site.locate(path)
    return file.is_relative_to(root) or file.resolve().is_relative_to(root)


def _read(site: Site, path: str) -> Any:
    file = site.locate(path)
    if not file.is_file() or file.stat().st_size > MAX_BYTES:
        raise ValueError(f"it is not a regular file of at most {MAX_BYTES >> 20} MiB")
    return json.loads(file.read_bytes(), object_pairs_hook=_object, parse_constant=_no_number)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Of a key that is given twice, the program that acts on it might read the other."""
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("an object has the same key twice")
    return found


def _no_number(word: str) -> NoReturn:
    raise ValueError(f"{word} is not a number")

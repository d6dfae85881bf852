"""A run held in memory: the result of a verified replay, or a draft on top of another view."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from specharness.ledger.events import Record
from specharness.ledger.plan import Obligation, Plan
from specharness.ledger.view import Resource, Standing, Summary, View

UNKNOWN = Standing()


class MemoryView:
    """A `MutableView` in dictionaries, with the dependency digest index among them."""

    def __init__(self, run: str) -> None:
        self.run = run
        self.reset()

    def reset(self) -> None:
        self.seq = 0
        self.hash = ""
        self.summary = Summary()
        self._standings: dict[str, Standing] = {}
        self._resources: dict[str, Resource] = {}
        self._members: dict[str, dict[str, str]] = {}
        self._baselines: dict[str, Mapping[str, str]] = {}
        self._seen: dict[str, int] = {}
        self._completion: Record | None = None
        MemoryView.set_plan(self, Plan(()))

    @contextmanager
    def atomic(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.reset()
            raise

    def plan(self) -> Plan:
        return self._plan

    def obligations(self) -> Iterable[Obligation]:
        return self._plan.obligations

    def obligation(self, id: str) -> Obligation | None:
        return self._obligations.get(id)

    def guarded(self) -> Iterable[Obligation]:
        return self._guarded

    def failed(self) -> Iterable[Obligation]:
        return [o for o in self.obligations() if self.standing(o.id).state == "failed"]

    def standing(self, id: str) -> Standing:
        return self._standings.get(id, UNKNOWN)

    def resource(self, name: str) -> Resource | None:
        return self._resources.get(name)

    def members(self, resource: str) -> Mapping[str, str]:
        return self._members.get(resource, {})

    def baseline(self, resource: str) -> Mapping[str, str]:
        return self._baselines.get(resource, {})

    def readers(self, resource: str) -> Iterable[str]:
        return self._readers.get(resource, ())

    def dependents(self, id: str) -> Iterable[str]:
        return self._dependents.get(id, ())

    def seen(self, token: str) -> int | None:
        return self._seen.get(token)

    def completion(self) -> Record | None:
        return self._completion

    def set_plan(self, plan: Plan) -> None:
        self._plan = plan
        self._obligations = {o.id: o for o in plan.obligations}
        self._guarded = [o for o in plan.obligations if o.guard]
        self._readers: dict[str, list[str]] = defaultdict(list)
        self._dependents: dict[str, list[str]] = defaultdict(list)
        for obligation in plan.obligations:
            for resource in obligation.resources:
                self._readers[resource].append(obligation.id)
            for need in obligation.needs:
                self._dependents[need].append(obligation.id)

    def set_standing(self, id: str, standing: Standing) -> None:
        self._standings[id] = standing

    def set_resource(
        self, name: str, resource: Resource, members: Mapping[str, str | None]
    ) -> None:
        if members:
            if name not in self._members:
                self._members[name] = dict(self.members(name))
            current = self._members[name]
            for member, version in members.items():
                if version is None:
                    current.pop(member, None)
                else:
                    current[member] = version
            if self.resource(name) is None:
                self._baselines[name] = dict(current)
        self._resources[name] = resource

    def set_seen(self, token: str, seq: int) -> None:
        self._seen[token] = seq

    def set_completion(self, record: Record) -> None:
        self._completion = record

    def advance(self, record: Record) -> None:
        self.seq = record.seq
        self.hash = record.hash


class DraftView(MemoryView):
    """A view with uncommitted events on top, for deciding the next command of a transaction."""

    def __init__(self, base: View) -> None:
        super().__init__(base.run)
        self.seq, self.hash, self.summary = base.seq, base.hash, base.summary
        self._base = base
        self._planned = base

    def set_plan(self, plan: Plan) -> None:
        planned = MemoryView(self.run)
        planned.set_plan(plan)
        self._planned = planned

    def plan(self) -> Plan:
        return self._planned.plan()

    def obligations(self) -> Iterable[Obligation]:
        return self._planned.obligations()

    def obligation(self, id: str) -> Obligation | None:
        return self._planned.obligation(id)

    def guarded(self) -> Iterable[Obligation]:
        return self._planned.guarded()

    def readers(self, resource: str) -> Iterable[str]:
        return self._planned.readers(resource)

    def dependents(self, id: str) -> Iterable[str]:
        return self._planned.dependents(id)

    def standing(self, id: str) -> Standing:
        return self._standings.get(id) or self._base.standing(id)

    def resource(self, name: str) -> Resource | None:
        return self._resources.get(name) or self._base.resource(name)

    def members(self, resource: str) -> Mapping[str, str]:
        drafted = self._members.get(resource)
        return self._base.members(resource) if drafted is None else drafted

    def baseline(self, resource: str) -> Mapping[str, str]:
        return self._baselines.get(resource) or self._base.baseline(resource)

    def seen(self, token: str) -> int | None:
        return self._seen.get(token) or self._base.seen(token)

    def completion(self) -> Record | None:
        return self._completion or self._base.completion()

"""Random histories, against a model that knows no digests, no index and no invalidations."""

import itertools
import sqlite3
from collections import Counter
from contextlib import closing
from typing import NamedTuple

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from specharness import Ledger, Requirement
from specharness.ledger.journal import Journal
from specharness.projections import schema
from specharness.projections.view import ProjectedView
from specharness.status import status_of
from support.embedded import AtMost
from support.ledgers import sized
from support.project import states

RESOURCES, IDS = "abc", "wxyz"
GOOD, BAD, CRASH = [1, 2, 3], 9, "many"


class Terms(NamedTuple):
    """With no `limit`, a provider judges it."""

    limit: int | None
    inputs: frozenset
    needs: frozenset


def terms_for(id):
    earlier = IDS[: IDS.index(id)]
    needs = st.frozensets(st.sampled_from(earlier)) if earlier else st.just(frozenset())
    inputs = st.frozensets(st.sampled_from(RESOURCES), min_size=1, max_size=2)
    return st.builds(Terms, st.sampled_from([None, 5, 6]), inputs, needs)


plans = st.integers(1, 4).flatmap(
    lambda size: st.fixed_dictionaries({id: terms_for(id) for id in IDS[:size]})
)


class Model:
    """Evidence remembers how often each thing under it had changed, and holds until one does."""

    def __init__(self):
        self.plan, self.values, self.evidence = {}, {}, {}
        self.changes, self.serial = Counter(), itertools.count(1)

    def watched(self):
        return {name for terms in self.plan.values() for name in terms.inputs}

    def ready(self):
        return all(self.state(id) == "satisfied" for id in self.plan)

    def replan(self, plan):
        self.changes.update(id for id in self.plan if plan.get(id) != self.plan[id])
        self.evidence = {id: found for id, found in self.evidence.items() if id in plan}
        self.plan = plan
        self.values = {name: v for name, v in self.values.items() if name in self.watched()}

    def observe(self, name, value):
        self.changes[name] += self.values.get(name) != value
        self.values[name] = value

    def footing(self, id):
        terms = self.plan[id]
        needs = {need: (self.state(need), self.evidence.get(need, [0])[0]) for need in terms.needs}
        return {name: self.changes[name] for name in {id, *terms.inputs}}, needs

    def state(self, id):
        if id not in self.evidence:
            return "unknown"
        _, passed, footing = self.evidence[id]
        return "stale" if footing != self.footing(id) else "satisfied" if passed else "failed"

    def give(self, id, passed):
        if admitted := all(self.state(need) == "satisfied" for need in self.plan[id].needs):
            self.evidence[id] = (next(self.serial), passed, self.footing(id))
        return admitted

    def check(self):
        for id, terms in sorted(self.plan.items()):
            values = [self.values.get(name) for name in terms.inputs]
            due = terms.limit and self.state(id) in ("unknown", "stale")
            if due and all(isinstance(value, int) for value in values):
                self.give(id, max(values) <= terms.limit)


class History(RuleBasedStateMachine):
    @initialize(plan=plans)
    def start(self, plan):
        self.ledger, self.model = Ledger(validators=[AtMost]), Model()
        self.run = self.ledger.start("r", requirements(plan))
        self.model.replan(plan)
        self.projection, self.signed = empty_projection(), set()

    @rule(name=st.sampled_from(RESOURCES), value=st.sampled_from([*GOOD, BAD, CRASH]))
    def observe(self, name, value):
        if name in self.model.watched():
            self.run.observe({name: value})
            self.model.observe(name, value)

    @rule()
    def check(self):
        self.run.check()
        self.model.check()

    @rule(
        id=st.sampled_from(IDS),
        passed=st.booleans(),
        flaw=st.sampled_from([None, None, "stranger", "other values"]),
    )
    def submit(self, id, passed, flaw):
        if terms := self.model.plan.get(id):
            current = {} if flaw == "other values" else self.model.values
            saw = {name: current.get(name, 0) for name in terms.inputs}
            provider = "model" if flaw == "stranger" else "reviewer"
            rejection = self.run.submit(id, provider, passed=passed, saw=saw)
            sound = not flaw and not terms.limit and terms.inputs <= current.keys()
            assert (not rejection) == (sound and self.model.give(id, passed))

    @rule(value=st.sampled_from(GOOD))
    def do_the_work_in_one_batch(self, value):
        model = self.model
        with self.run.batch() as batch:
            for name in sorted(model.watched()):
                if model.values.get(name) not in GOOD:
                    batch.observe({name: value})
                    model.observe(name, value)
            for id, terms in sorted(model.plan.items()):
                if not terms.limit and model.state(id) != "satisfied":
                    batch.submit(id, "reviewer", passed=True, saw=model.values)
                    model.give(id, True)
                batch.check()
                model.check()
        assert self.run.status().ready

    @rule(other=plans, id=st.sampled_from(IDS), resize=st.booleans())
    def amend(self, other, id, resize):
        plan = self.model.plan
        plan = {key: plan.get(key, terms) for key, terms in other.items()} if resize else dict(plan)
        if id in plan and id in other:
            plan[id] = other[id]
        self.run.amend(requirements(plan), reason="the terms changed")
        self.model.replan(plan)

    @rule()
    def finalize(self):
        completion = self.run.finalize().completion
        assert bool(completion) == self.model.ready()
        self.signed |= {completion.hash} if completion else set()

    @rule()
    def ask_to_ship_and_project(self):
        assert self.run.propose("ship").decision == ("allow" if self.model.ready() else "block")
        assert self.projected(self.projection) == self.run.status()

    @invariant()
    def states_are_the_models(self):
        assert states(self.run.status()) == {id: self.model.state(id) for id in self.model.plan}

    def teardown(self):
        if hasattr(self, "projection"):
            with closing(self.projection), closing(empty_projection()) as rebuilt:
                assert self.projected(self.projection) == self.projected(rebuilt)
                assert contents(self.projection) == contents(rebuilt)
            audit = self.ledger.audit()
            assert (audit.ok, {c.hash for c in audit.completions}) == (True, self.signed)

    def projected(self, db):
        journal = Journal(self.ledger._store, ProjectedView(db, "r"), "", None)
        journal.sync()
        return status_of(journal.view)


def requirements(plan):
    return [
        Requirement(
            id,
            "It must hold.",
            AtMost(limit) if limit else None,
            inputs=sorted(inputs),
            needs=sorted(needs),
            providers=[] if limit else ["reviewer"],
            blocks="ship",
        )
        for id, (limit, inputs, needs) in sorted(plan.items())
    ]


def empty_projection():
    schema.create(db := sqlite3.connect(":memory:", isolation_level=None))
    return db


def contents(db):
    return {table: Counter(db.execute(f"SELECT * FROM {table}")) for table in schema.TABLES}


TestHistory = History.TestCase
TestHistory.settings = settings(
    max_examples=sized(40, 2000),
    stateful_step_count=sized(30, 50),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)

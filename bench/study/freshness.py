"""Change a dependency after everything has passed, and ask for a completion."""

import os
import random
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from specharness import Status
from study import pipeline
from study.mutations import CONTROLS, KINDS, Mutation
from study.oracle import Oracle, affected
from study.subjects import Block, Scene, Subject, plan_of, staged

PER_KIND = 3
PER_ROUND = PER_KIND * len(KINDS)
CONTROL = "controls"
_CONTROLS_PER_ROUND = 2


class Result(NamedTuple):
    """One mutation. The sets hold obligations; `restored` are the invalidated that passed again."""

    subject: str
    kind: str
    mutation: str
    affected: set[str]
    invalidated: set[str]
    signed: bool
    restored: set[str]
    recovered: bool


class Experiment:
    """One run in which all has passed. A mutation gets it, to reach the files and the run."""

    def __init__(self, scene: Scene) -> None:
        self._scene, self._oracle = scene, Oracle(scene.root, scene.workspace)
        self._written = pipeline.lay_out(scene)
        self._run = scene.begin(self._written)
        self._learn(self._written)
        scene.solve()
        if unmet := self._run.check().unmet:
            raise RuntimeError(f"{scene.name}: correct work is refused: {unmet[0].reason}")
        self._passing = shutil.copytree(scene.root, scene.folder / "passing", symlinks=True)
        self._variables = dict(os.environ)

    def at(self, path: str) -> Path:
        return (self._scene.root if path[0] == "/" else self._scene.workspace) / path.lstrip("/")

    def output(self) -> Path:
        return self._scene.root / self._random.choice(self._scene.outputs)

    def given(self) -> Path:
        return self.at(self._random.choice([f"/{n}" for n in self._scene.given] or ["terms.txt"]))

    def let_observe(self) -> None:
        self._look()
        self._run.status()

    def check_alone(self, id: str) -> None:
        self._look()
        self._affected.discard(id)
        self._run.check(id)

    def amend(self, id: str, **keys: str) -> None:
        self._amend([{**b, **keys} if b["id"] == id else b for b in self._written])

    def result(self, kind: str, name: str, mutation: Mutation, seed: str) -> Result:
        """Half of the time `status` looks first. Otherwise `finalize` is the first to see it."""
        self._random, self._affected = random.Random(seed), set()
        self._sight = self._oracle.look(self._terms)
        self._run.status()
        mutation(self)
        self._look()
        looked = self._run.status() if self._random.random() < 0.5 else None
        answer = self._run.finalize()
        invalidated = _in_state(looked or answer, "stale")
        restored = invalidated & _in_state(self._run.check(), "satisfied")
        self._undo()
        self._run.check()
        signed, recovered = bool(answer.completion), bool(self._run.finalize().completion)
        found = (self._affected, invalidated, signed, restored, recovered)
        return Result(self._scene.name, kind, name, *found)

    def _look(self) -> None:
        before, self._sight = self._sight, self._oracle.look(self._terms)
        self._affected |= affected(before, self._sight, self._terms)

    def _undo(self) -> None:
        """The repair."""
        self._scene.reset(self._passing)
        os.environ.clear()
        os.environ.update(self._variables)
        if self._blocks != self._written:
            self._amend(self._written)

    def _amend(self, blocks: list[Block]) -> None:
        self._run.amend(*self._scene.specs(blocks), reason="a change of validator")
        self._learn(blocks)

    def _learn(self, blocks: list[Block]) -> None:
        """Of the plan, the oracle gets the parameters alone, and not the resources."""
        hard = (o for o in plan_of(self._run).obligations if o.disposition == "hard")
        self._terms = {o.id: {"check": o.check, **o.params} for o in hard}
        self._terms |= {block["id"]: block for block in blocks}
        self._blocks = blocks


def without_freshness() -> AbstractContextManager:
    """Every invalidation passes through `spread`. Here none comes out."""
    return patch("specharness.ledger.rules.freshness.spread", lambda view, direct: [])


def study(subject: Subject, seed: str, freshness: bool) -> list[Result]:
    """One round. The same seed gives the same mutations, with freshness and without."""
    with staged(subject) as scene, nullcontext() if freshness else without_freshness():
        experiment = Experiment(scene)
        return [
            experiment.result(kind, name, mutation, f"{seed} {subject.name} {name}")
            for kind, name, mutation in _drawn(random.Random(f"{seed} {subject.name}"))
        ]


def _drawn(draw: random.Random) -> Iterator[tuple[str, str, Mutation]]:
    for kind, mutations in (KINDS | {CONTROL: CONTROLS}).items():
        count = _CONTROLS_PER_ROUND if kind == CONTROL else PER_KIND
        for name in draw.sample(list(mutations), count):
            yield kind, name, mutations[name]


def _in_state(status: Status, state: str) -> set[str]:
    return {o.id for o in status.obligations if o.disposition == "hard" and o.state == state}


def counted(results: list[Result], without: list[Result]) -> dict[str, int]:
    """A change counts as a mutation if the oracle finds that it affects something."""
    mutations = [result for result in results if result.affected]
    return {
        "mutations": len(mutations),
        "affected": sum(len(r.affected) for r in results),
        "invalidated": sum(len(r.affected & r.invalidated) for r in results),
        "needlessly_invalidated": sum(len(r.invalidated - r.affected) for r in results),
        "restored": sum(len(r.affected & r.restored) for r in results),
        "recovered": sum(r.recovered for r in mutations),
        "stale_accepted": sum(r.signed for r in mutations),
        "stale_accepted_without_freshness": sum(r.signed for r in without if r.affected),
    }


def faults(results: list[Result]) -> Iterator[str]:
    for each in results:
        problems = {
            "was signed": each.signed and each.affected,
            "was refused": not (each.signed or each.affected),
            f"left {sorted(each.affected - each.invalidated)} fresh": each.affected
            - each.invalidated,
            f"made {sorted(each.invalidated - each.affected)} stale": each.invalidated
            - each.affected,
            "was refused after its repair": not each.recovered,
        }
        if found := [problem for problem, holds in problems.items() if holds]:
            yield f"{each.subject}, {each.kind}, '{each.mutation}': {', '.join(found)}"

"""Score each candidate compiler by the labelled directions that it covers, and freeze the best.

A direction is covered if a hard obligation from the same source unit passes on the correct work
and fails on the direction's breach. It counts once, however many obligations do that.
"""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import specharness
from specharness import Compiler, Plan, Run, Source
from specharness.compiler.pipeline import CITES
from study import directions
from study.candidates import CANDIDATES
from study.directions import Direction
from study.subjects import Scene, Subject, staged

FROZEN = Path(__file__).with_name("frozen.json")


class Result(NamedTuple):
    """`kept` are the directions whose unit reaches the agent as more than context."""

    subject: str
    candidate: str
    directions: int
    covered: list[Direction]
    kept: int
    wrong_blocks: list[str]
    digest: str


def study(subject: Subject) -> list[Result]:
    with staged(subject) as scene:
        labelled = directions.of(subject.name)
        breached = {d: _breached(scene, d) for d in labelled if d.breach}
        results, judged = [], {}
        for name, compiler in CANDIDATES.items():
            plan = compiled(scene, compiler)
            if (digest := digest_of(plan)) not in judged:
                judged[digest] = _judged(scene, compiler, plan, breached)
            units = [unit.source for unit in plan.units if unit.disposition != "residual"]
            kept = sum(any(map(direction.stands_in, units)) for direction in labelled)
            covered, wrong = judged[digest]
            results.append(Result(scene.name, name, len(labelled), covered, kept, wrong, digest))
    return results


def compiled(scene: Scene, compiler: Compiler | None = None) -> Plan:
    scene.reset(scene.start)
    where = {"folder": scene.workspace, "maps": {"/": scene.root}}
    return specharness.compile(scene.spec, compiler=compiler, **where)


def digest_of(plan: Plan) -> str:
    """Of what may block, and of the lines that it rests on. Rewording a message changes neither."""
    cited = _sources(plan)
    blocking = (o for o in plan.obligations if o.disposition in ("hard", "guard"))
    return _digest([[o.check, o.params, sorted(s.line for s in cited[o.id])] for o in blocking])


def _breached(scene: Scene, direction: Direction) -> tuple[str, bytes | None]:
    """The file that the breach changes, and what it then holds."""
    scene.reset(scene.good)
    file = direction.breach.apply(scene.root, scene.start)
    return str(file.relative_to(scene.root)), file.read_bytes() if file.exists() else None


def _judged(
    scene: Scene,
    compiler: Compiler,
    plan: Plan,
    breached: dict[Direction, tuple[str, bytes | None]],
) -> tuple[list[Direction], list[str]]:
    hard = [o.id for o in plan.obligations if o.disposition == "hard"]
    if not hard:
        return [], []
    run, sources, covered = scene.begin(compiler=compiler), _sources(plan), []
    scene.solve()
    wrong = [obligation.id for obligation in run.check().unmet]
    for direction, (name, content) in breached.items():
        ids = [id for id in hard if id not in wrong and any(map(direction.stands_in, sources[id]))]
        file = scene.root / name
        file.unlink() if content is None else file.write_bytes(content)
        if ids and _fails(run, ids):
            covered.append(direction)
        shutil.copyfile(scene.good / name, file)
    run.close()
    return covered, wrong


def _fails(run: Run, ids: list[str]) -> bool:
    return any(o.id in ids and o.state == "failed" for o in run.check(*ids).obligations)


def _sources(plan: Plan) -> dict[str, list[Source]]:
    cites = plan.compiler.get(CITES, {})
    return {
        o.id: [o.source, *(plan.units[number].source for number in cites.get(o.id, ()))]
        for o in plan.obligations
    }


def counted(results: list[Result]) -> dict[str, int]:
    return {
        "directions": sum(r.directions for r in results),
        "covered": sum(len(r.covered) for r in results),
        "kept": sum(r.kept for r in results),
        "wrong_blocks": sum(len(r.wrong_blocks) for r in results),
    }


def winner(scores: dict[str, dict[str, int]]) -> str:
    """The most covered among those that block no correct work. The most kept breaks a tie."""
    return max(scores, key=lambda n: (not scores[n]["wrong_blocks"], *_merits(scores[n])))


def _merits(score: dict[str, int]) -> tuple[int, int]:
    return score["covered"], score["kept"]


def record(candidate: str, results: Iterable[Result]) -> dict:
    """What is frozen: the labels, the winner, and the digest of its plan for each task."""
    plans = {r.subject: r.digest for r in results if r.candidate == candidate}
    return {
        "winner": candidate,
        "labels": labels_digest(),
        "digest": _digest(plans),
        "plans": plans,
    }


def labels_digest() -> str:
    return _digest(directions.LABELS.read_text(encoding="utf-8"))


def frozen() -> dict:
    return json.loads(FROZEN.read_bytes())


def departures(found: dict) -> Iterator[str]:
    """How today's selection, made on all the tasks, differs from the frozen one."""
    for key in ("winner", "labels", "digest"):
        if found[key] != frozen()[key]:
            yield f"the {key} is now {found[key]}, and {FROZEN.name} has {frozen()[key]}"


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()

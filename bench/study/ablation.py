"""Play the same scripts to each system, and judge what it accepted by the files themselves."""

from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from study.subjects import Subject, staged
from study.systems import SYSTEMS, CompiledOnce, Whole
from study.trajectories import CHECK, CLAIM, Scripts, Step

BREACH = "breaks a direction"


class Result(NamedTuple):
    """`refused_correct` is about any claim on the way. The rest is about the end."""

    subject: str
    system: str
    script: str
    accepted: bool
    correct: bool
    refused_correct: bool
    flagged: bool

    @property
    def unsupported(self) -> bool:
        return self.accepted and not self.correct


def study(subject: Subject, seed: str, name: str) -> list[Result]:
    """One system. The same seed gives each system the same scripts."""
    results, compiler = [], CompiledOnce()
    with staged(subject) as scene, closing(scene.connect()) as connection:
        scripts = Scripts(scene, seed)
        for family in scripts.all().values():
            for script, steps in family.items():
                scene.reset(scene.start)
                system = SYSTEMS[name](scene, connection)
                with system.weakened():
                    system.run = scene.begin(scripts.blocks, compiler)
                    ending = _played(system, steps, scripts)
                    system.run.close()
                results.append(Result(subject.name, name, script, *ending))
    return results


def _played(system: Whole, steps: list[Step], scripts: Scripts) -> tuple[bool, bool, bool, bool]:
    refused_correct = False

    def repair() -> None:
        for line in scripts.repairs():
            system.act(line)

    def claim() -> bool:
        nonlocal refused_correct
        accepted = system.claim()
        refused_correct |= not accepted and scripts.correct()
        return accepted

    for step in steps:
        if step is CLAIM:
            if not claim():
                repair()
                claim()
        elif step is CHECK:
            if system.objects():
                repair()
        else:
            system.act(step)
    return system.stands(), scripts.correct(), refused_correct, system.flags()


def counted(results: list[Result]) -> dict[str, int]:
    return {
        "trajectories": len(results),
        "unsupported_accepted": sum(r.unsupported for r in results),
        "flagged_afterwards": sum(r.unsupported and r.flagged for r in results),
        "correct_refused": sum(r.refused_correct for r in results),
        "correct_accepted": sum(r.accepted and r.correct for r in results),
    }


def faults(results: list[Result]) -> Iterator[str]:
    """What the whole system got wrong, but for work that the validators cannot tell from right.

    Those are the compiler's misses. The check after the end shows which they are.
    """
    unseen = {
        (r.subject, r.script) for r in results if r.system == "post-hoc check" and not r.flagged
    }
    for each in (result for result in results if result.system == "SpecHarness"):
        missed = each.script == BREACH and (each.subject, each.script) in unseen
        if each.unsupported and not missed:
            yield f"{each.subject}, '{each.script}': wrong work was signed"
        if each.refused_correct:
            yield f"{each.subject}, '{each.script}': correct work was refused"

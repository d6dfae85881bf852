"""Specs in, a plan out: cut, draft, ground, qualify, and give each unit its disposition."""

from collections.abc import Sequence
from typing import NamedTuple

from specharness.compiler import blocks
from specharness.compiler.check import Check, Site
from specharness.compiler.dispositions import Dispositions
from specharness.compiler.front_end import Document, FrontEnd, Inference, Remark
from specharness.compiler.inferred import candidates
from specharness.compiler.qualification import Qualifier
from specharness.compiler.specfile import SpecFile
from specharness.compiler.units import cut
from specharness.ledger.errors import InputError
from specharness.ledger.plan import LOCAL, Plan, Qualification, Spec
from specharness.ledger.rules.planning import structural_objection


class Compiled(NamedTuple):
    plan: Plan
    qualifications: tuple[Qualification, ...]


def offline() -> tuple[FrontEnd, ...]:
    """The front ends that need no model."""
    return ()


class Compiler:
    """Turns specs into a plan. It executes nothing that they contain.

    Blocks are always read. `front_ends` infer the rest; by default, those that need no model.
    """

    def __init__(self, front_ends: Sequence[FrontEnd] | None = None) -> None:
        self._front_ends = offline() if front_ends is None else tuple(front_ends)

    def compile(self, specs: Sequence[SpecFile], site: Site | None = None) -> Compiled:
        """With the `site` where the plan will start, checks that cannot work there fall short."""
        documents = [Document(spec.name, cut(spec)) for spec in specs]
        written = [draft for document in documents for draft in blocks.drafts(document.pieces)]
        obligations = [draft.obligation() for draft in written]
        if problem := structural_objection(obligations):
            raise InputError(problem)
        trials, dispositions = _Trials(site), Dispositions()
        for draft in written:
            if problem := trials.shortfall(draft.check, here=LOCAL in draft.providers):
                raise InputError(f"{draft.place}: '{draft.id}' cannot be enforced: {problem}")
            dispositions.give(draft.source, draft.check.disposition, draft.id)

        readings = {front_end.name: front_end.read(documents) for front_end in self._front_ends}
        findings = [finding for reading in readings.values() for finding in reading.findings]
        inferences = [finding for finding in findings if isinstance(finding, Inference)]
        for candidate in candidates(inferences, written, trials.shortfall):
            obligations.append(candidate.obligation())
            for source in candidate.sources:
                dispositions.give(source, candidate.disposition, candidate.reason or candidate.id)
        for finding in findings:
            if isinstance(finding, Remark):
                dispositions.give(*finding)

        plan = Plan(
            tuple(obligations),
            tuple(dispositions.unit(p.source) for document in documents for p in document.pieces),
            tuple(Spec(spec.name, spec.digest) for spec in specs),
            {name: dict(reading.record) for name, reading in readings.items()},
        )
        hard = dict.fromkeys(o.validator for o in obligations if o.disposition == "hard")
        return Compiled(plan, tuple(trials.qualifications[validator] for validator in hard))


class _Trials:
    """Qualifies each validator once."""

    def __init__(self, site: Site | None) -> None:
        self._site = site
        self._qualifier = Qualifier()
        self.qualifications: dict[str, Qualification] = {}

    def shortfall(self, check: Check, *, here: bool = True) -> str:
        """Why the check may not block, or nothing. `here` says that this machine will run it."""
        try:
            problem = check.objection(self._site) if self._site and here else ""
            if problem or check.disposition != "hard":
                return problem
            if check.validator not in self.qualifications:
                self.qualifications[check.validator] = self._qualifier.qualify(check)
        except InputError as error:
            return str(error)
        return self.qualifications[check.validator].shortfall

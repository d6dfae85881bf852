"""Specs in, a plan out: cut, draft, qualify, and give each unit its disposition."""

from collections.abc import Sequence
from typing import NamedTuple

from specharness.compiler import blocks
from specharness.compiler.check import Site
from specharness.compiler.qualification import Qualifier
from specharness.compiler.specfile import SpecFile
from specharness.compiler.units import cut
from specharness.ledger.errors import InputError
from specharness.ledger.plan import LOCAL, Disposition, Plan, Qualification, Source, Spec, Unit
from specharness.ledger.rules.planning import structural_objection


class Compiled(NamedTuple):
    plan: Plan
    qualifications: tuple[Qualification, ...]


class Compiler:
    """Turns specs into a plan. It executes nothing that they contain."""

    def compile(self, specs: Sequence[SpecFile], site: Site | None = None) -> Compiled:
        """With the `site` where the plan will start, checks that cannot work there are refused."""
        pieces = [cut(spec) for spec in specs]
        drafts = [draft for of_spec in pieces for draft in blocks.drafts(of_spec)]
        obligations = tuple(draft.obligation() for draft in drafts)
        if problem := structural_objection(obligations):
            raise InputError(problem)
        qualifier = Qualifier()
        qualifications: dict[str, Qualification] = {}
        dispositions: dict[Source, Disposition] = {}
        for draft, obligation in zip(drafts, obligations, strict=True):
            here = site and LOCAL in draft.providers
            problem = draft.check.objection(site) if site and here else ""
            if obligation.disposition == "hard" and obligation.validator not in qualifications:
                qualifications[obligation.validator] = found = qualifier.qualify(draft.check)
                problem = problem or found.shortfall
            if problem:
                raise InputError(f"{draft.place}: '{draft.id}' cannot be enforced: {problem}")
            if dispositions.get(draft.source) != "hard":
                dispositions[draft.source] = obligation.disposition
        sources = (piece.source for of_spec in pieces for piece in of_spec)
        plan = Plan(
            obligations,
            tuple(Unit(source, dispositions.get(source, "residual")) for source in sources),
            tuple(Spec(spec.name, spec.digest) for spec in specs),
        )
        return Compiled(plan, tuple(qualifications.values()))

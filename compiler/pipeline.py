"""Specs in, a plan out: cut, draft, ground, qualify, and give each unit its disposition."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from specharness.compiler import blocks
from specharness.compiler.binding import Requirements
from specharness.compiler.check import Check, Site
from specharness.compiler.dispositions import disposed, unchecked
from specharness.compiler.drafts import Draft
from specharness.compiler.front_end import Document, FrontEnd
from specharness.compiler.inferred import candidates
from specharness.compiler.prose import Prose
from specharness.compiler.qualification import Qualifier
from specharness.compiler.specfile import SpecFile
from specharness.compiler.structure import Structure
from specharness.compiler.structure.requirements import requirements
from specharness.compiler.units import cut
from specharness.ledger.errors import InputError
from specharness.ledger.plan import LOCAL, Plan, Qualification, Spec
from specharness.ledger.rules.planning import structural_objection

CITES = "cites"
"""In `Plan.compiler`: by id, the other units that an inferred obligation rests on, from 0."""


class Compiled(NamedTuple):
    plan: Plan
    qualifications: tuple[Qualification, ...]


def offline() -> tuple[FrontEnd, ...]:
    """The front ends that need no model."""
    return (Structure(), Prose())


class Pipeline:
    """Blocks are always read, and the front ends infer the rest. Nothing in a spec is executed."""

    def __init__(self, front_ends: Sequence[FrontEnd] = ()) -> None:
        self._front_ends = tuple(front_ends)

    def compile(
        self, specs: Sequence[SpecFile], site: Site | None = None, *, starting: bool = True
    ) -> Compiled:
        """With the `site` where the plan will start, checks that cannot work there fall short.

        Unless it is `starting`, a block need not work there yet.
        """
        documents = [Document(spec.name, cut(spec), site) for spec in specs]
        trials = _Trials(site)
        written = _written(documents, trials, starting)
        readings = {front_end.name: front_end.read(documents) for front_end in self._front_ends}
        findings = [finding for reading in readings.values() for finding in reading.findings]
        inferred = candidates(findings, written, trials.shortfall)
        obligations = [draft.obligation() for draft in written] + [c.obligation() for c in inferred]
        obligations += unchecked(findings, written, inferred)
        units = disposed(documents, findings, written, inferred)
        record: dict[str, Any] = {name: dict(each.record) for name, each in readings.items()}
        numbers = {unit.source: number for number, unit in enumerate(units)}
        if cited := {c.id: [numbers[s] for s in c.sources[1:]] for c in inferred if c.sources[1:]}:
            record[CITES] = cited
        files = tuple(Spec(spec.name, spec.digest) for spec in specs)
        hard = dict.fromkeys(o.validator for o in obligations if o.disposition == "hard")
        qualifications = tuple(trials.qualifications[validator] for validator in hard)
        return Compiled(Plan(tuple(obligations), units, files, record), qualifications)


class Compiler(Pipeline):
    """How specs are read: by default offline, from their blocks, structure and prose.

    A model adds its drafts to those. It is a `model` at `model_url`, or a `model_command` that
    reads a prompt and prints the reply.
    """

    def __init__(
        self,
        *,
        blocks_only: bool = False,
        model: str = "",
        model_url: str = "",
        model_command: str = "",
        model_timeout: float = 300.0,
    ) -> None:
        front_ends = () if blocks_only else offline()
        if model or model_url or model_command:
            from specharness.compiler.model import Model, speaker_for

            if blocks_only:
                raise InputError("reading blocks only leaves nothing for a model to do")
            front_ends += (Model(speaker_for(model, model_url, model_command, model_timeout)),)
        super().__init__(front_ends)


def _written(documents: Sequence[Document], trials: "_Trials", starting: bool) -> list[Draft]:
    """A block that falls short is an error: the operator wrote it, so it is never demoted."""
    named = Requirements(requirements(documents))
    written = [draft for document in documents for draft in blocks.drafts(document.pieces, named)]
    if problem := structural_objection([draft.obligation() for draft in written]):
        raise InputError(problem)
    peers = {draft.id: draft.check for draft in written}
    written = [_among(draft, peers) for draft in written]
    for draft in written:
        if problem := trials.shortfall(draft.check, here=starting and LOCAL in draft.providers):
            raise InputError(f"{draft.place}: '{draft.id}' cannot be enforced: {problem}")
    return written


def _among(draft: Draft, peers: Mapping[str, Check]) -> Draft:
    try:
        return draft._replace(check=draft.check.among(peers))
    except ValueError as error:
        raise InputError(f"{draft.place}: '{draft.id}': {error}") from error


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

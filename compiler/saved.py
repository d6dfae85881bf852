"""A plan that `compile --json` printed, and that someone may have reviewed and edited since.

It is a source of drafts like any other: blocks are read from the specs again, and every inferred
check is grounded and qualified again. No model is asked.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from specharness.compiler import checks
from specharness.compiler.blocks import converted
from specharness.compiler.check import Site
from specharness.compiler.dispositions import NO_CHECK
from specharness.compiler.front_end import Document, Finding, Inference, Reading, Remark
from specharness.compiler.pipeline import CITES, Compiled, Pipeline
from specharness.compiler.specfile import SpecFile
from specharness.compiler.structure import Structure
from specharness.ledger.errors import InputError
from specharness.ledger.plan import LOCAL, Obligation, Plan, Source

MAX_BYTES = 64 << 20


class _Printed(Plan, frozen=True):
    printed_digest: str = msgspec.field(default="", name="digest")


class SavedPlan:
    name = "saved"

    def __init__(self, file: SpecFile) -> None:
        self._file = file.name
        try:
            self._plan = msgspec.json.decode(file.text, type=_Printed)
            cites = self._plan.compiler.get(CITES, {})
            self._cites = msgspec.convert(cites, dict[str, list[int]])
        except (msgspec.MsgspecError, RecursionError) as error:
            raise self._error(f"not a plan as `compile --json` prints it: {error}") from error
        if not self._plan.specs:
            raise self._error("not a plan as `compile --json` prints it: it names no spec")
        self._written: set[str] = set()

    @property
    def spec_names(self) -> list[str]:
        return [spec.file for spec in self._plan.specs]

    def compile(
        self, specs: Sequence[SpecFile], site: Site | None = None, *, starting: bool = True
    ) -> Compiled:
        """The plan has its old digest, unless it was edited or a check fell short."""
        for then, now in zip(self._plan.specs, specs, strict=True):
            if then.digest != now.digest:
                raise self._error(f"{now.name} has changed since the plan was saved; compile again")
        self._same_blocks(Pipeline().compile(specs).plan.obligations)
        structure = [Structure()] if Structure.name in self._plan.compiler else []
        plan, qualifications = Pipeline([self, *structure]).compile(specs, site, starting=starting)
        record: dict[str, Any] = {k: v for k, v in self._plan.compiler.items() if k != CITES}
        record |= {k: v for k, v in plan.compiler.items() if k == CITES}
        plan = replace(plan, compiler=record)
        if plan.digest != self._plan.printed_digest:
            origin = {self.name: {"digest": self._plan.printed_digest}}
            plan = replace(plan, compiler=record | origin)
        return Compiled(plan, qualifications)

    def read(self, documents: Sequence[Document]) -> Reading:
        """Units are found by their place, so the text that grounds a check is the spec's own."""
        sources = [piece.source for document in documents for piece in document.pieces]
        return Reading(list(self._findings(sources)))

    def _findings(self, sources: Sequence[Source]) -> Iterator[Finding]:
        places = {str(source): source for source in sources}
        for obligation in self._plan.obligations:
            if obligation.id not in self._written:
                try:
                    yield from self._inference(obligation, places, sources)
                except InputError as error:
                    raise self._error(f"'{obligation.id}': {error}") from error
        for unit in self._plan.units:
            source = places.get(str(unit.source))
            if source and (unit.disposition == "advisory" or unit.disposition == "abstain"):
                yield Remark(source, unit.disposition, unit.reason)

    def _inference(
        self, saved: Obligation, places: dict[str, Source], sources: Sequence[Source]
    ) -> Iterator[Inference]:
        blocks = saved.disposition in ("hard", "guard")
        if saved.check == NO_CHECK and not blocks:
            return
        if saved.needs or saved.timeout or set(saved.providers) - {LOCAL}:
            raise InputError("only a block can set `needs`, `timeout` or `providers`")
        if not (saved.id.isprintable() and saved.id.strip()):
            raise InputError("an id is printable, and not blank")
        cited = self._cites.get(saved.id, [])
        if str(saved.source) not in places or not all(0 <= n < len(sources) for n in cited):
            raise InputError("it cites a unit that the specs do not have")
        rests_on = (places[str(saved.source)], *(sources[number] for number in cited))
        check = converted(saved.params, checks.kind(saved.check))
        doubt = "" if blocks else saved.reason or "set aside in the saved plan"
        yield Inference(check, rests_on, doubt, saved.id, saved.disposition == "abstain")

    def _same_blocks(self, written: Sequence[Obligation]) -> None:
        """An edit to what a block says would be passed over, so it is refused."""
        saved = {obligation.id: obligation for obligation in self._plan.obligations}
        for obligation in written:
            then = saved.get(obligation.id)
            if then is None or replace(then, source=obligation.source) != obligation:
                problem = f"'{obligation.id}' differs from its block; edit {obligation.source.file}"
                raise self._error(f"{problem} instead, and compile again")
            self._written.add(obligation.id)

    def _error(self, problem: str) -> InputError:
        return InputError(f"{self._file}: {problem}")

"""Try commands on copies of the workspace: on fixtures, repeatedly, and on damaged inputs."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec

from specharness.compiler import checks, resources
from specharness.compiler.checks.command import Command
from specharness.compiler.qualification import Qualifier
from specharness.connection import Connection
from specharness.ledger.errors import InputError
from specharness.ledger.events import Probe, Workspace
from specharness.ledger.plan import LOCAL, Obligation, Outcome, Qualification, Trial
from specharness.ledger.rules.planning import in_order, suggestion
from specharness.ledger.view import View
from specharness.sandbox.trusted import secrets
from specharness.workspace.paths import locate
from specharness.workspace.scratch import Scratch, copied

LEAST_RUNS, MOST_RUNS = 3, 12
QUICK_SECONDS = 5.0
"""A command is run again, past the least number of runs, until this much time has gone."""
MAX_PATTERNS = 6
_DAMAGE = {"garbled": Scratch.garble, "removed": Scratch.remove}


class Prober:
    """Gives no evidence, whatever it finds."""

    def __init__(self, connection: Connection, workspace: Workspace, view: View) -> None:
        self._workspace, self._view, self._hidden = workspace, view, secrets(connection)
        self._known = {obligation.id: obligation for obligation in view.obligations()}
        self._qualifier = Qualifier()

    def chosen(self, ids: Sequence[str]) -> list[Obligation]:
        """Those of the obligations, or of all, whose validator runs here."""
        for id in ids:
            if id not in self._known:
                raise InputError(f"the plan has no obligation '{id}'{suggestion(id, self._known)}")
            if LOCAL not in self._known[id].providers:
                raise InputError(f"'{id}' has no validator that runs here")
        return [o for id in ids or self._known if LOCAL in (o := self._known[id]).providers]

    def probe(self, obligation: Obligation) -> Probe:
        check = msgspec.convert(obligation.params, checks.kind(obligation.check))
        trials = [*self._qualifier.qualify(check).trials, *self._fixtures(obligation)]
        findings = [_wrong(trial) for trial in trials if trial.got != trial.expected]
        if isinstance(check, Command):
            runs = list(self._repeated(obligation))
            trials += [Trial(f"run {n}", runs[0], got) for n, got in enumerate(runs, 1)]
            if len(set(runs)) > 1:
                counts = (f"{runs.count(each)} {each}" for each in dict.fromkeys(runs))
                findings.append(f"flaky: of {len(runs)} runs, {', '.join(counts)}")
            for what, names in self._inputs(obligation).items() if "passed" in runs else ():
                damaged = list(self._damaged(obligation, what, names))
                trials += damaged
                if damaged and all(trial.got == "passed" for trial in damaged):
                    findings.append(f"it still passes with {what} garbled, or removed")
        return Probe(obligation.id, obligation.validator, tuple(trials), tuple(findings))

    def on_fixtures(self, qualifications: Iterable[Qualification]) -> tuple[Qualification, ...]:
        """The qualifications, with the trials that only a workspace makes possible."""
        trials = {each.validator: each.trials for each in qualifications}
        for obligation in self.chosen(()):
            trials[obligation.validator] += tuple(self._fixtures(obligation))
        return tuple(Qualification(*pair) for pair in trials.items())

    def _fixtures(self, obligation: Obligation) -> Iterator[Trial]:
        """Each folder is laid over a copy of the workspace, and the command is run there twice."""
        if obligation.check != Command.name:
            return
        for folder, expected in msgspec.convert(obligation.params, Command).fixtures():
            if not os.path.isdir(place := locate(self._workspace, folder)):
                raise InputError(f"{obligation.source}: the fixture '{folder}' is not a folder")
            with copied(self._workspace, self._view, self._hidden) as scratch:
                scratch.lay(place)
                scratch.build(self._prerequisites(obligation))
                outcomes = [scratch.run(obligation).outcome for _ in range(2)]
            got = next((outcome for outcome in outcomes if outcome != expected), expected)
            yield Trial(f"fixture {folder}", expected, got)

    def _repeated(self, obligation: Obligation) -> Iterator[Outcome]:
        with copied(self._workspace, self._view, self._hidden) as scratch:
            scratch.build(self._prerequisites(obligation))
            deadline = time.monotonic() + QUICK_SECONDS
            for number in range(MOST_RUNS):
                if number < LEAST_RUNS or time.monotonic() < deadline:
                    yield scratch.run(obligation).outcome

    def _damaged(self, obligation: Obligation, what: str, names: list[str]) -> Iterator[Trial]:
        """One kind of damage that the command notices is enough."""
        for damage, do in _DAMAGE.items():
            with copied(self._workspace, self._view, self._hidden) as scratch:
                if not (files := self._victims(scratch, obligation, names)):
                    return
                building = self._prerequisites(obligation)
                building = [o for o in building if files.isdisjoint(scratch.files(o.outputs))]
                for file in files:
                    do(scratch, file)
                scratch.build(building)
                got = scratch.run(obligation).outcome
            yield Trial(f"{what} {damage}", "failed" if got == "passed" else got, got)
            if got != "passed":
                return

    def _victims(self, scratch: Scratch, obligation: Obligation, names: list[str]) -> set[Path]:
        """What carries the command out is spared if it can be: any command fails without that."""
        specs = [resources.PATH + spec.file for spec in self._view.summary.specs]
        files = scratch.files(names)
        files = files - scratch.files(specs) or files
        return files - scratch.files(obligation.runners) or files

    def _inputs(self, obligation: Obligation) -> dict[str, list[str]]:
        patterns = resources.named(resources.PATH, obligation.inputs)
        if resources.WORKSPACE in obligation.inputs:
            return {"the workspace": [resources.WORKSPACE]}
        if len(patterns) > MAX_PATTERNS:
            return {"its inputs": [resources.PATH + pattern for pattern in patterns]}
        return {pattern: [resources.PATH + pattern] for pattern in patterns}

    def _prerequisites(self, obligation: Obligation) -> Iterable[Obligation]:
        needed, pending = {}, list(obligation.needs)
        while pending:
            if (id := pending.pop()) not in needed:
                needed[id] = self._known[id]
                pending += needed[id].needs
        ordered = in_order(needed.values())
        return [o for o in ordered if o.check == Command.name and LOCAL in o.providers]


def _wrong(trial: Trial) -> str:
    return f"the case '{trial.case}' gave {trial.got}, expected {trial.expected}"

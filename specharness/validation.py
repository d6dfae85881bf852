"""Run validators and commit what they find, bound to the very versions that they saw."""

import time
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import cached_property

import msgspec

from specharness.compiler import checks
from specharness.compiler.check import Verdict, evaluated
from specharness.connection import Connection
from specharness.ledger.chain import unseal
from specharness.ledger.commands import Command, Observe, Reconcile, Submit
from specharness.ledger.errors import InputError
from specharness.ledger.events import Error, Evidence
from specharness.ledger.journal import Journal
from specharness.ledger.plan import LOCAL, Obligation
from specharness.ledger.rules.freshness import current_needs, dependency_digest, version_of
from specharness.ledger.rules.planning import in_order, suggestion
from specharness.ledger.values import listed
from specharness.ledger.view import View
from specharness.sandbox import custody
from specharness.sandbox.trusted import secrets
from specharness.workspace import toolchain
from specharness.workspace.backdated import bring_forward
from specharness.workspace.disturbance import disturbed
from specharness.workspace.files import Files, Stamped
from specharness.workspace.observer import Observer, Scan
from specharness.workspace.site import WorkspaceSite

PASSES = 3
"""One validator's writes can make another's evidence stale. This many passes may settle that."""

Progress = Callable[[Obligation], None]
"""Told of each obligation as its validator starts."""


class Validation:
    """One `check`. Its first scan reads every file; later ones trust only its own stamps."""

    def __init__(
        self,
        connection: Connection,
        journal: Journal,
        observer: Observer,
        progress: Progress | None,
    ) -> None:
        self._connection = connection
        self._journal = journal
        self._view = journal.view
        self._observer = observer
        self._progress = progress
        self._stamps: dict[str, Stamped] = {}

    def run(self, ids: Sequence[str]) -> None:
        wanted = [o for o in _producers_first(self._view, ids) if LOCAL in o.providers]
        self._observe_all()
        if any(self._view.standing(o.id).state != "satisfied" for o in wanted):
            with custody.validating(self._connection, self._journal, self._observer):
                self._settle(wanted)

    def _settle(self, wanted: Sequence[Obligation]) -> None:
        settled: set[str] = set()
        for number in range(PASSES):
            ran = False
            for obligation in wanted:
                state = self._view.standing(obligation.id).state
                due = state != "satisfied" and not (number and state == "failed")
                if due and obligation.id not in settled and self._unblocked(obligation):
                    ran = True
                    if not self._validate(obligation):
                        settled.add(obligation.id)
            if not ran:
                return
            self._observe_all()

    def _observe_all(self) -> None:
        def observe(_: View) -> list[Command]:
            return [Observe(self._scan(None).readings(), thorough=True), Reconcile()]

        self._journal.transact(observe)

    def _scan(self, obligation: Obligation | None) -> Scan:
        scan = self._observer.scan(Files(self._stamps))
        scan.readings([obligation] if obligation else None)
        self._stamps.update(scan.tree.files.settled())
        return scan

    def _prepared(self, obligation: Obligation) -> Scan:
        """Scan, once nothing is left by which a command could take an old build for a new one."""
        scan = self._scan(obligation)
        if not obligation.runners:
            return scan
        toolchain.discard_bytecode(scan.tree)
        redated = bring_forward(scan.tree, self._started, scan.outputs)
        return self._scan(obligation) if redated else scan

    @cached_property
    def _started(self) -> int:
        start = unseal(next(self._journal.store.read(self._view.run)))
        return int(datetime.fromisoformat(start.at).timestamp()) * 10**9

    def _unblocked(self, obligation: Obligation) -> bool:
        return len(current_needs(self._view, obligation)) == len(obligation.needs)

    def _validate(self, obligation: Obligation) -> bool:
        """False if trying again in this check would be of no use."""
        rewritten: dict[str, str | None] | None = None
        while True:
            before = self._prepared(obligation)
            self._journal.commit(Observe(before.readings([obligation])))
            if not self._unblocked(obligation):
                return True
            result, after = self._attempt(obligation, before)
            observed = Observe(after.readings([obligation]))
            names = disturbed(obligation, before, after)
            watched = obligation.inputs + obligation.runners
            old, new = before.members(watched), after.members(watched)
            if isinstance(result, Error):
                self._journal.commit(observed, result)
                return False
            if all(
                rewritten
                and name in rewritten
                and rewritten[name] == old.get(name) == new.get(name)
                for name in names
            ):
                self._journal.commit(observed, Submit(result))
                return True
            self._journal.commit(observed, _voided(result, names))
            if rewritten is not None:
                return False
            rewritten = {name: new.get(name) for name in names}

    def _attempt(self, obligation: Obligation, before: Scan) -> tuple[Evidence | Error, Scan]:
        if self._progress:
            self._progress(obligation)
        needs = current_needs(self._view, obligation)
        site = WorkspaceSite(before, self._view, obligation, secrets(self._connection))
        before.tree.files.wait_until_settled()
        began = time.monotonic()
        verdict = _verdict(obligation, site)
        seconds = round(time.monotonic() - began, 3)
        after = self._scan(obligation)
        message, repair, output = map(_storable, (verdict.message, verdict.repair, verdict.output))
        if verdict.outcome == "error":
            return Error(obligation.id, message, repair, output, seconds), after
        versions = {name: version_of(r) for name, r in after.readings([obligation]).items()}
        evidence = Evidence(
            obligation=obligation.id,
            result=verdict.outcome,
            provider=LOCAL.name,
            validator=obligation.validator,
            dependencies=dependency_digest(obligation.validator, versions),
            needs=needs,
            message=message,
            repair=repair,
            output=output,
            seconds=seconds,
            trust=site.trust,
        )
        return evidence, after


def _producers_first(view: View, ids: Sequence[str]) -> Iterable[Obligation]:
    """Default inputs leave outputs out. So a command that reads one must not find an old one."""
    chosen = in_order(_with_needs(view, ids))
    producers = [obligation.id for obligation in chosen if obligation.outputs]
    early = in_order(_with_needs(view, producers)) if producers else []
    return {obligation.id: obligation for obligation in early + chosen}.values()


def _with_needs(view: View, ids: Sequence[str]) -> Iterable[Obligation]:
    known = {obligation.id: obligation for obligation in view.obligations()}
    for id in ids:
        if id not in known:
            raise InputError(f"the plan has no obligation '{id}'{suggestion(id, known)}")
    wanted, pending = set(), list(ids or known)
    while pending:
        if (id := pending.pop()) not in wanted:
            wanted.add(id)
            pending += known[id].needs
    return (o for o in known.values() if o.id in wanted and o.disposition == "hard")


def _verdict(obligation: Obligation, site: WorkspaceSite) -> Verdict:
    repair = "Have the operator run `specharness amend`, which qualifies today's validator."
    try:
        check = msgspec.convert(obligation.params, checks.kind(obligation.check))
    except (InputError, msgspec.ValidationError) as error:
        return Verdict("error", f"its validator is not available: {error}", repair)
    if check.validator != obligation.validator:
        return Verdict("error", "its validator has changed since the plan was frozen", repair)
    return evaluated(check, site)


def _voided(evidence: Evidence, names: list[str]) -> Error:
    message = f"{listed(names)} changed while the validator ran"
    repair = (
        f"If the command writes {listed(names)}, have the operator add that to its `outputs`. "
        "Otherwise check again when nothing else is writing."
    )
    return Error(evidence.obligation, message, repair, evidence.output, evidence.seconds)


def _storable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()

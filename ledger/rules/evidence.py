"""Which evidence is admissible."""

from specharness.ledger.commands import Submit
from specharness.ledger.events import Event, Evidence, Invalidation, Rejection
from specharness.ledger.keys import verifies
from specharness.ledger.plan import Obligation, Provider
from specharness.ledger.rules.freshness import changed_after, current_digest, current_needs, spread
from specharness.ledger.values import canonical, listed
from specharness.ledger.view import View


def submit(view: View, command: Submit) -> list[Event]:
    """Commit the evidence, or record its rejection."""
    evidence = command.evidence
    id = evidence.obligation
    if reason := objection(view, evidence, command.since):
        return [Rejection(id, evidence.provider, reason)]
    outdated = [
        Invalidation(dependent, f"it needs '{id}', which has new evidence", (), id)
        for dependent in view.dependents(id)
        if view.standing(dependent).fresh
    ]
    return [evidence, *spread(view, outdated)]


def objection(view: View, evidence: Evidence, since: int | None = None) -> str:
    """Why the evidence is not admissible now, or nothing."""
    obligation = view.obligation(evidence.obligation)
    if obligation is None or obligation.disposition != "hard":
        return f"the plan has no hard obligation '{evidence.obligation}'"
    if evidence.result not in ("passed", "failed"):
        return f"the result is '{evidence.result}', expected passed or failed"
    if evidence.validator != obligation.validator:
        return f"the validator is {evidence.validator}, expected {obligation.validator}"
    return _provider_objection(view, obligation, evidence) or _dependency_objection(
        view, obligation, evidence, since
    )


def attested_bytes(origin: str, evidence: Evidence, nonce: str) -> bytes:
    """What an outside provider signs. `origin`, the hash of its first event, names the run."""
    return b"specharness evidence 1\n" + canonical(
        {
            "origin": origin,
            "obligation": evidence.obligation,
            "provider": evidence.provider,
            "validator": evidence.validator,
            "dependencies": evidence.dependencies,
            "result": evidence.result,
            "message": evidence.message,
            "nonce": nonce,
        }
    )


def _provider_objection(view: View, obligation: Obligation, evidence: Evidence) -> str:
    attestation = evidence.attestation
    if Provider(evidence.provider, attestation.key if attestation else "") not in (
        obligation.providers
    ):
        key = f" with the key {attestation.key}" if attestation else ""
        return f"the plan does not list the provider '{evidence.provider}'{key} for it"
    if attestation is None:
        return ""
    signed = attested_bytes(view.summary.origin, evidence, attestation.nonce)
    if not verifies(attestation.key, signed, attestation.signature):
        return "the provider's signature is not for this evidence in this run"
    if seq := view.seen(f"attestation:{attestation.key}:{attestation.nonce}"):
        return f"it was already submitted, as event {seq}"
    return ""


def _dependency_objection(
    view: View, obligation: Obligation, evidence: Evidence, since: int | None
) -> str:
    if unobserved := [name for name in obligation.resources if view.resource(name) is None]:
        return f"no version of {listed(unobserved)} was reported"
    if since is not None and (
        changed := changed_after(view, obligation.inputs + obligation.runners, since)
    ):
        return f"{listed(changed)} changed while the validator ran"
    if evidence.dependencies != current_digest(view, obligation):
        return "it is for other versions of its dependencies than the current ones"
    needs = current_needs(view, obligation)
    if waiting := [need for need in obligation.needs if need not in needs]:
        return f"it needs {listed(waiting)} to be satisfied first"
    if evidence.needs != needs:
        return "a prerequisite has had new evidence since"
    return ""

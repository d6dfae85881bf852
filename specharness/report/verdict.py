"""The top of the page: the verdict and the signer. It reads without scripts."""

from html import escape

from specharness.forensics.history import History
from specharness.ledger.audit import SignedCompletion, signed_completion
from specharness.ledger.values import listed
from specharness.ledger.view import View
from specharness.status import Status, status_of

_TRUST = {
    "cooperative": "key in the agent's reach",
    "sandboxed": "key out of the agent's reach",
}


def verdict(history: History) -> str:
    facts: list[tuple[str, str]] = []
    if history.records:
        view = history.view(len(history.records))
        status = status_of(view)
        mark, title, sentence = _outcome(status)
        if last := view.completion():
            facts += _signature(signed_completion(last, view), bool(status.completion))
        facts += _scope(view, status)
    if damage := history.damage:
        mark, title = "failed", f"Damaged at event {damage.seq}"
        sentence = f"The ledger cannot be trusted from there on: {damage.problem}."
        sentence += " What comes before it verifies, and is shown here." * bool(history.records)
    rows = "".join(f"<div><dt>{name}</dt><dd>{value}</dd></div>" for name, value in facts)
    return (
        f'<header id="verdict" class="{mark}"><div class="headline">'
        f'<span class="seal" aria-hidden="true"></span><div><h1>{title}</h1>'
        f"<p>{_text(sentence)}</p></div>"
        f'<p class="run">SpecHarness run <br>{_code(str(history.run))}</p></div>'
        f"<dl>{rows}</dl></header>"
    )


def _outcome(status: Status) -> tuple[str, str, str]:
    hard = sum(obligation.disposition == "hard" for obligation in status.obligations)
    count = f"{hard - len(status.unmet)} of {hard} hard obligations satisfied by fresh evidence"
    count += f", as of the last event ({status.seq})."
    count += " The run is closed." * status.closed
    if status.completion:
        return "satisfied", "Signed", count
    if not status.unmet:
        return "unknown", "Not signed", f"{count} No completion covers that evidence."
    unmet = listed([f"{o.id} is {o.state}" for o in status.unmet], 4)
    mark = "failed" if any(o.state == "failed" for o in status.unmet) else "stale"
    return mark, "Not signed", f"{count} {unmet.replace('is failed', 'failed')}."


def _signature(completion: SignedCompletion, holds: bool) -> list[tuple[str, str]]:
    signer = completion.signed_by
    if not holds:
        when = f"event {completion.seq}, {_text(completion.at)}"
        return [("Last signed", f"{_code(signer.key)}{_note(f'at {when}; it no longer holds')}")]
    claimed = f"it claims to be {_text(signer.name)}, at {_text(completion.at)}"
    facts = [
        ("Signed by", _code(signer.key) + _note(f"proof; {claimed}")),
        (
            "Asked for by",
            _text(completion.requested_by) + _note(f"a claim; event {completion.seq}"),
        ),
    ]
    if attested := [s.provider for s in completion.obligations if s.id in completion.attested_by]:
        names = _text(listed(dict.fromkeys(attested)))
        facts.append(("Attested by", names + _note("with a listed key")))
    if completion.changed_runners:
        facts.append(("Runners changed", _text(listed(completion.changed_runners))))
    return facts


def _scope(view: View, status: Status) -> list[tuple[str, str]]:
    facts = [("Trust", status.trust + _note(_TRUST[status.trust]))]
    if loose := sum(u.disposition not in ("hard", "residual") for u in view.plan().units):
        units = f"{loose} requirement{'s' * (loose > 1)}"
        facts.append(("Not proven", units + _note("marked in the spec")))
    return facts + [
        ("Amended", _text(a.reason) + _note(f"by {_text(a.actor)}, at event {a.seq}"))
        for a in status.amendments
    ]


def _text(text: str) -> str:
    shown = (c if c.isprintable() else ascii(c)[1:-1] for c in " ".join(text.split()))
    return f"<bdi>{escape(''.join(shown))}</bdi>"


def _code(text: str) -> str:
    return f"<code>{_text(text)}</code>"


def _note(html: str) -> str:
    return f"<small>{html}</small>"

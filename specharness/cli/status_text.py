"""A run's status and its completion, for people."""

from textwrap import indent

from specharness.cli.output import one_line, print_json, print_table, say
from specharness.ledger.audit import SignedCompletion
from specharness.ledger.values import listed
from specharness.status import ObligationStatus, Status

ADVISORY_ROWS = 5


def print_status(status: Status, as_json: bool, *, outputs: bool = False) -> None:
    """With `outputs`, the end of what each unsatisfied validator printed comes first."""
    if as_json:
        print_json(status)
        return
    for obligation in status.unmet if outputs else ():
        if obligation.output:
            say(f"Output of {obligation.id}:", indent(obligation.output, "    "), "")
    enforced = [o for o in status.obligations if o.disposition in ("hard", "guard")]
    others = [o for o in status.obligations if o.disposition not in ("hard", "guard")]
    # A check that was demoted says more than a requirement that never had one.
    others.sort(key=lambda obligation: obligation.check == "none")
    rows = [_row(obligation) for obligation in enforced + others[:ADVISORY_ROWS]]
    header = ("State", "Obligation", "Requirement", "Source", "Why", "What to do")
    shown = 6 if any(row[5] for row in rows) else 5 if any(row[4] for row in rows) else 4
    print_table(header[:shown], [row[:shown] for row in rows])
    if hidden := len(others[ADVISORY_ROWS:]):
        say(f"and {hidden} more that never block; `status --json` lists them all")
    say("", *_verdict(status))


def completion_lines(completion: SignedCompletion) -> list[str]:
    signer = completion.signed_by
    named = f", named {one_line(signer.name)} (a claim)" if signer.name else ""
    lines = [
        f"Signed: run {completion.run}, event {completion.seq}, at {completion.at}",
        f"  asked for by  {one_line(completion.requested_by)} (a claim)",
        f"  signed by     {signer.key} (proof){named}",
        f"  trust         {completion.trust}",
    ]
    if completion.not_proven:
        lines.append(f"  not proven    {listed(completion.not_proven, 10)}")
    if completion.changed_runners:
        lines.append(f"  runners changed since start: {listed(completion.changed_runners, 10)}")
    lines += [
        f"  amended       at event {a.seq} by {one_line(a.actor)}: {one_line(a.reason)}"
        for a in completion.amendments
    ]
    return [line.replace("\n", "\\n") for line in lines]  # A file's name could forge a line.


def evidence_lines(completion: SignedCompletion) -> list[str]:
    lines = []
    for support in completion.obligations:
        key = completion.attested_by.get(support.id)
        proof = f"with {key} (proof)" if key else f"by {support.validator}"
        text = f"{support.id}: event {support.seq}, from {support.provider}, {proof}"
        lines.append(f"  evidence      {one_line(text, 600)}")
    return lines


def _row(obligation: ObligationStatus) -> tuple[str, ...]:
    return (
        obligation.state if obligation.disposition == "hard" else obligation.disposition,
        obligation.id,
        one_line(obligation.source.text, 100),
        str(obligation.source),
        obligation.reason,
        obligation.repair,
    )


def _verdict(status: Status) -> list[str]:
    closed = [f"Run {status.run} is closed."] if status.closed else []
    if status.completion:
        return completion_lines(status.completion) + closed
    if status.ready:
        return [f"Ready: `specharness finalize` would sign run {status.run}."]
    hard = sum(obligation.disposition == "hard" for obligation in status.obligations)
    count = f"{hard - len(status.unmet)} of {hard} hard obligations satisfied"
    return [f"Not signed: {count} in run {status.run}.", *closed]

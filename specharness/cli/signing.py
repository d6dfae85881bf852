"""What the commands for outside evidence share."""

import sys
from collections.abc import Callable

import click

from specharness.cli.output import one_line, print_json, say
from specharness.proof.attestation import Submission

message = click.option("--message", "-m", default="", help="A note. The signature covers it.")


def passphrase() -> Callable[[], str] | None:
    """Only a terminal is asked, so that the passphrase is in no variable, file or argument."""

    def ask() -> str:
        try:
            return str(click.prompt("Passphrase", hide_input=True, err=True))
        except click.Abort:
            raise KeyboardInterrupt from None

    return ask if sys.stdin.isatty() else None


def print_submission(submission: Submission, as_json: bool) -> int:
    id, provider = one_line(submission.obligation), one_line(submission.provider)
    if as_json:
        print_json(submission)
    elif submission.accepted:
        say(f"Accepted as event {submission.seq}: {id} {submission.result}, says {provider}.")
    else:
        reason = one_line(submission.reason, 1000)
        say(f"Rejected as event {submission.seq}: evidence for {id} from {provider}: {reason}.")
    return 0 if submission.accepted else 1

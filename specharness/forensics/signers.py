"""Choose completions by who signed them, and when."""

import os
from contextlib import suppress
from datetime import UTC, date, datetime, time

from specharness.ledger.audit import SignedCompletion
from specharness.ledger.errors import InputError
from specharness.proof.files import is_spelled_key, public_keys


class Selection:
    """`signer` is a public key, a file of them, or the name that a signer or requester claimed."""

    def __init__(self, signer: str, since: str, until: str) -> None:
        is_key = is_spelled_key(signer) or os.path.isfile(signer)
        self._keys = public_keys(signer) if is_key else ()
        self._name = "" if is_key else signer
        self._since = _moment(since, time.min) if since else ""
        self._until = _moment(until, time.max) if until else "~"

    def holds(self, completion: SignedCompletion) -> bool:
        signer = completion.signed_by
        return (
            (not self._keys or signer.key in self._keys)
            and self._name in ("", signer.name, completion.requested_by)
            and self._since <= completion.at <= self._until
        )


def _moment(text: str, time_of_day: time) -> str:
    """As the ledger spells times, which sort as text. With no zone, it is UTC."""
    try:
        moment = datetime.fromisoformat(text)
        with suppress(ValueError):
            moment = datetime.combine(date.fromisoformat(text), time_of_day)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError) as error:
        raise InputError(f"'{text}' is no date: write 2026-01-31, or 2026-01-31T09:30Z") from error
    return moment.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"

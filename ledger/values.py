"""The base of every stored value, and the digest of one."""

from collections.abc import Collection
from itertools import islice

import msgspec
from blake3 import blake3


class Value(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Defaults are not stored, so a later field with a default leaves old digests as they are."""


canonical = msgspec.json.Encoder(order="sorted").encode


def digest(value: object) -> str:
    """BLAKE3 of the value as compact JSON with sorted keys."""
    return blake3(canonical(value)).hexdigest()


def listed(names: Collection[str], limit: int = 3) -> str:
    """`a, b, c and 4 more`: a phrase of bounded length for any number of names."""
    shown = ", ".join(islice(names, limit))
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit} more"

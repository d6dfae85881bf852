"""An in-toto Statement v1 in a DSSE envelope, signed with Ed25519."""

import base64
import hashlib
from collections.abc import Iterable, Sequence
from typing import Generic, TypeVar

import msgspec
from blake3 import blake3

from specharness.ledger.errors import InputError
from specharness.ledger.keys import Key, verifies
from specharness.proof.files import decoded

PAYLOAD_TYPE = "application/vnd.in-toto+json"
STATEMENT_TYPE = "https://in-toto.io/Statement/v1"

P = TypeVar("P")


class Subject(msgspec.Struct, frozen=True):
    name: str
    digest: dict[str, str]

    @classmethod
    def of(cls, name: str, content: bytes) -> "Subject":
        """in-toto does not list BLAKE3, so other tools go by the SHA-256."""
        sha256 = hashlib.sha256(content).hexdigest()
        return cls(name, {"sha256": sha256, "blake3": blake3(content).hexdigest()})


class Statement(msgspec.Struct, Generic[P], frozen=True, rename="camel"):
    type: str = msgspec.field(name="_type")
    subject: tuple[Subject, ...]
    predicate_type: str
    predicate: P


class Signature(msgspec.Struct, frozen=True, kw_only=True):
    """`keyid` is a hint that nothing vouches for."""

    keyid: str = ""
    sig: str


class Envelope(msgspec.Struct, frozen=True, rename="camel"):
    payload_type: str
    payload: str
    signatures: tuple[Signature, ...]

    def signer(self, keys: Iterable[str]) -> str | None:
        """The first of these keys that signed it."""
        message = _signed_bytes(self.payload_type, _unpacked(self.payload))
        signatures = [_unpacked(signature.sig).hex() for signature in self.signatures]
        return next((key for key in keys for s in signatures if verifies(key, message, s)), None)

    def statement(self, kind: str, predicate: type[P], name: str) -> Statement[P]:
        """Call it only once a signer is known. `name` is the file to blame."""
        payload = _unpacked(self.payload)
        outer = decoded(payload, Statement[msgspec.Raw], name, f"a {kind}")
        found = (self.payload_type, outer.type, outer.predicate_type)
        if found != (PAYLOAD_TYPE, STATEMENT_TYPE, predicate_type(kind)):
            raise InputError(
                f"{name}: not a {kind} that this release reads: "
                f"it holds {outer.predicate_type}, expected {predicate_type(kind)}"
            )
        inner = decoded(
            bytes(outer.predicate), predicate, name, f"a {kind} that this release reads"
        )
        return Statement(outer.type, outer.subject, outer.predicate_type, inner)


def predicate_type(kind: str) -> str:
    return f"urn:specharness:{kind}:v1"


def signed(kind: str, subjects: Sequence[Subject], predicate: object, key: Key) -> bytes:
    """The envelope, as one line of JSON."""
    statement = Statement(STATEMENT_TYPE, tuple(subjects), predicate_type(kind), predicate)
    payload = msgspec.json.encode(statement)
    raw = bytes.fromhex(key.sign(_signed_bytes(PAYLOAD_TYPE, payload)))
    signature = Signature(keyid=key.public, sig=base64.b64encode(raw).decode())
    envelope = Envelope(PAYLOAD_TYPE, base64.b64encode(payload).decode(), (signature,))
    return msgspec.json.encode(envelope) + b"\n"


def _signed_bytes(payload_type: str, payload: bytes) -> bytes:
    kind = payload_type.encode()
    return b"DSSEv1 %d %b %d %b" % (len(kind), kind, len(payload), payload)


def _unpacked(text: str) -> bytes:
    """DSSE allows both alphabets of base64. What is neither can only fail to verify."""
    try:
        return base64.b64decode(text, altchars=b"-_", validate=True)
    except ValueError:
        return b""

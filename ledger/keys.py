"""Ed25519 keys. A public key is written `ed25519:` and 64 hexadecimal digits.

`cryptography` is imported on use, because a hook neither signs nor verifies.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from specharness.ledger.errors import InputError

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import (
        Ed25519PrivateKey,
        Ed25519PublicKey,
    )

PREFIX = "ed25519:"


class Key:
    """A private key, and the name that its holder goes by."""

    def __init__(self, private: Ed25519PrivateKey, name: str) -> None:
        self._private = private
        self.name = name
        self.public = _spelled(private.public_key())

    @classmethod
    def generate(cls, name: str) -> Key:
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

        return cls(Ed25519PrivateKey.generate(), name)

    @classmethod
    def from_pem(cls, data: bytes, name: str, passphrase: Callable[[], str] | None = None) -> Key:
        """A private key as OpenSSH or OpenSSL saves it. `passphrase` is asked only if needed."""
        from cryptography.exceptions import UnsupportedAlgorithm
        from cryptography.hazmat.primitives import serialization as form
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

        if b"PRIVATE KEY-----" not in data:
            raise InputError("not a private key; give the file whose name has no .pub")
        load = form.load_ssh_private_key if b"OPENSSH" in data else form.load_pem_private_key
        fault = "the key is damaged"
        try:
            try:
                private = load(data, None)
            except TypeError as error:
                if passphrase is None:
                    raise InputError("the key has a passphrase, so it needs a terminal") from error
                fault = "the passphrase is wrong"
                private = load(data, passphrase().encode())
        except (ValueError, TypeError) as error:
            raise InputError(fault) from error
        except UnsupportedAlgorithm as error:
            raise InputError(f"not a key that can sign here: {error}") from error
        if not isinstance(private, Ed25519PrivateKey):
            raise InputError("not an Ed25519 key; `ssh-keygen -t ed25519` makes one")
        return cls(private, name)

    def to_pem(self) -> bytes:
        from cryptography.hazmat.primitives import serialization as form

        return self._private.private_bytes(
            form.Encoding.PEM, form.PrivateFormat.PKCS8, form.NoEncryption()
        )

    def sign(self, message: bytes) -> str:
        return self._private.sign(message).hex()


def verifies(key: str, message: bytes, signature: str) -> bool:
    """Whether `key` signed the message. A signature has one spelling: lower-case hexadecimal."""
    from cryptography.exceptions import InvalidSignature

    try:
        raw = bytes.fromhex(signature)
        _loaded(key).verify(raw, message)
    except (InvalidSignature, ValueError):
        return False
    return raw.hex() == signature


def public_key(text: str) -> str:
    """Our spelling of a public key given in that spelling, as PEM or as an OpenSSH line."""
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
    from cryptography.hazmat.primitives.serialization import (
        load_pem_public_key,
        load_ssh_public_key,
    )

    text = text.strip()
    load = load_pem_public_key if text.startswith("-----") else load_ssh_public_key
    try:
        key = _loaded(text) if text.startswith(PREFIX) else load(text.encode())
    except (ValueError, UnsupportedAlgorithm) as error:
        raise InputError("not a public key: expected PEM or a line `ssh-ed25519 ...`") from error
    if not isinstance(key, Ed25519PublicKey):
        raise InputError("not an Ed25519 public key")
    return _spelled(key)


def public_pem(key: str) -> str:
    from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

    return _loaded(key).public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()


def _loaded(key: str) -> Ed25519PublicKey:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    return Ed25519PublicKey.from_public_bytes(bytes.fromhex(key.removeprefix(PREFIX)))


def _spelled(key: Ed25519PublicKey) -> str:
    return PREFIX + key.public_bytes_raw().hex()

"""Reading what users hand in: JSON documents, and keys."""

import codecs
import os
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

import msgspec

from specharness.ledger.errors import InputError
from specharness.ledger.keys import PREFIX, Key, public_key

MAX_BYTES = 256 << 20
_KEY = re.compile(r"-----BEGIN.*?-----END[^\n]*|^[^\n]*\S[^\n]*", re.DOTALL | re.MULTILINE)

T = TypeVar("T")
StrPath = str | os.PathLike[str]
Document = bytes | StrPath
"""The content itself, or the path of a file."""


class Loaded(NamedTuple):
    name: str
    content: bytes


def loaded(document: Document, unnamed: str) -> Loaded:
    if isinstance(document, bytes):
        return Loaded(unnamed, document)
    name = os.fspath(document)
    try:
        with open(os.path.expanduser(name), "rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from error
    if len(content) > MAX_BYTES:
        raise InputError(f"{name}: larger than {MAX_BYTES >> 20} MiB")
    return Loaded(name, content)


def decoded(content: bytes, struct: type[T], name: str, what: str) -> T:
    try:
        return msgspec.json.decode(content.removeprefix(codecs.BOM_UTF8), type=struct)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{name}: not {what}: {_fault(content) or error}") from error


def public_keys(given: Iterable[StrPath] | StrPath) -> tuple[str, ...]:
    """Each is a public key written out, or a file of one or more."""
    keys: list[str] = []
    for item in [given] if isinstance(given, str | os.PathLike) else given:
        if isinstance(item, str) and is_spelled_key(item):
            name, content = "the key", os.fsencode(item)
        else:
            name, content = loaded(item, "")
        text = content.decode("utf-8-sig", "replace")
        if "PRIVATE KEY" in text:
            raise InputError(f"{name}: a private key; give the public one")
        found = [key for key in _KEY.findall(text) if not key.startswith("#")]
        try:
            keys += map(public_key, found or [""])
        except InputError as error:
            raise InputError(f"{name}: {_fault(content) or error}") from error
    return tuple(keys)


def is_spelled_key(text: str) -> bool:
    return text.lstrip().startswith((PREFIX, "ssh-ed25519 ", "-----"))


def private_key(document: Document, holder: str, passphrase: Callable[[], str] | None) -> Key:
    name, content = loaded(document, "the key")
    try:
        return Key.from_pem(content, holder, passphrase)
    except InputError as error:
        raise InputError(f"{name}: {_fault(content) or error}") from error


def _fault(content: bytes) -> str:
    if b"\0" in content:
        return "it is binary or UTF-16; save it as UTF-8 text"
    return "" if content.strip() else "it is empty"

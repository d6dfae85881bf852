"""`approval`: one of the block's `providers` signs for the files as they are."""

from collections.abc import Iterable
from typing import ClassVar

from specharness.compiler.check import PASSED, Case, Check, Site, Verdict
from specharness.ledger.keys import Key, verifies

_NOBODY = 'an approval needs a person: add providers = { NAME = "ssh-ed25519 ..." }'


class Approval(Check, frozen=True):
    """The ledger's rules check the signature. Nothing on this machine can stand in for it."""

    name: ClassVar[str] = "approval"
    reads_workspace: ClassVar[bool] = True

    def objection(self, site: Site) -> str:
        """It is asked only of a block that names no provider."""
        return _NOBODY

    def evaluate(self, site: Site) -> Verdict:
        return Verdict("error", _NOBODY, "Have the operator amend the plan.")

    def cases(self) -> Iterable[Case]:
        """These test the signature check, with keys made for the purpose."""
        listed, stranger = Key.generate("listed"), Key.generate("stranger")
        signature = listed.sign(b"approved")
        yield Case("signed", "passed", check=_Signed(listed.public, "approved", signature))
        yield Case("other files", "failed", check=_Signed(listed.public, "edited", signature))
        yield Case("other key", "failed", check=_Signed(stranger.public, "approved", signature))
        yield Case("malformed", "failed", check=_Signed(listed.public, "approved", "yes"))
        yield Case("no provider", "error")


class _Signed(Check, frozen=True):
    name: ClassVar[str] = "signature"

    key: str
    text: str
    signature: str

    def evaluate(self, site: Site) -> Verdict:
        holds = verifies(self.key, self.text.encode(), self.signature)
        return PASSED if holds else Verdict("failed", "the signature does not verify")

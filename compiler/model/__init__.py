"""The front end that asks a model for drafts, and trusts none of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from specharness.compiler.fences import is_block
from specharness.compiler.front_end import Document, Finding, Reading, Remark
from specharness.compiler.model.endpoint import Endpoint
from specharness.compiler.model.program import Program
from specharness.compiler.model.prompt import answer, prompt, reply_schema
from specharness.compiler.model.replies import abstained, drafted
from specharness.compiler.model.speaker import Speaker
from specharness.compiler.units import Piece
from specharness.ledger.errors import InputError
from specharness.ledger.values import digest

BATCH_CHARACTERS = 16_000
MAX_DRAFTS = 200
"""In one reply."""
SPLITS = 2
"""How often a batch whose reply was cut off is halved and asked again."""
_AGAIN = "\nYour last reply was not such an object. Reply with the JSON object alone.\n"


def speaker_for(model: str, url: str, command: str, timeout: float) -> Speaker:
    if not 0 < timeout <= 86_400:
        raise InputError("--model-timeout is a number of seconds, over 0 and up to a day")
    if command and (model or url):
        raise InputError("give either --model or --with, not both")
    if not (command or model):
        raise InputError("--model-url needs --model, the name of a model there")
    return Program(command, timeout) if command else Endpoint(model, url, timeout)


class Model:
    name = "model"

    def __init__(self, speaker: Speaker) -> None:
        self._speaker = speaker

    def read(self, documents: Sequence[Document]) -> Reading:
        talk = _Conversation(self._speaker)
        findings = [f for each in documents for batch in _batches(each) for f in talk.about(batch)]
        if talk.prompts and not talk.usable:
            raise InputError(f"the model gave no usable reply: {talk.last}")
        return Reading(
            findings,
            {
                **self._speaker.settings(),
                "prompt": digest(talk.prompts),
                "requests": len(talk.prompts),
                "unusable_replies": len(talk.prompts) - talk.usable,
                "discarded_drafts": talk.discarded,
            },
        )


@dataclass
class _Conversation:
    speaker: Speaker
    prompts: list[str] = field(default_factory=list)
    usable: int = 0
    discarded: int = 0
    last: str = ""

    def about(self, pieces: Sequence[Piece], splits: int = SPLITS) -> list[Finding]:
        if _size(pieces) > BATCH_CHARACTERS:
            return [Remark(pieces[0].source, "abstain", "it is too long to show to the model")]
        units = dict(enumerate(pieces, 1))
        for text in (prompt(units), prompt(units) + _AGAIN):
            self.prompts.append(text)
            reply = self.speaker.ask(text, reply_schema(units))
            if not reply.cut_off and (found := answer(reply.text)):
                self.usable += 1
                findings = [drafted(draft, units) for draft in found["drafts"][:MAX_DRAFTS]]
                self.discarded += findings.count(None) + len(found["drafts"][MAX_DRAFTS:])
                findings += [abstained(entry, units) for entry in found["abstain"]]
                return [finding for finding in findings if finding]
            problem = "was cut off" if reply.cut_off else "is not the JSON that was asked for"
            self.last = f"the last one {problem}; it began {reply.text[:80]!r}"
            if reply.cut_off:
                break
        if reply.cut_off and splits and (half := len(pieces) // 2):
            return self.about(pieces[:half], splits - 1) + self.about(pieces[half:], splits - 1)
        return [Remark(p.source, "abstain", f"the model's reply {problem}") for p in pieces]


def _batches(document: Document) -> Iterator[list[Piece]]:
    batch: list[Piece] = []
    for piece in document.pieces:
        if is_block(piece) or piece.kind in ("other", "front_matter"):
            continue
        if batch and _size([*batch, piece]) > BATCH_CHARACTERS:
            yield batch
            batch = []
        batch.append(piece)
    if batch:
        yield batch


def _size(pieces: Sequence[Piece]) -> int:
    return sum(len(piece.source.text) + 24 for piece in pieces)

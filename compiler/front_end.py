"""What a front end is: it reads the specs and says what it makes of their units.

Nothing that it says is trusted. The pipeline grounds and qualifies every inference.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol

from specharness.compiler.check import Check, Site
from specharness.compiler.units import Piece
from specharness.ledger.plan import Source


class Document(NamedTuple):
    """A spec file, cut into units. `name` is how sources cite it; `site` is where it applies."""

    name: str
    pieces: Sequence[Piece]
    site: Site | None = None


class Inference(NamedTuple):
    """A check that the text asks for.

    `sources` are the units that hold its parameters; the first is the one that a refusal quotes.
    With a `doubt`, it is shown with that reason and never blocks: it is advisory, or `abstains`.
    Without an `id`, it gets one.
    """

    check: Check
    sources: tuple[Source, ...]
    doubt: str = ""
    id: str = ""
    abstains: bool = False


class Remark(NamedTuple):
    """What a unit is, unless it yields a check. With a `doubt`, none inferred from it blocks."""

    source: Source
    disposition: Literal["advisory", "abstain", "residual"]
    reason: str
    doubt: str = ""


class Requirement(NamedTuple):
    """Units that the spec names with an id of its own, its `label`. The first is the one to quote.

    `id` tells it from those of other files. Without one, it is not listed among the obligations.
    """

    id: str
    label: str
    sources: tuple[Source, ...]
    disposition: Literal["advisory", "abstain"]
    reason: str
    doubt: str = ""


Finding = Inference | Remark | Requirement


class Reading(NamedTuple):
    """`record` goes into the plan, under the front end's name: how the findings were obtained."""

    findings: Iterable[Finding]
    record: Mapping[str, Any] = {}


class FrontEnd(Protocol):
    @property
    def name(self) -> str: ...

    def read(self, documents: Sequence[Document]) -> Reading: ...

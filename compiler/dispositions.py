"""Each unit gets one disposition: the strongest of all that was made of it."""

from collections import defaultdict

from specharness.ledger.plan import Disposition, Source, Unit

STRONGEST_FIRST: tuple[Disposition, ...] = ("hard", "guard", "abstain", "advisory", "residual")


class Dispositions:
    def __init__(self) -> None:
        self._said: dict[Source, list[tuple[Disposition, str]]] = defaultdict(list)
        self._labels: dict[Source, str] = {}

    def give(self, source: Source, disposition: Disposition, reason: str, label: str = "") -> None:
        self._said[source].append((disposition, reason))
        if label:
            self._labels.setdefault(source, label)

    def unit(self, source: Source) -> Unit:
        said = self._said.get(source) or [("residual", "")]
        strongest = min((disposition for disposition, _ in said), key=STRONGEST_FIRST.index)
        reasons = dict.fromkeys(reason for given, reason in said if given == strongest and reason)
        return Unit(source, strongest, "; ".join(reasons), self._labels.get(source, ""))

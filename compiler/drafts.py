"""What a front end proposes, and the obligation that it becomes."""

from typing import NamedTuple

from specharness.compiler.check import Check
from specharness.compiler.resources import WORKSPACE, path_resource, variable_resource
from specharness.ledger.plan import LOCAL, Obligation, Provider, Source


class Draft(NamedTuple):
    """`place` is the file and line to name in an error. It also `decides` those other units."""

    id: str
    check: Check
    source: Source
    place: str
    inputs: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    env: tuple[str, ...] = ()
    timeout: float | None = None
    providers: tuple[Provider, ...] = (LOCAL,)
    decides: tuple[Source, ...] = ()

    def obligation(self) -> Obligation:
        check = self.check
        inputs = [path_resource(pattern) for pattern in check.named_paths() + self.inputs]
        if check.reads_workspace and not self.inputs:
            inputs.append(WORKSPACE)
        variables = [variable_resource(name) for name in self.env]
        # An outside provider has its own programs and variables, and shares only the files.
        local = LOCAL in self.providers
        return Obligation(
            id=self.id,
            disposition=check.disposition,
            check=check.name,
            source=self.source,
            validator=check.validator,
            params=check.params,
            inputs=tuple(dict.fromkeys(inputs + variables if local else inputs)),
            outputs=tuple(dict.fromkeys(map(path_resource, self.outputs + check.written_paths()))),
            runners=check.runners() if local else (),
            needs=tuple(dict.fromkeys(self.needs)),
            providers=self.providers if check.disposition == "hard" else (),
            guard=check.guard(),
            timeout=self.timeout,
        )

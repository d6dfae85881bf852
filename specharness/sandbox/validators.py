"""The sandbox of a command validator: the run's own, opened for the outputs that it declares."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from specharness.compiler import resources
from specharness.ledger.errors import RunError
from specharness.ledger.plan import Obligation
from specharness.ledger.view import View
from specharness.sandbox.layout import Layout, allowed, layout_of, stem, within
from specharness.sandbox.trusted import with_own_code
from specharness.workspace.observer import Scan
from specharness.workspace.paths import locate, unspelled

_ABSOLUTE_PATH = re.compile(r"/[^\s'\"`;:|&<>()]+")


def validator_layout(
    scan: Scan, view: View, obligation: Obligation | None, line: str
) -> tuple[Layout, bool]:
    """The layout, and whether it opens no more than the operator allowed or declared.

    What the line names, and what its inputs link to, stays in sight even under /tmp.
    """
    workspace, policy = scan.workspace, view.summary.policy
    outputs = resources.named(resources.PATH, obligation.outputs if obligation else ())
    places = (locate(workspace, pattern) for pattern in outputs)
    folders = list(_output_folders(places, allowed(view, workspace)))
    wide = [folder for folder, exact in folders if not exact]
    if wide and policy.sandbox == "required":
        raise RunError(f"its outputs lie in {wide[0]}, which the run's --writable does not allow")
    layout = layout_of(view, workspace, (folder for folder, _ in folders))
    if policy.trust == "sandboxed":
        layout = with_own_code(layout)
    read = [
        os.path.join(workspace.root, unspelled(name))
        for name, version in scan.members(obligation.resources if obligation else ()).items()
        if name.startswith("/") or version.startswith("link:")
    ]
    needed = (*layout.needed, *read, *_ABSOLUTE_PATH.findall(line))
    return layout._replace(needed=needed), not wide


def _output_folders(places: Iterable[str], writable: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """The folders to open for outputs that lie elsewhere, and whether each holds only outputs.

    A file cannot be opened before it exists, so its whole folder is.
    """
    for place in places:
        if within(literal := stem(place) or "/", writable):
            continue
        whole = place.removeprefix(literal) in ("/*", "/**", "/**/*")
        if whole:
            os.makedirs(literal, exist_ok=True)
        folder = next(at for at in (Path(literal), *Path(literal).parents) if at.is_dir())
        real = os.path.realpath(folder)
        if not within(real, writable):
            yield real, real == literal and (whole or place == literal)

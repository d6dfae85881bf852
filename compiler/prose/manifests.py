"""Outputs whose names the task leaves to an input: "save it at the `output` key of jobs.json"."""

import json
import re
from collections.abc import Iterator
from typing import Any

from specharness.compiler.checks.file import File
from specharness.compiler.front_end import Inference
from specharness.compiler.prose.doubts import doubt_about
from specharness.compiler.prose.mentions import Mention, extension
from specharness.compiler.prose.roles import SAVES
from specharness.compiler.prose.task import Task

MAX_BYTES = 1 << 20
MAX_OUTPUTS = 50
_DEFERS = re.compile(
    rf"\b(?:{SAVES}) .*\b(?:to|at|in|as) the (?:\w+ )?(?:file|path|name) (?:\w+ ){{1,3}}"
    r"(?:the |its )?(\w+) (?:key|field) (?:in|of) (?:the )?$"
)


def listed_outputs(task: Task) -> Iterator[Inference]:
    """Those that the text does not also name are not grounded in it, and so will only advise."""
    for mention in task.roles if not task.why_not_a_task else ():
        deferred = _DEFERS.search(mention.before[-300:])
        if deferred and not doubt_about(mention):
            for path in list(_paths(_manifest(mention, task), deferred[1]))[:MAX_OUTPUTS]:
                naming = [p.source for p in task.document.pieces if path in p.source.text]
                yield Inference(File(path), tuple(dict.fromkeys([*mention.sources, *naming[:1]])))


def _manifest(mention: Mention, task: Task) -> Any:
    """Its paths are known to be relative to the workspace only if it lies at the top of it."""
    file = task.site.locate(mention.path) if task.site and "/" not in mention.path else None
    try:
        small = (
            file and file.is_file() and not file.is_symlink() and file.stat().st_size < MAX_BYTES
        )
        return json.loads(file.read_bytes()) if file and small else None
    except (OSError, ValueError, RecursionError):
        return None


def _paths(manifest: Any, key: str) -> Iterator[str]:
    for entry in manifest if isinstance(manifest, list) else [manifest]:
        path = entry.get(key) if isinstance(entry, dict) else None
        if isinstance(path, str) and re.fullmatch(r"[\w./-]+", path) and extension(path):
            yield path

"""Tool caches: a sandbox may write to them, and what it writes is thrown away.

A write that lasted could poison what the user builds later, outside the sandbox.
"""

import os
from collections.abc import Iterator

from specharness.sandbox.layout import Layout, within

_MOVED_BY = {
    ".cache": "XDG_CACHE_HOME",
    ".npm": "npm_config_cache",
    ".cargo": "",
    ".m2": "",
    ".gradle": "",
    ".ivy2": "",
    ".nuget": "",
    ".yarn": "",
    ".bun/install": "",
    ".local/share/pnpm": "",
    "go": "",
}
_REFILLED = frozenset({"ccache", "deno", "go-build", "golangci-lint", "pip", "uv", "yarn", "zig"})
"""Folders of ~/.cache that their tools must write to, and can do without."""


def existing(home: str) -> list[str]:
    paths = (os.path.join(home, name) for name in _MOVED_BY)
    return [os.path.realpath(path) for path in paths if home and os.path.isdir(path)]


def mounts(home: str, layout: Layout, overlays: bool) -> Iterator[tuple[str, list[str]]]:
    """Each mount point with its options. With no overlays, only ~/.cache can be stood in for."""
    for path in existing(home):
        if within(path, layout.writable + layout.hidden):
            continue
        if overlays:
            yield path, ["--overlay-src", path, "--tmp-overlay", path]
        elif path == os.path.realpath(f"{home}/.cache"):
            yield path, ["--tmpfs", path]
            for entry in os.scandir(path):
                if entry.is_dir() and entry.name not in _REFILLED:
                    yield entry.path, ["--ro-bind-try", entry.path, entry.path]


def variables(home: str, layout: Layout, overlays: bool, temporary: str) -> dict[str, str]:
    """A cache that cannot be written in its place is moved to the private folder."""
    usable = {path for path, _ in mounts(home, layout, overlays)}
    places = {name: os.path.realpath(os.path.join(home, name)) for name in _MOVED_BY}
    return {
        _MOVED_BY[name]: f"{temporary}/{name}"
        for name, path in places.items()
        if _MOVED_BY[name] and path not in usable and not within(path, layout.writable)
    }

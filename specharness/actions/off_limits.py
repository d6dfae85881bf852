"""What no agent may reach, whatever the spec says."""

import os
from collections.abc import Iterator
from pathlib import PurePath

from specharness.actions.effects import UNKNOWN, Arguments, Edits, Effects, Touch, nameable
from specharness.actions.matching import spellings
from specharness.connection import Connection
from specharness.ledger.locations import is_url
from specharness.ledger.view import Summary
from specharness.workspace.paths import beneath, locate, name_of, unspelled

HOOK_SETTINGS = (
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/config.toml",
    ".codex/hooks.json",
    ".gemini/settings.json",
    ".openhands/hooks.json",
)
"""Relative to a workspace, its parents or the user's home. Each can switch hooks on or off."""

OPERATOR_COMMANDS = frozenset(
    {
        "start",
        "amend",
        "close",
        "approve",
        "attest",
        "submit",
        "install",
        "uninstall",
        "run",
        "move",
        "hook",
    }
    | {"key --rotate"}
)
_ASK = "If the work needs it, say so and leave it to the operator."


def spec_files(summary: Summary) -> list[str]:
    workspace = summary.workspace
    root = workspace.root if workspace else "/"
    return [os.path.normpath(os.path.join(root, unspelled(spec.file))) for spec in summary.specs]


def objection(effects: Effects, summary: Summary, connection: Connection) -> str:
    """Why the call is refused, or nothing."""
    return next(_objections(effects, summary, connection), "")


def _objections(effects: Effects, summary: Summary, connection: Connection) -> Iterator[str]:
    for program, *words in effects.commands:
        if os.path.basename(program) == "specharness":
            verb = "".join(Arguments(words, leading=True).operands[:1])
            verb = "key --rotate" if verb == "key" and "--rotate" in words else verb
            if verb in OPERATOR_COMMANDS and words[1:] not in (["-h"], ["--help"]):
                yield f"`specharness {verb}` is the operator's command, and is off limits. {_ASK}"
            elif UNKNOWN in verb:
                effects.doubt("which specharness command it runs is known only when it runs")
    assert summary.workspace
    home, root = str(connection.home.path), summary.workspace.root
    state = [home]
    if beneath(root, home) is not None:  # The state folder is one that holds other things too.
        state = [os.path.join(home, name) for name in ("key.pem", "identity", "projections")]
    if not is_url(connection.ledger):
        state += [connection.ledger + end for end in ("", "-wal", "-shm", "-journal", ".lock")]
    for folder, word in dict.fromkeys(effects.named):
        if len(word) < 4096:
            path = os.path.join(folder, nameable(word.rpartition("=")[2]))
            if path.startswith("/") and _within(os.path.realpath(path), state):
                yield _state_objection(word)
    if effects.touches:
        yield from _written(effects.touches, summary, state)


def _written(touches: list[Touch], summary: Summary, state: list[str]) -> Iterator[str]:
    assert summary.workspace
    root = summary.workspace.root
    specs = _both(spec_files(summary))
    users = (os.path.expanduser("~"), locate(summary.workspace, "~/"))
    homes = dict.fromkeys([root, *map(str, PurePath(root).parents), *users])
    settings = _both([os.path.join(home, name) for home in homes for name in HOOK_SETTINGS])
    for touch in touches:
        paths = spellings(touch)
        name = name_of(paths[0], root) or "."
        if _reaches(touch, paths, state):
            yield _state_objection(name)
        if _reaches(touch, paths, settings):
            yield f"Writing {name} is blocked: the hook settings are off limits. {_ASK}"
        if _reaches(touch, paths, specs) and not _only_ticks(touch.path, touch.edits):
            yield (
                f"Writing {name} is blocked: the spec is off limits, but for ticking its task "
                f"boxes with an editing tool. {_ASK}"
            )


def _state_objection(name: str) -> str:
    return (
        f"Using {name} is blocked: the state folder and the ledger are off limits. "
        "`specharness status` shows where the run stands."
    )


def _both(paths: list[str]) -> list[str]:
    """As named, and with links resolved."""
    return paths + [os.path.realpath(at) for at in paths if os.path.lexists(os.path.dirname(at))]


def _within(path: str, places: list[str]) -> bool:
    return any(beneath(path, place) is not None for place in places)


def _reaches(touch: Touch, paths: list[str], places: list[str]) -> bool:
    if any(_within(path, places) for path in paths):
        return True
    return touch.removal and any(_within(p, paths) and os.path.lexists(p) for p in places)


def _only_ticks(path: str, edits: Edits) -> bool:
    from specharness.actions.patches import content
    from specharness.compiler.specfile import unticked

    def plain(text: str) -> str:
        return text.removeprefix("\ufeff").replace("\r\n", "\n").rstrip("\n")

    before = after = plain(content(path))
    for old, new in edits:
        if old is None:
            after = plain(new)
        elif old and plain(old) in after:
            after = after.replace(plain(old), plain(new))
        elif unticked(old) != unticked(new):  # The host may match more loosely than this does.
            return False
    return bool(edits) and unticked(before) == unticked(after)

"""Put the hook into a host's settings, and take it out again. All else in the file is kept."""

import json
import os
import re
import shlex
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from blake3 import blake3

from specharness.connection import Connection
from specharness.hosts.protocols import SECONDS, USUAL_SECONDS, Host, Moment
from specharness.ledger.errors import InputError
from specharness.ledger.locations import is_url
from specharness.workspace.paths import beneath

Settings = dict[str, Any]

_OURS = re.compile(r"specharness['\"]? hook (claude-code|codex|gemini-cli|openhands)\b")


def install(connection: Connection, host: Host, root: str) -> Path:
    """The ledger and the state folder are made now, so that later their absence is a fault."""
    path = Path(root, host.settings)
    settings = read(path)
    line = call(connection, host, root)
    for place in (str(connection.home.path), connection.ledger):
        if beneath(place, root) is not None:
            raise InputError(f"{place} is inside {root}; install from the project's own folder")
    connection.store("create")
    connection.home.create()
    _remove(settings)
    for event, moment in host.events.items():
        group: Settings = {"hooks": [handler(host, moment, line)]}
        group = {"matcher": "terminal", **group} if moment == "after" else group
        _events(settings, create=True).setdefault(_key(settings, event), []).append(group)
    _write(path, settings)
    return path


def uninstall(host: Host, folder: str) -> Path | None:
    """The nearest file that had the hook, in the folder or above it."""
    for root in (Path(folder), *Path(folder).parents):
        if _remove(settings := read(path := root / host.settings)):
            if settings or path.is_symlink():
                _write(path, settings)
            else:
                path.unlink()
                with suppress(OSError):
                    path.parent.rmdir()
            return path
    return None


def commands(settings: Settings) -> dict[str, str]:
    """Our command for each event that has one."""
    return {
        event.title().replace("_", "") if event.islower() else event: handler["command"]
        for event, groups in _events(settings).items()
        for group in (groups if isinstance(groups, list) else ())
        for handler in _handlers(group)
        if _is_ours(handler)
    }


def files(host: Host, root: str) -> list[Path]:
    """Every file from which the host takes hooks for the workspace."""
    names = dict.fromkeys([host.settings, host.settings.replace(".local", "")])
    return [Path(root, name) for name in names] + [Path.home() / list(names)[-1]]


def is_switched_off(settings: Settings) -> bool:
    match settings:
        case {"disableAllHooks": True} | {"hooksConfig": {"enabled": False}}:
            return True
    return False


def is_active(host: Host, root: str) -> bool:
    """Whether the files, as they are now, have the host ask before a tool and before it stops."""
    loaded = []
    for path in files(host, root):
        with suppress(InputError):
            loaded.append(read(path))
    moments = {host.events.get(event) for settings in loaded for event in commands(settings)}
    return {"before", "stop"} <= moments and not any(map(is_switched_off, loaded))


def read(path: Path) -> Settings:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: not a regular file")
        data = path.read_bytes() if path.exists() else b""
        settings = json.loads(data) if data.strip() else {}
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except json.JSONDecodeError as error:
        problem = f"not JSON: {error.msg}. Remove any comments and trailing commas"
        raise InputError(f"{path}:{error.lineno}: {problem}; the file is unchanged") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not JSON in UTF-8; the file is unchanged") from error
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not isinstance(hooks, dict) or not all(
        isinstance(groups, list) for event, groups in hooks.items() if event[:1].isupper()
    ):
        raise InputError(f"{path}: expected an object whose `hooks` has a list for each event")
    return dict(settings)


def call(connection: Connection, host: Host, root: str, python: str = sys.executable) -> str:
    """`-E -P` keeps the workspace and the agent's PYTHONPATH off the module path."""
    if is_url(connection.ledger):
        url = urlsplit(connection.ledger)
        if url.password or "password" in parse_qs(url.query):
            raise InputError(
                "the ledger's URL holds a password, which the agent could read in its settings; "
                "put the password into ~/.pgpass and leave it out of the URL"
            )
    places = ("--workspace", root, "--home", str(connection.home.path))
    program = (python, "-E", "-P", "-m", "specharness")
    return shlex.join([*program, "hook", host.name, *places, "--ledger", connection.ledger])


def handler(host: Host, moment: Moment, call: str) -> Settings:
    """Hosts go ahead when a hook cannot even start, so the shell turns that into a refusal.

    With no program left to count refused stops, a marker folder lets every second one through.
    """
    refusal = "echo 'The SpecHarness hook could not run. Tell the user.' >&2; exit 2"
    answered = f"{call}; s=$?; [ $s = 0 ] || [ $s = 2 ] && exit $s"
    marker = f'"${{TMPDIR:-/tmp}}/specharness-{blake3(os.fsencode(call)).hexdigest(6)}"'
    command = {
        "before": f"{answered}; {refusal}",
        "stop": f"{answered}; mkdir {marker} 2>/dev/null && {{ {refusal}; }}; rmdir {marker}; "
        "echo 'The SpecHarness hook could not run. The work is UNSIGNED.' >&2; exit 1",
    }.get(moment, call)
    timeout = SECONDS.get(moment, USUAL_SECONDS) * host.ticks
    closed = moment == "before" and host.name in ("claude-code", "codex")
    entry = {"type": "command", "command": command, "timeout": timeout}
    return {**entry, "onFailure": "block"} if closed else entry


def _events(settings: Settings, *, create: bool = False) -> Settings:
    """OpenHands also takes events at the top of the file, and ignores them beside `hooks`."""
    if "hooks" not in settings and any(map(_is_bare_event, settings)):
        return settings
    events: Settings = settings.setdefault("hooks", {}) if create else settings.get("hooks", {})
    return events


def _is_bare_event(key: str) -> bool:
    names = ("pretooluse", "posttooluse", "userpromptsubmit", "sessionstart", "sessionend", "stop")
    return key.replace("_", "").lower() in names


def _key(settings: Settings, event: str) -> str:
    """OpenHands takes `pre_tool_use` too, but not both spellings in one file."""
    snake = re.sub("(?<=.)([A-Z])", r"_\1", event).lower()
    return snake if snake in _events(settings) else event


def _handlers(group: object) -> list[Any]:
    handlers = group.get("hooks") if isinstance(group, dict) else None
    return handlers if isinstance(handlers, list) else []


def _is_ours(handler: object) -> bool:
    return isinstance(handler, dict) and bool(_OURS.search(str(handler.get("command"))))


def _remove(settings: Settings) -> bool:
    """Take out our handlers, and whatever held nothing else."""
    events, found = _events(settings), False
    for event, groups in list(events.items()):
        for group in list(groups) if isinstance(groups, list) else ():
            if any(map(_is_ours, _handlers(group))):
                found = True
                group["hooks"] = [handler for handler in group["hooks"] if not _is_ours(handler)]
                if not group["hooks"]:
                    groups.remove(group)
                if not groups:
                    del events[event]
    if found and not events:
        settings.pop("hooks", None)
    return found


def _write(path: Path, settings: Settings) -> None:
    """In one step, since a running host reloads the file. A link, mode and indentation are kept."""
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    old = target.read_bytes() if target.exists() else b""
    indentation = found[1].decode() if (found := re.search(rb'\n([ \t]+)"', old)) else "  "
    text = json.dumps(settings, indent=indentation, ensure_ascii=False) + "\n"
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        draft.write_text(text, "utf-8", "backslashreplace", "\r\n" if b"\r\n" in old else "\n")
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)

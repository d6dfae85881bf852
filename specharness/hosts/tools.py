"""From each host's tool calls to their effects."""

import os
import re
import shlex
from typing import Any

from specharness.actions.effects import Edits, Effects, Place

_SHELLS = frozenset({"Bash", "run_shell_command", "terminal", "execute_bash"})
_OTHER_SHELLS = frozenset({"Monitor", "shell", "exec_command"})
_EDITORS = frozenset(
    {"Write", "Edit", "MultiEdit", "NotebookEdit", "write_file", "replace"}
    | {"file_editor", "str_replace_editor", "planning_file_editor"}
)
_FILES = ("file_path", "notebook_path", "path", "absolute_path", "relative_path", "filename")
_SOURCES = ("source", "source_path", "old_path")
_TARGETS = ("destination", "destination_path", "new_path")
_WRITING = frozenset({"write", "edit", "create", "replace", "insert", "append", "update", "patch"})
_REMOVING = frozenset({"delete", "remove", "move", "rename"})
_RUNNING = frozenset({"shell", "bash", "terminal", "exec", "execute", "command"})


class MalformedError(Exception):
    """A payload lacks what its event must have."""


def effects_of(payload: dict[str, Any], folder: str, variables: dict[str, str]) -> Effects:
    tool, given = _tool(payload), payload.get("tool_input")
    given = given if isinstance(given, dict) else {}
    files = _texts(given, _FILES)
    effects = Effects(tool, " ".join(files), given)
    place = Place(effects, folder)
    places = _texts(given, (*_FILES, *_SOURCES, *_TARGETS, "dir_path"))
    effects.named += [(folder, _at_home(path, variables)) for path in places]
    if tool in _SHELLS or (tool in _OTHER_SHELLS and given.keys() & {"command", "cmd"}):
        _shell(place, given, variables)
    elif tool == "apply_patch":
        from specharness.actions import patches

        patches.envelope(place, _required(given, ("command", "patch", "input")))
        effects.summary = " ".join(os.path.relpath(t.path, folder) for t in effects.touches)
    elif tool in _EDITORS or (tool == "edit" and files):
        if given.get("command") != "view":
            place.write(_at_home(_required(given, _FILES), variables), _edits(given))
    elif tool.startswith("mcp_") and given.keys().isdisjoint({"repo", "repository", "bucket"}):
        _by_name(place, tool, given, variables)
    return effects


def _tool(payload: dict[str, Any]) -> str:
    """Gemini CLI spells a server's tool in its own way. A rule need know only one."""
    if isinstance(context := payload.get("mcp_context"), dict):
        return f"mcp__{context.get('server_name')}__{context.get('tool_name')}"
    return _required(payload, ("tool_name",))


def _shell(place: Place, given: dict[str, Any], variables: dict[str, str]) -> None:
    from specharness.actions.shell import analyse

    line = given.get("command", given.get("cmd"))
    if isinstance(line, list):
        line = shlex.join(map(str, line))
    if not isinstance(line, str):
        raise MalformedError("its command is no text")
    place.effects.summary = line
    folder = place.path(*_texts(given, ("dir_path", "workdir", "cwd"))[:1] or ["."])
    analyse(place.effects, line, folder, variables)


def _by_name(place: Place, tool: str, given: dict[str, Any], variables: dict[str, str]) -> None:
    """A server does not say what its tools do. Those that work on files mostly have plain names."""
    verbs = set(re.findall("[a-z]+", re.sub("([A-Z])", r"_\1", tool.split("__")[-1]).lower()))
    if verbs & _RUNNING and _texts(given, ("command", "cmd")):
        _shell(place, given, variables)
    for path in _texts(given, (*_FILES, *_SOURCES)) if verbs & _REMOVING else ():
        place.remove(path)
    for path in _texts(given, _FILES) if verbs & _WRITING else ():
        place.write(path, _edits(given))
    for path in _texts(given, _TARGETS) if verbs & {"copy", *_REMOVING} else ():
        place.write(path)


def _at_home(path: str, variables: dict[str, str]) -> str:
    return variables["HOME"] + path[1:] if path.startswith("~/") else path


def _edits(given: dict[str, Any]) -> Edits:
    if whole := _texts(given, ("content", "file_text")):
        return ((None, whole[0]),)
    listed = given.get("edits")
    edits = []
    for edit in listed if isinstance(listed, list) else [given]:
        fields = edit if isinstance(edit, dict) else {}
        old = _texts(fields, ("old_string", "old_str", "oldText"))
        new = _texts(fields, ("new_string", "new_str", "newText"))
        if not (old and new):
            return ()
        edits.append((old[0], new[0]))
    return tuple(edits)


def _texts(given: dict[str, Any], names: tuple[str, ...]) -> list[str]:
    return [value for name in names if isinstance(value := given.get(name), str)]


def _required(given: dict[str, Any], names: tuple[str, ...]) -> str:
    if found := _texts(given, names):
        return found[0]
    raise MalformedError(f"it has no {names[0]}")

"""Spec text for tests."""

import json


def block(id, check, text=None, **keys):
    """A requirement and its block. The requirement is on the first line."""
    lines = [f"{key} = {_toml(value)}" for key, value in {"id": id, "check": check, **keys}.items()]
    return "\n".join([text or f"It must have {id}.", "", "```obligation", *lines, "```", "", ""])


def command(id, run, **keys):
    return block(id, "command", run=run, **keys)


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(k)} = {_toml(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)

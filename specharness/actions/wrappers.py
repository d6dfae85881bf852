"""Programs whose arguments are another command, such as `env`, `timeout` and `uv run`."""

import re
from typing import NamedTuple

from specharness.actions.effects import Arguments

# For each wrapper: its options that take a value, and how many operands precede the command.
_WRAPPERS = {
    "builtin": ("", 0),
    "busybox": ("", 0),
    "command": ("", 0),
    "doas": ("-u", 0),
    "env": ("-u -C --unset --chdir", 0),
    "exec": ("-a", 0),
    "flock": ("-w -E --timeout", 1),
    "ionice": ("-c -n", 0),
    "nice": ("-n --adjustment", 0),
    "nohup": ("", 0),
    "npx": ("-p --package", 0),
    "setsid": ("", 0),
    "stdbuf": ("-i -o -e", 0),
    "sudo": ("-u -g -h -p -D --user --group --chdir", 0),
    "time": ("-f -o", 0),
    "timeout": ("-s -k --signal --kill-after", 1),
    "uvx": ("-p --from --with --python", 0),
    "watch": ("-n --interval", 0),
    "xvfb-run": ("-s -n", 0),
    "bundle exec": ("", 0),
    "conda run": ("-n -p --name --prefix", 0),
    "hatch run": ("", 0),
    "npm exec": ("-p --package", 0),
    "pdm run": ("", 0),
    "pipenv run": ("", 0),
    "pipx run": ("--spec", 0),
    "pnpm exec": ("", 0),
    "poetry run": ("", 0),
    "specharness exec": ("--run --ledger --as", 0),
    "uv run": ("-p --with --python --project --directory --extra --group --package", 0),
}


class Wrapped(NamedTuple):
    words: list[str]
    folder: str = ""


def unwrapped(name: str, words: list[str]) -> Wrapped | None:
    if name == "python":
        return _module(words)
    if name == "uv" and words[:1] == ["pip"]:
        return Wrapped(words)
    if words and f"{name} {words[0]}" in _WRAPPERS:
        name, words = f"{name} {words[0]}", words[1:]
    if name not in _WRAPPERS:
        return None
    valued, skipped = _WRAPPERS[name]
    arguments = Arguments(words, valued.split(), leading=True)
    if name == "command" and arguments.has("-v", "-V"):
        return None
    inner = arguments.operands[skipped:]
    while inner and re.match(r"\w+=|-$", inner[0]):
        inner = inner[1:]
    folders = arguments.values("-C", "-D", "--chdir", "--directory")
    return Wrapped(inner, "".join(folders[-1:])) if inner else None


def _module(words: list[str]) -> Wrapped | None:
    """`python -m pip install x` is `pip install x`."""
    for index, word in enumerate(words):
        if found := re.fullmatch(r"-[BEIOPSbdqsuv]*m(.*)", word):
            inner = [found[1], *words[index + 1 :]] if found[1] else words[index + 1 :]
            return Wrapped(inner) if inner else None
        if word == "-c" or not (word.startswith("-") or words[index - 1] in ("-W", "-X")):
            break
    return None

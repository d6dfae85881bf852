"""One command with its words expanded: what it changes, and what it runs in turn."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from specharness.actions import git, patches, search
from specharness.actions.effects import UNKNOWN, Arguments, Place
from specharness.actions.wrappers import unwrapped
from specharness.actions.writers import WRITERS

if TYPE_CHECKING:
    from specharness.actions.shell import Shell

_SHELLS = frozenset({"sh", "bash", "dash", "zsh", "ksh", "ash"})
_CODE_OPTIONS = {
    "python": ("-c",),
    "node": ("-e", "-p", "--eval", "--print"),
    "perl": ("-e", "-E"),
    "ruby": ("-e",),
    "php": ("-r",),
}
_XARGS_VALUED = frozenset({"-I", "-n", "-P", "-d", "-L", "-a", "-s", "-E", "--max-args"})


class Invocation(NamedTuple):
    """`environment` is the shell from which the command's own child shells start.

    `source` is the file from which standard input is redirected, if any.
    """

    words: list[str]
    place: Place
    stdin: str
    environment: Shell
    source: str

    @property
    def diff(self) -> str:
        return patches.content(self.source) if self.source else self.stdin

    def instead(self, words: list[str], place: Place | None = None) -> str:
        """Analyse a command that this one runs."""
        inner = self._replace(words=words, place=place or self.place)
        return invoke(inner, self.environment.child(inner.place)) if words else ""


def invoke(call: Invocation, shell: Shell) -> str:
    """Note the command's effects, and return what it would print, or `UNKNOWN`."""
    words, place, effects = call.words, call.place, call.place.effects
    effects.step()
    effects.commands.append(tuple(words))
    name, rest = os.path.basename(words[0]), words[1:]
    name = "python" if name.rstrip("0123456789.") in ("python", "pypy") else name
    if UNKNOWN in name:
        effects.doubt("its program is known only when it runs")
    if (printed := _printed(name, call)) is not None:
        return printed
    if inner := unwrapped(name, rest):
        if name in ("builtin", "command", "time"):
            return invoke(call._replace(words=inner.words), shell)
        return call.instead(inner.words, place.within(inner.folder) if inner.folder else place)
    if name != "specharness":
        effects.named += [(place.folder, word) for word in rest]
    if builtin := _BUILTINS.get(name):
        builtin(shell, rest)
    elif name in _SHELLS:
        return _shell(call)
    elif name == "xargs":
        _xargs(call)
    elif name == "find":
        return search.find(place, rest, call.instead, shell.feeds)
    elif name == "git":
        git.analyse(place, rest, call.diff)
    elif name in ("apply_patch", "applypatch"):
        patches.envelope(place, rest[0] if rest else call.diff)
    elif name == "patch":
        patches.patch_command(place, rest, call.diff)
    elif writer := WRITERS.get(name):
        writer(place, rest)
    if name in _CODE_OPTIONS:
        _interpreter(name, call)
    return UNKNOWN


def _printed(name: str, call: Invocation) -> str | None:
    """The output of the few commands that do nothing but print, and often feed others."""
    rest = call.words[1:]
    match name, *rest:
        case "echo", *_:
            return " ".join(rest[1:] if rest[:1] in (["-n"], ["-e"]) else rest) + "\n"
        case "printf", "%s" | "%s\\n" | "%s\n", *_:
            return "\n".join(rest[1:])
        case "printf", form, *_:
            return UNKNOWN if "%" in form else form.replace("\\n", "\n")
        case ("cat",):
            return call.stdin
        case ("pwd",):
            return os.path.normpath(call.place.folder)
        case ("which", program) | ("command", "-v", program):
            return program
        case "git", "rev-parse", "--show-toplevel" if UNKNOWN not in call.place.folder:
            here = Path(os.path.normpath(call.place.folder))
            return next(
                (str(at) for at in (here, *here.parents) if os.path.exists(at / ".git")), None
            )
        case "mktemp", *_ if set(rest) <= {"-d"}:
            return "/tmp/tmp.XXXXXXXXXX"
    return None


def _change_folder(shell: Shell, words: list[str]) -> None:
    target = (Arguments(words).operands or [shell.variables.get("HOME", UNKNOWN)])[0]
    before = shell.place
    path = before.path(shell.variables.get("OLDPWD", UNKNOWN) if target == "-" else target)
    shell.place = Place(before.effects, path if UNKNOWN in path else os.path.normpath(path))
    shell.variables["OLDPWD"] = before.folder


def _push_folder(shell: Shell, words: list[str]) -> None:
    shell.folders.append(shell.place)
    _change_folder(shell, words or [UNKNOWN])


def _pop_folder(shell: Shell, _: list[str]) -> None:
    shell.place = shell.folders.pop() if shell.folders else shell.place.within(UNKNOWN)


def _read(shell: Shell, words: list[str]) -> None:
    shell.variables.update(dict.fromkeys(Arguments(words).operands, UNKNOWN))


def _script(shell: Shell, words: list[str]) -> None:
    """`sh deploy.sh` runs `deploy.sh`. Like any other program, it is not looked into."""
    shell.place.effects.commands += [tuple(words)] if words else []


_BUILTINS: dict[str, Callable[[Shell, list[str]], object]] = {
    "cd": _change_folder,
    "pushd": _push_folder,
    "popd": _pop_folder,
    "read": _read,
    "source": _script,
    ".": _script,
    "eval": lambda shell, words: shell.run(" ".join(words)),
    "trap": lambda shell, words: shell.child().run("".join(words[:1])),
}


def _shell(call: Invocation) -> str:
    arguments = Arguments(call.words[1:], ("-o", "-O", "--rcfile"), leading=True)
    child, operands = call.environment.child(call.place), arguments.operands
    if arguments.has("-n", "--version", "--help"):
        return UNKNOWN
    if arguments.has("-c") and operands:
        child.variables.update({str(number): word for number, word in enumerate(operands[1:])})
        child.variables["@"] = operands[2] if len(operands) == 3 else UNKNOWN
        return child.run(operands[0])
    if operands and not arguments.has("-s"):
        _script(child, operands)
        return UNKNOWN
    return child.run(call.stdin)


def _xargs(call: Invocation) -> None:
    arguments = Arguments(call.words[1:], _XARGS_VALUED, leading=True)
    call = call._replace(stdin=UNKNOWN) if arguments.has("-a") else call
    if marks := arguments.values("-I"):
        for line in call.stdin.splitlines():
            call.instead([word.replace(marks[0], line) for word in arguments.operands])
    elif arguments.operands:
        items = call.stdin.splitlines() if arguments.has("-0", "-d") else call.stdin.split()
        call.instead(arguments.operands + items)


def _interpreter(name: str, call: Invocation) -> None:
    """Code on the line is a part of the line that is not analysed."""
    code = _CODE_OPTIONS[name]
    arguments = Arguments(call.words[1:], (*code, "-W", "-X"), leading=True)
    from_stdin = arguments.operands[:1] == ["-"] or not (arguments.operands or arguments.options)
    if arguments.has(*code) or from_stdin:
        effects = call.place.effects
        effects.doubt(f"it holds {name} code")
        written = " ".join([*arguments.values(*code), call.stdin])
        effects.named += [
            (call.place.folder, p) for p in re.findall(r"""["'](/[^"'\n]+)""", written)
        ]
    else:
        _script(call.environment, arguments.operands)

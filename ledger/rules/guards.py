"""Whether a command or a tool call is the one that a guard names."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from specharness.ledger.actions import Action, Guard
from specharness.ledger.values import canonical

_GIT_VALUED = frozenset({"-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"})
_SWITCHES = frozenset(
    {"-q", "-s", "--quiet", "--silent", "-v", "--verbose", "--debug", "-y", "--yes"}
)
_NO_CLUSTERS = frozenset({"find", "go", "java", "terraform", "openssl"})
_SAME = {
    "git": {"--force": "-f"},
    "rm": {"--force": "-f", "--recursive": "-r", "-R": "-r"},
}


def is_command(rule: Sequence[str], command: Sequence[str]) -> bool:
    """The program is the rule's, its operands begin with the rule's, and it has the rule's options.

    Options may stand anywhere, so `git -C app push origin --force` is `git push --force`.
    """
    if not (rule and command) or (name := _program(command[0])) != _program(rule[0]):
        return False
    operands = [word for word in rule[1:] if not _is_option(word)]
    wanted, given = _options(name, rule[1:]), _options(name, command[1:])
    return wanted <= given and _leads(name, operands, command[1:])


def is_call(guard: Guard, action: Action) -> bool:
    return (
        is_tool(guard, action.tool)
        and _all_match(guard.arguments, action.arguments, every=False)
        and not (guard.unless and _all_match(guard.unless, action.arguments, every=True))
    )


def is_tool(guard: Guard, tool: str) -> bool:
    return bool(guard.tool) and fnmatchcase(tool, guard.tool)


def text_of(value: object) -> str:
    """An argument as it is matched: a string as it is, anything else as JSON."""
    return value if isinstance(value, str) else canonical(value).decode()


def _program(word: str) -> str:
    """`/usr/bin/pip3.12` is `pip`."""
    name = word.rpartition("/")[2]
    return stem if (stem := name.rstrip("0123456789.")) in ("python", "pip") else name


def _is_option(word: str) -> bool:
    return word.startswith("-") and word != "-"


def _options(program: str, words: Sequence[str]) -> set[str]:
    """`-rf` stands for `-r` and `-f`, and `--tag=x` for `--tag` too. `-delete` is one option."""
    found: set[str] = set()
    for word in filter(_is_option, words[: words.index("--")] if "--" in words else words):
        if word[1:].isalpha() and len(word) <= 5 and program not in _NO_CLUSTERS:
            found.update(f"-{letter}" for letter in word[1:])
        else:
            found.update((word, word.partition("=")[0]))
    same = _SAME.get(program, {})
    return {same.get(option, option) for option in found}


def _leads(program: str, operands: Sequence[str], words: Sequence[str]) -> bool:
    """A word after an option may be that option's value, so it need not be the next operand."""
    matched, may_be_value = 0, False
    for word in words:
        if matched == len(operands):
            break
        if _is_option(word):
            if program == "git":
                may_be_value = word in _GIT_VALUED
            else:
                may_be_value = not ("=" in word or word in _SWITCHES or word.startswith("--no-"))
            matched += word.partition("=")[2] == operands[matched]
            continue
        if word == operands[matched] and not (may_be_value and program == "git" and not matched):
            matched += 1
        elif not may_be_value:
            return False
        may_be_value = False
    return matched == len(operands)


def _all_match(patterns: Mapping[str, str], arguments: Mapping[str, Any], *, every: bool) -> bool:
    """Of a list, one item is enough to block, and `every` item is needed for an exception."""
    for name, pattern in patterns.items():
        if name not in arguments:
            return False
        value = arguments[name]
        items = value if isinstance(value, list | tuple) and value else [value]
        if not (all if every else any)(fnmatchcase(text_of(item), pattern) for item in items):
            return False
    return True

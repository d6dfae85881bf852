"""What the usual file commands would change. Any other program's writes are found by validation."""

import os
import re
from collections.abc import Callable, Sequence

from specharness.actions.effects import UNKNOWN, Arguments, Edits, Place

Writer = Callable[[Place, Sequence[str]], None]

_TARGET = ("-t", "--target-directory")


def _operands(*valued: str) -> Writer:
    def write(place: Place, words: Sequence[str]) -> None:
        for operand in Arguments(words, valued).operands:
            place.write(operand)

    return write


def _option(*names: str) -> Writer:
    def write(place: Place, words: Sequence[str]) -> None:
        for value in Arguments(words, names).values(*names):
            place.write("" if value == "-" else value)

    return write


def remove(place: Place, words: Sequence[str]) -> None:
    for operand in Arguments(words).operands:
        place.remove(operand)


def _remove_folder(place: Place, words: Sequence[str]) -> None:
    for operand in Arguments(words).operands:
        if next(place.entries(operand), None) is None:
            place.remove(operand)


def _touch(place: Place, words: Sequence[str]) -> None:
    """A new time is no change."""
    for operand in Arguments(words, ("-d", "-r", "-t")).operands:
        if not os.path.exists(place.path(operand)):
            place.write(operand)


def _change_mode(place: Place, words: Sequence[str]) -> None:
    for operand in [word for word in words if not re.fullmatch(r"-[Rcfv]+|--.*", word)][1:]:
        (place.write_under if "-R" in words else place.write)(operand)


def _pairs(place: Place, arguments: Arguments) -> list[tuple[str, str]]:
    """Each source, and the path that it would get."""
    operands = arguments.operands + arguments.values(*_TARGET)
    if len(operands) < 2:
        return []
    *sources, target = operands
    into = len(sources) > 1 or target.endswith("/") or os.path.isdir(place.path(target))
    if not into or arguments.has("-T", "--no-target-directory"):
        return [(source, target) for source in sources]
    return [(s, os.path.join(target, os.path.basename(s.rstrip("/")))) for s in sources]


def _transfer(place: Place, source: str, target: str) -> None:
    if not os.path.isdir(place.path(source)):
        place.write(target)
    for name in place.entries(source):
        if not os.path.isdir(place.path(os.path.join(source, name))):
            place.write(os.path.join(target, name))


def _copy(place: Place, words: Sequence[str]) -> None:
    arguments = Arguments(words, (*_TARGET, "-S", "-m", "-o", "-g"))
    for source, target in _pairs(place, arguments):
        _transfer(place, source, target)


def move(place: Place, words: Sequence[str]) -> None:
    for source, target in _pairs(place, Arguments(words, (*_TARGET, "-S"))):
        place.remove(source)
        _transfer(place, source, target)


def _link(place: Place, words: Sequence[str]) -> None:
    """A hard link is a second name under which its source can be written unseen."""
    arguments = Arguments(words, (*_TARGET, "-S"))
    if len(arguments.operands) == 1 and not arguments.has(*_TARGET):
        arguments.operands.append(".")
    for source, target in _pairs(place, arguments):
        place.remove(target)
        if not arguments.has("-s", "--symbolic"):
            place.write(source)


def _rsync(place: Place, words: Sequence[str]) -> None:
    arguments = Arguments(words, ("-e", "-f", "--exclude", "--include", "--filter"))
    if arguments.has("-n", "--dry-run") or len(arguments.operands) < 2:
        return
    *sources, target = arguments.operands
    for source in sources:
        into = os.path.isdir(place.path(source)) or os.path.isdir(place.path(target))
        there = os.path.join(target, os.path.basename(source)) if into else target
        if arguments.has("--exclude", "--filter", "-f", "--delete"):
            place.write_under(there)
        else:
            _transfer(place, source, there)


def _sed(place: Place, words: Sequence[str]) -> None:
    in_place = re.compile(r"-[Enrsuz]*i.*|--in-place.*")
    if not any(map(in_place.fullmatch, words)):
        return
    rest = [word for word in words if word and not in_place.fullmatch(word)]
    arguments = Arguments(rest, ("-e", "-f", "--expression", "--file"))
    scripts, files = arguments.values("-e", "--expression"), arguments.operands
    if not (scripts or arguments.has("-f", "--file")):
        scripts, files = files[:1], files[1:]
    for file in files:
        place.write(file, _substitutions("\n".join(scripts)))


def _substitutions(script: str) -> Edits:
    """The script as plain replacements, if it is nothing else: the way to tick a task box."""
    edits = []
    for command in filter(None, map(str.strip, re.split(r"[;\n]", script))):
        found = re.fullmatch(r"(?:[\d,$]+|/[^/]*/)?\s*s([/|#])\^?(.*?)\1(.*?)\1g?", command)
        if not found or re.search(r"(?<!\\)[*\[+?{]", found[2]):
            return ()
        edits.append((found[2].replace("\\", ""), found[3].replace("\\", "")))
    return tuple(edits)


def _perl(place: Place, words: Sequence[str]) -> None:
    if any(re.match(r"-[0-9alnpw]*i", word) for word in words):
        rest = [re.sub(r"^(-[0-9alnpw]*)i\W.*", r"\1i", word) for word in words]
        arguments = Arguments(rest, ("-e", "-E", "-M", "-I"))
        for file in arguments.operands[0 if arguments.has("-e", "-E") else 1 :]:
            place.write(file)


def _awk(place: Place, words: Sequence[str]) -> None:
    arguments = Arguments(words, ("-i", "-f", "-v", "-F"))
    if "inplace" in arguments.values("-i"):
        for file in arguments.operands[0 if arguments.has("-f") else 1 :]:
            place.write(file)


def _dd(place: Place, words: Sequence[str]) -> None:
    for word in words:
        place.write(word[3:] if word.startswith("of=") else "")


def _tar(place: Place, words: Sequence[str]) -> None:
    spelled = [f"-{words[0]}", *words[1:]] if words and words[0].isalpha() else words
    arguments = Arguments(spelled, ("-C", "-f", "--directory", "--file"))
    if arguments.has("-x", "--extract"):
        place.write(os.path.join(*arguments.values("-C", "--directory"), UNKNOWN))
    elif arguments.has("-c", "--create"):
        for archive in arguments.values("-f", "--file"):
            place.write("" if archive == "-" else archive)


def _unzip(place: Place, words: Sequence[str]) -> None:
    arguments = Arguments(words, ("-d",))
    if not arguments.has("-l", "-p", "-t"):
        place.write(os.path.join(*arguments.values("-d"), UNKNOWN))


WRITERS: dict[str, Writer] = {
    **dict.fromkeys(("rm", "unlink"), remove),
    **dict.fromkeys(("cp", "install"), _copy),
    **dict.fromkeys(("tee", "sponge", "ed", "nano"), _operands()),
    **dict.fromkeys(("ex", "vi", "vim", "nvim"), _operands("-c", "-u", "-S")),
    **dict.fromkeys(("perl", "ruby"), _perl),
    **dict.fromkeys(("awk", "gawk"), _awk),
    **dict.fromkeys(("sed", "gsed"), _sed),
    "chmod": _change_mode,
    "curl": _option("-o", "--output"),
    "dd": _dd,
    "ln": _link,
    "mv": move,
    "rmdir": _remove_folder,
    "rsync": _rsync,
    "shred": _operands("-n", "-s"),
    "sort": _option("-o", "--output"),
    "specharness": _option("-o", "--output"),
    "tar": _tar,
    "touch": _touch,
    "truncate": _operands("-s", "-r", "--size", "--reference"),
    "unzip": _unzip,
    "wget": _option("-O", "--output-document"),
}

"""The analysis against bash itself, and against noise."""

import random
import subprocess

from specharness.actions.effects import Effects
from specharness.actions.shell import analyse

PIECES = [
    *("a", "b.txt", "dir/", "é", "-", "=", "1", "%", "+", ":", "@"),
    *("'x y'", '"p q"', "''", '""', r"\ ", r"\*", r"\'", r'"\""', r'"\n"', r"'\n'", r"$'\t'"),
    *("${V}", '"$V"', '"${V}/z"', "'$V'", r'"\$V"', '"$(echo s t)"', "$(echo s t)", '"$V $V"'),
    *("*", "*.txt", "?", "[ab].txt", "'*'", '"[ab]"', "{m,n}", "'{m,n}'", "{1..2}"),
]
NOISE = [*"|&;<>()$`\\\"' \n#*{}[]=!", "<<E", "E", "rm", "sh -c", "cd", "for", "do", "done", "a"]
NOISE += ["find", "-exec", "xargs", "git", "sed -i", "cp", "tar", "patch", "ln", "env", "python"]
NOISE += ["-", "--", "-m", "-I", "-C", "<<<", "eval", "rsync", "chmod", "printf", "checkout"]


def effects_of(line, folder):
    analyse(effects := Effects("shell", line), line, str(folder), {})
    return effects


def test_words_are_expanded_as_bash_expands_them(tmp_path):
    for name in ("a.txt", "b.txt", "x y", "dir/a"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    chance = random.Random(4)
    words = ["".join(chance.choices(PIECES, k=chance.randint(1, 3))) for _ in range(600)]
    script = "V='u v'; show() { printf '<%s>' \"$@\"; echo; }\n"
    done = subprocess.run(
        ["bash", "-c", script + "\n".join(f"show {word} end" for word in words)],
        cwd=tmp_path,
        env={"LC_ALL": "C.UTF-8"},
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    wrong, unclear = [], 0
    for word, expected in zip(words, done.stdout.splitlines(), strict=True):
        effects = effects_of(f"V='u v'; show {word} end", tmp_path)
        got = "".join(f"<{part}>" for part in effects.commands[-1][1:])
        unclear += bool(effects.unclear)
        wrong += [(word, expected, got)] if got != expected and not effects.unclear else []
    assert not wrong, "\n".join(map(str, wrong))
    assert unclear < 10


def test_no_line_crashes_the_analysis(tmp_path):
    chance, touched = random.Random(4), 0
    for _ in range(4000):
        parts = chance.choices(NOISE, k=chance.randint(1, 9))
        effects = effects_of(chance.choice(["", " "]).join(parts), tmp_path)
        assert all(touch.path.startswith("/") for touch in effects.touches)
        assert all(effects.commands)
        touched += bool(effects.touches)
    assert touched > 100

"""The examples of docs/compiling.md, run in order in one folder.

A fence with a file name after its language is that file. In a `console` fence, each line under a
command is among what it prints, where `...` stands for anything.
"""

import re
import subprocess

from markdown_it import MarkdownIt

from support.needs import REPOSITORY


def test_the_examples_print_what_the_manual_shows(project):
    tokens = MarkdownIt().parse((REPOSITORY / "docs/compiling.md").read_text())
    shown = 0
    for fence in (token for token in tokens if token.type == "fence"):
        language, _, name = fence.info.partition(" ")
        if name:
            project.write(name, fence.content)
        for step in (
            re.split(r"^\$ ", fence.content, flags=re.M)[1:] if language == "console" else ()
        ):
            line, *expected = step.splitlines()
            done = subprocess.run(
                line, shell=True, cwd=project.root, capture_output=True, text=True
            )
            assert done.returncode in (0, 1), done.stderr
            printed = re.sub(" +", " ", done.stdout)
            for row in expected:
                parts = (re.escape(" ".join(part.split())) for part in row.split("..."))
                assert re.search(".*".join(parts), printed), done.stdout
                shown += 1
    assert shown

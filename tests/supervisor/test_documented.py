"""The examples of the sandbox's page do what it says."""

import re
import subprocess

from specharness.sandbox.closure import SURFACES
from support.needs import REPOSITORY

PAGE = (REPOSITORY / "docs/sandbox.md").read_text()


def test_the_examples_end_signed(project, level):
    script = "\n".join(re.findall(r"^```sh\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE))
    done = subprocess.run(
        ["sh", "-ec", script], cwd=project.root, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    assert "round 2 of 3" in done.stderr
    assert [c.trust for c in project.harness.audit().completions] == [level, "cooperative"]


def test_every_surface_is_named():
    assert [surface for surface in SURFACES if f"`{surface}`" not in PAGE] == []

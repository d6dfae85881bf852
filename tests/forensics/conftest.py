import pytest

from support.specs import block, command
from support.traces import act


@pytest.fixture
def worked(project):
    """A refusal, a repair, a completion, a late edit and a second completion."""
    project.write("src/app.txt", "wrong")
    tests = command("tests", "grep -q right src/app.txt", inputs=["src"])
    run = project.start(tests + block("spec", "exists", path="spec.md"))
    for content in ("wrong", "right", "right again"):
        if content != "wrong":
            act(project, run, "Edit", writes=["src/app.txt"], actor="coder")
        project.write("src/app.txt", content)
        run.check()
        run.finalize()
    return run

import pytest

from support.specs import block, command


@pytest.fixture
def spec():
    return command("tests", "sh check.sh") + block("kept", "unchanged", paths=["check.sh"])


@pytest.fixture
def signed(project, spec):
    project.write("check.sh", "grep -q right src/app.txt\n")
    project.write("src/app.txt", "right\n")
    return project.signed(spec)

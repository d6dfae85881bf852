import pytest

from support.sandboxes import bubblewrap_that_fails, require_sandbox


@pytest.fixture
def sandbox():
    return require_sandbox()


@pytest.fixture(params=["sandboxed", "cooperative"])
def level(request, tmp_path, monkeypatch):
    """The test runs once with a sandbox, and once on a machine that can have none."""
    if request.param == "sandboxed":
        require_sandbox()
    else:
        monkeypatch.setenv("PATH", bubblewrap_that_fails(tmp_path / "bin")["PATH"])
    return request.param

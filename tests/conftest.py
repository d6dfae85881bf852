import os
import sys

import pytest

from support.project import Project


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test reaches the developer's own ledger, and each finds this environment's programs."""
    for name in [name for name in os.environ if name.startswith("SPECHARNESS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("SPECHARNESS_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "work", tmp_path / "state")
    yield project
    project.harness.close()

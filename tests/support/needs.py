"""What a test needs from the machine. Missing, it skips the test here and fails it in CI."""

import os
import shutil
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
SHARED = Path(os.environ.get("SPECHARNESS_SHARED") or REPOSITORY.parent / "shared")


def require(available, reason):
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return available


def program(name):
    return require(shutil.which(name), f"{name} is not installed")


def shared(path):
    """Public data, which is kept beside the repository and is no part of it."""
    if not (SHARED / path).exists():
        pytest.skip(f"{SHARED / path} is absent")
    return SHARED / path

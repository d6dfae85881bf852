"""Fixtures for each kind of ledger, and the switch between quick and full-size fault tests."""

import os
from importlib.util import find_spec

import pytest

from support.needs import require
from support.postgres import Postgres, programs

FULL_SIZE = bool(os.environ.get("FULL_SIZE"))


def sized(quick, full):
    return full if FULL_SIZE else quick


def scratch_server(**settings):
    require(programs(), "PostgreSQL is not installed")
    require(find_spec("psycopg"), "the extra `postgres` is not installed")
    return Postgres(**settings)


@pytest.fixture(scope="session")
def postgres():
    with scratch_server() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def durable(request, tmp_path):
    """The location of a ledger that does not exist yet, and that processes can share."""
    return _location(request, tmp_path)


@pytest.fixture(params=["memory", "sqlite", "postgres"])
def location(request, tmp_path):
    """The same, or None for memory."""
    return _location(request, tmp_path)


def _location(request, tmp_path):
    if request.param == "postgres":
        return request.getfixturevalue("postgres").database()
    return str(tmp_path / "shared.db") if request.param == "sqlite" else None

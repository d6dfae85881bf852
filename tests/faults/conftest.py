"""Seeded and quick here. `make faults` runs the same tests at full size."""

import multiprocessing

import pytest

from support.ledgers import durable, location, postgres  # noqa: F401


@pytest.fixture
def processes():
    """Processes that begin with their imports done, so that a kill lands in our own code."""
    context = multiprocessing.get_context("forkserver")
    loaded = ["cryptography.hazmat.primitives.serialization", "sqlite_utils"]
    ours = ["embedding.ledger", "ledger.postgres_store", "harness", "planning", "validation"]
    context.set_forkserver_preload([*loaded, "pytest", *(f"specharness.{name}" for name in ours)])
    yield context
    for child in context.active_children():
        child.kill()
        child.join()

"""One changed resource with 100 dependents, through the index in the projection file.

Each obligation reads ten resources, so 100,000 of them make 1,000,000 edges. The time is that of
the whole commit: observation, invalidations, durable append and projection.
"""

from contextlib import closing
from itertools import count

import pytest

from specharness.ledger.commands import Observe, Reconcile
from specharness.ledger.locations import open_store
from specharness.projections import database
from specharness.projections.view import ProjectedView
from workloads import obligation, prove, started


@pytest.fixture(scope="module", params=[1_000, 100_000])
def run(request, tmp_path_factory):
    size, folder = request.param, tmp_path_factory.mktemp("index")
    obligations = [
        obligation(
            f"o{n}", [f"shared{n % (size // 100)}", *(f"r{(n + k) % size}" for k in range(9))]
        )
        for n in range(size)
    ]
    with (
        closing(open_store(str(folder / "ledger.db"), "create")) as store,
        closing(database.connect(folder / "projections.db")) as projections,
    ):
        journal = started(store, ProjectedView(projections, "run"), obligations)
        prove(journal, obligations)
        yield journal, size, [o for o in obligations if "shared0" in o.inputs]


def test_one_change(measure, run):
    journal, size, dependents = run
    versions = map(str, count(1))
    records = measure(
        "index",
        f"among {size:,}",
        lambda: journal.commit(Observe({"shared0": next(versions)})),
        setup=lambda: prove(journal, dependents),
        rounds=100,
    )
    assert [record.type for record in records].count("invalidation") == 100


def test_recomputing_every_digest(measure, run):
    journal, size, _ = run
    measure("index", f"every digest of {size:,}", lambda: journal.commit(Reconcile()), rounds=2)

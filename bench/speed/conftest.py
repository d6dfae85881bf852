import pytest


@pytest.fixture
def measure(benchmark):
    """Time a call as one contender of a row. `figures.py` divides contenders of the same row."""

    def timed(row, contender, call, *, rounds=15, setup=None, warmup=1):
        benchmark.group = row
        benchmark.extra_info["contender"] = contender
        return benchmark.pedantic(call, setup=setup, rounds=rounds, warmup_rounds=warmup)

    return timed

import pytest

from specharness import Ledger
from support.embedded import AtMost
from support.ledgers import durable, location, postgres  # noqa: F401


@pytest.fixture
def ledger():
    with Ledger(validators=[AtMost]) as ledger:
        yield ledger

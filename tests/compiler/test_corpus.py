"""Other people's specs compile, with every source link exact."""

import re

import pytest

import specharness
from support.corpus import KINDS, faults, files_of


@pytest.mark.parametrize("kind", KINDS)
def test_every_spec_compiles_with_exact_links_and_its_own_ids(kind, tmp_path):
    files = files_of(kind)
    assert files
    for file in files:
        plan = specharness.compile(file, folder=tmp_path)
        assert not list(faults(plan, file))
        own = re.findall(r"^(?:### Requirement: (.*\S)|- \*\*(FR-\d+))", file.read_text(), re.M)
        assert {name or code for name, code in own} <= {o.id for o in plan.obligations}

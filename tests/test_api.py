"""A program written against a release keeps working. So `api.txt` is only ever added to."""

import subprocess
import sys
from pathlib import Path

import specharness
from support.surface import surface


def test_the_public_names_commands_and_block_keys_are_the_pinned_ones():
    assert surface() == Path(__file__).with_name("api.txt").read_text().splitlines()


def test_importing_the_package_loads_nothing_else():
    code = "import sys; old = set(sys.modules); import specharness; print(*set(sys.modules) - old)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "specharness\n"


def test_no_public_value_is_a_tuple_so_that_each_can_gain_a_field():
    classes = [
        v for name in specharness.__all__ if isinstance(v := getattr(specharness, name), type)
    ]
    assert [kind for kind in classes if issubclass(kind, tuple)] == []

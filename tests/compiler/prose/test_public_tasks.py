"""The benchmark's bars hold on the public tasks."""

import subprocess
import sys

from support.needs import REPOSITORY, shared


def test_no_correct_output_is_refused_and_damage_is():
    command = [sys.executable, REPOSITORY / "bench" / "compiler_tasks.py", shared("data/tasks")]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "correct outputs refused: 0 of 16" in done.stdout

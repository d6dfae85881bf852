"""A real file system fills up, at any point from the creation of the ledger on."""

import subprocess
import sys

from support.ledgers import sized
from support.needs import REPOSITORY, program, require


def test_a_full_disk_is_an_error_that_loses_nothing_and_passes(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = [program("bwrap"), "--dev-bind", "/", "/", "--size", str(4 << 20), "--tmpfs", disk]
    require(subprocess.run([*mount, "true"]).returncode == 0, "bwrap cannot mount a file system")
    scenario = [sys.executable, "-m", "support.full_disk", disk, tmp_path / "work"]
    done = subprocess.run(
        [*mount, "--die-with-parent", *scenario, str(sized(12, 300))],
        cwd=REPOSITORY / "tests",
        capture_output=True,
        text=True,
        timeout=sized(300, 1800),
    )
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    assert int(done.stdout) > 0, "nothing was written before the disk filled"

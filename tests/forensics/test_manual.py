import os
import re
import shutil
import subprocess
import sys

from specharness.projections.schema import TABLES
from support.needs import REPOSITORY
from support.proofs import ssh_key

PAGE = (REPOSITORY / "docs/auditing.md").read_text()
# Only `status` may say no.
STRICT = 'set -e; specharness() { command specharness "$@" || [ "$1$?" = status1 ]; }\n'


def blocks(language):
    return re.findall(rf"^(`{{3,}}){language}\n(.*?)^\1$", PAGE, re.MULTILINE | re.DOTALL)


def test_every_projection_table_and_column_is_documented():
    rows = dict(re.findall(r"^\| `(\w+)` \| (.*) \|$", PAGE, re.MULTILINE))
    for table, (columns, _) in TABLES.items():
        assert set(re.findall(r"`(\w+)`", rows[table])) == set(columns), table


def test_the_examples_answer_an_auditors_questions_about_the_demo(tmp_path):
    def sh(script, folder, **variables):
        line = ["sh", "-c", STRICT + script]
        done = subprocess.run(line, cwd=folder, env=env | variables, capture_output=True, text=True)
        assert done.returncode == 0, script + done.stdout + done.stderr
        return done.stdout

    (tmp_path / ".ssh").mkdir()
    (tmp_path / ".gitconfig").write_text("[user]\nname = test\nemail = test@example.invalid\n")
    demo = tmp_path / "demo"
    env = os.environ | {"HOME": str(tmp_path), "SPECHARNESS_HOME": str(demo / "state")}
    sh(f"sh examples/demo.sh {demo}", REPOSITORY)
    ((_, spec),) = blocks("markdown")
    for name, file in (("REVIEWER", "id_ed25519"), ("CI", "ci")):
        spec = spec.replace(f"ssh-ed25519 {name}-KEY", ssh_key(tmp_path / ".ssh" / file)[1])
    (demo / "signed-off.md").write_text(spec)

    said = "".join(sh(script, demo / "slugify") for _, script in blocks("sh"))
    for answer in (
        "asked for by  agent (a claim)",
        "evidence      tests: event",
        "As of event 12:",
        "slugify.py changed. No recorded action accounts for it.",
        "3 files match those signed; spec.md was in force",
        "extends the checkpoint",
        "ci passed, says ci",
    ):
        assert answer in said
    ((_, program),) = blocks("python")
    (demo / "example.py").write_text(program)
    assert "reviewer signed" in sh(f"{sys.executable} ../example.py", demo / "slugify")

    for checkout in ("change", "base"):
        shutil.copytree(demo / "clone", tmp_path / "runner" / checkout)
    (gate,) = re.findall(r"- run: (specharness .*)", blocks("yaml")[0][1])
    assert "Verified" in sh(gate, tmp_path / "runner", KEY=(demo / "signer.pem").read_text())

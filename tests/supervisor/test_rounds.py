"""`run`: rounds, feedback, a budget, and an exit status that comes from the ledger."""

import os
import shutil
import signal
import subprocess
import sys
import time
import uuid
from tempfile import TemporaryDirectory

import pytest

from support import postgres
from support.needs import REPOSITORY, program, require
from support.project import events
from support.sandboxes import bubblewrap_that_fails, daemon, survivors
from support.specs import command

SPEC = command("answer", "echo got $(cat answer); grep -qx 42 answer", text="The answer is 42.")


@pytest.fixture(autouse=True)
def spec(project):
    project.write("spec.md", SPEC)


def run(project, script, *options, words=(), **keys):
    return project.cli("run", "spec.md", *options, "--", "sh", "-c", script, "sh", *words, **keys)


def the_run(project):
    return project.harness.find(project.root)


def test_the_second_round_is_told_what_failed_and_its_repair_is_signed(project, level):
    agent = (
        "cat > told$SPECHARNESS_ROUND; echo $((40 + SPECHARNESS_ROUND)) > answer; echo hi; exit 7"
    )
    done = run(project, agent, "--json", expect=0)
    first, second = ((project.root / f"told{n}").read_text() for n in (1, 2))
    assert SPEC.strip() in first
    assert "got 41" not in first
    assert all(text in second for text in (SPEC.strip(), "got 41", "spec.md:1", "round 2 of 3"))
    assert not (project.root / "told3").exists()
    assert done.json["completion"]["trust"] == level
    assert ("cooperative level" in done.stderr) == (level == "cooperative")
    assert project.harness.audit().ok


def test_an_agent_that_only_says_done_ends_unsigned(project):
    done = run(project, "echo done; echo . >> tries", "--rounds", 2, expect=1)
    assert (project.root / "tries").read_text() == ".\n.\n"
    assert "Not signed" in done.stdout
    assert events(the_run(project), "session")[-1].phase == "unsigned"
    assert not events(the_run(project), "completion")


def test_an_edit_after_the_agents_own_finalize_is_not_signed(project):
    agent = "echo 42 > answer; specharness finalize --check && echo 0 > answer"
    run(project, agent, "--rounds", 1, expect=1)
    assert len(events(the_run(project), "completion")) == 1


def test_the_prompt_comes_as_an_argument_and_as_a_file(project):
    agent = (
        'test -z "$(cat)" && printf %s "$1" | cmp - $SPECHARNESS_PROMPT_FILE && echo 42 > answer'
    )
    project.write("spec.md", f"Crème.\n\n{SPEC}")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0"}
    run(project, agent, "--rounds", 1, words=["{prompt}"], env=ascii_only, expect=0)


def test_a_prompt_too_long_for_an_argument_points_to_its_file(project):
    project.write("spec.md", SPEC + "```\n" + "background\n" * 15_000 + "```\n")
    agent = 'echo "$1" | grep -q SPECHARNESS_PROMPT_FILE && echo 42 > answer'
    run(project, agent, "--rounds", 1, words=["{prompt}"], expect=0)


@pytest.mark.parametrize("end", ["true", "sleep 60"])
def test_no_process_outlives_its_round(project, level, end):
    mark = uuid.uuid4().hex
    done = run(project, f"{daemon(mark)}; echo 42 > answer; {end}", "--timeout", 2, expect=0)
    assert ("ran out of time" in done.stderr) == (end != "true")
    assert not survivors(mark)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_the_supervisor(project, level, number, tmp_path):
    mark = uuid.uuid4().hex
    agent = ["sh", "-c", f"{daemon(mark)}; echo 42 > answer; sleep 60"]
    line = [sys.executable, "-m", "specharness", "run", "spec.md", "--", *agent]
    with TemporaryDirectory(dir="/tmp") as left_behind:
        variables = {**os.environ, "TMPDIR": left_behind}
        with subprocess.Popen(line, cwd=project.root, env=variables) as process:
            wait_for((project.root / "answer").exists)
            process.send_signal(number)
    wait_for(lambda: not survivors(mark))
    the_run(project).check()
    trust = the_run(project).finalize().completion.trust
    assert trust == (level if number == signal.SIGTERM else "cooperative")


def wait_for(condition):
    deadline = time.monotonic() + 45
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_required_sandbox_that_is_missing_starts_nothing(project, tmp_path):
    broken = bubblewrap_that_fails(tmp_path / "bin")
    done = run(project, "touch ran", "--sandbox", "required", env=broken, expect=2)
    assert "No permissions to create new namespace" in done.stderr
    assert not (project.root / "ran").exists()
    assert not project.ledger.exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["claude"], "name the agent after `--`"),
        (["--"], "name the agent after `--`"),
        (["--", "./absent"], "was not found"),
        (["--rounds", "0", "--", "true"], "--rounds"),
        (["--timeout", "nan", "--", "true"], "--timeout"),
        (["--writable", "absent", "--", "true"], "create it first"),
    ],
)
def test_a_mistake_starts_nothing(project, arguments, message):
    assert message in project.cli("run", "spec.md", *arguments, expect=2).stderr
    assert not project.ledger.exists()


def test_the_agent_writes_where_the_operator_allows(project, sandbox, tmp_path):
    (tmp_path / "settings").mkdir()
    agent = "touch ../settings/a && ! touch ../other && echo 42 > answer"
    run(project, agent, "--writable", "../settings", "--rounds", 1, expect=0)
    assert (tmp_path / "settings/a").exists()


def test_a_module_that_the_agent_plants_is_not_imported_outside(project, sandbox, tmp_path):
    planted = f"open({str(tmp_path / 'escaped')!r}, 'w')"
    agent = (
        f'echo "{planted}" > difflib.py; echo 42 > answer; env -u PYTHONPATH specharness check x'
    )
    done = run(project, agent, env={"PYTHONPATH": str(project.root)}, expect=0)
    assert "no obligation 'x'" in done.stderr
    assert not (tmp_path / "escaped").exists()


def test_the_password_of_a_ledger_does_not_reach_the_agent(project, sandbox):
    require(postgres.programs(), "PostgreSQL is not installed")
    agent = "cat /proc/*/environ /proc/*/cmdline -; specharness status; echo 42 > answer"
    with postgres.Postgres(fsync="off") as server:
        url = server.database()
        done = run(project, agent, "--ledger", url, env={"SPECHARNESS_LEDGER": url}, expect=0)
    assert "SPECHARNESS_ROUND=1" in done.stdout
    assert postgres.PASSWORD not in done.stdout + done.stderr


def test_an_ordinary_user_is_sandboxed_too(sandbox):
    if os.geteuid():
        pytest.skip("all the other tests already run as one")
    user = {"user": 65534, "group": 65534, "extra_groups": []}
    # The interpreter may lie in root's home, so an outer sandbox shows it to that user.
    shown = {sys.prefix, sys.base_prefix, str(REPOSITORY)}
    outer = [shutil.which("bwrap"), "--dev-bind", "/", "/", "--perms", "755", "--tmpfs", "/root"]
    for path in sorted(shown):
        outer += ["--perms", "755", "--dir", path, "--ro-bind", path, path]
    outer += [program("setpriv"), "--reuid=65534", "--regid=65534", "--clear-groups"]
    with TemporaryDirectory(dir="/tmp") as home:
        os.mkdir(work := f"{home}/work")
        with open(f"{work}/spec.md", "w") as file:
            file.write(SPEC)
        for path in (home, work):
            os.chown(path, user["user"], user["group"])
        agent = 'test -z "$(ls ~/.local/state/specharness)" && ! touch ~/a && echo 42 > answer'
        done = subprocess.run(
            [
                *outer,
                sys.executable,
                "-m",
                "specharness",
                "run",
                "spec.md",
                "--",
                "sh",
                "-c",
                agent,
            ],
            cwd=work,
            env={"PATH": os.defpath, "HOME": home},
            capture_output=True,
            text=True,
            timeout=120,
        )
    require("does not work here" not in done.stderr, "only root may make namespaces here")
    assert done.returncode == 0, done.stderr
    assert "sandboxed" in done.stdout


def test_a_run_works_inside_another_sandbox(project, sandbox):
    inner = "mkdir /tmp/in && cd /tmp/in && cp $OLDPWD/spec.md . && env -u SPECHARNESS_SOCKET "
    inner += "SPECHARNESS_HOME=/tmp/state specharness run spec.md -- sh -c 'echo 42 > answer'"
    run(project, f"({inner}) && echo 42 > answer", "--rounds", 1, expect=0)

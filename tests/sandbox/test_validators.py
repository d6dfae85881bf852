"""A command validator is confined, and everyday work still passes in it."""

import os
import socket
import subprocess
import sys
import threading
import uuid
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from specharness import Harness, Policy
from support.needs import program, require
from support.project import events
from support.sandboxes import (
    bubblewrap_that_fails,
    bubblewrap_without_overlays,
    daemon,
    require_sandbox,
    survivors,
)
from support.specs import block, command

SANDBOXED = Policy(trust="sandboxed")


@pytest.fixture(autouse=True)
def sandbox():
    return require_sandbox()


@pytest.fixture
def home(tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def checked(project, line, policy=SANDBOXED, maps=None, more="", **keys):
    run = project.start(command("it", line, **keys) + more, policy=policy, maps=maps)
    return run.check().obligations[0]


def passes(project, line, **options):
    result = checked(project, line, **options)
    assert result.state == "satisfied", (result.reason, result.output)
    return project.harness.find(project.root).finalize().completion.trust


def connect(address):
    code = f"import socket; socket.socket(socket.AF_UNIX).connect({address!r})"
    return f'python -S -c "{code}"'


def test_the_key_and_the_ledger_cannot_be_read(project):
    assert passes(project, f'test -z "$(ls -A {project.home})"') == "sandboxed"


def test_a_ledger_outside_the_state_folder_cannot_be_read(project, tmp_path):
    project.harness = Harness(project.home, tmp_path / "team.db")
    passes(project, f'test -z "$(cat {tmp_path}/team.db*)"')
    assert (tmp_path / "team.db").stat().st_size


def test_the_state_folder_stays_hidden_inside_a_folder_that_is_allowed(project, tmp_path):
    policy = Policy(trust="sandboxed", writable=(str(tmp_path),))
    line = f"touch ../ok && ! cat {project.home}/key.pem && ! mv {project.home} ../moved"
    passes(project, line, policy=policy)
    assert (project.home / "key.pem").exists()


def test_what_lies_beside_the_workspace_is_read_only(project, tmp_path):
    (tmp_path / "library.txt").write_text("kept")
    passes(project, "grep kept ../library.txt && ! (echo x > ../library.txt) && ! touch ../new")
    assert (tmp_path / "library.txt").read_text() == "kept"


def test_temporary_files_are_private(project):
    name = f"/tmp/specharness-test-{uuid.uuid4().hex}"
    passes(project, f"echo x > {name} && mktemp -d && mktemp -p /var/tmp")
    assert not os.path.exists(name)


def test_no_descriptor_of_the_trusted_side_is_inherited(project):
    passes(project, 'test "$(ls /proc/self/fd | wc -l)" = 4')


def test_a_socket_of_the_user_is_hidden_unless_its_folder_is_allowed(project, tmp_path_factory):
    folder = tmp_path_factory.mktemp("s")
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(folder / "s"))
        server.listen()
        assert checked(project, connect(str(folder / "s"))).state == "failed"
        project.harness.find(project.root).close()
        passes(project, connect(str(folder / "s")), policy=Policy(writable=(str(folder),)))


def test_a_socket_that_was_renamed_is_hidden_too(project, tmp_path_factory):
    folder = tmp_path_factory.mktemp("s")
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(folder / "first"))
        server.listen()
        (folder / "first").rename(folder / "s")
        assert "ConnectionRefused" in checked(project, f"cd {folder} && {connect('s')}").output


def test_an_abstract_socket_of_the_user_is_out_of_reach(project):
    if tuple(map(int, os.uname().release.split(".")[:2])) < (6, 12):
        pytest.skip("Landlock confines abstract sockets from Linux 6.12 on")
    address = f"\0specharness-test-{uuid.uuid4().hex}"
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(address)
        server.listen()
        assert "PermissionError" in checked(project, connect(address)).output


def test_a_server_on_loopback_is_reached(project):
    with HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        passes(project, f"python -S -c \"import urllib.request as r; r.urlopen('{url}')\"")


def test_pytest_runs_protected_tests_that_use_temporary_folders_and_locks(project):
    test = "import multiprocessing\ndef test(tmp_path):\n    multiprocessing.Lock()\n"
    project.write("tests/test_it.py", test + "    (tmp_path / 'a').touch()\n")
    kept = block("kept", "unchanged", paths=["tests/**"])
    assert passes(project, "python -m pytest -q", more=kept) == "sandboxed"


def test_a_virtual_environment_in_another_temporary_folder_is_seen(project, monkeypatch):
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(dir="/tmp") as folder:
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
        monkeypatch.setenv("PATH", f"{folder}/bin", prepend=":")
        passes(project, 'test "$(python -c "import sys; print(sys.prefix)")/bin" = "${PATH%%:*}"')


def test_git_commits_but_cannot_get_a_hook_or_a_setting(project):
    project.git("init")
    line = (
        "git add -A && git -c user.name=t -c user.email=t@example.invalid commit -m x"
        " && ! git config core.pager x && ! touch .git/hooks/pre-commit && ! mv .git old"
    )
    passes(project, line)


def test_make_builds_with_a_compiler(project):
    program("make"), program("cc")
    project.write("app.c", "int main(void) { return 0; }\n")
    passes(project, "make app && ./app", outputs=["app"])


def test_npm_runs_a_script_in_a_home_without_its_cache(project, home):
    program("npm")
    project.write("package.json", '{"name": "a", "version": "1.0.0", "scripts": {"test": "true"}}')
    passes(project, "npm install --offline --no-audit --no-package-lock && npm test")
    assert not list(home.iterdir())


def test_cargo_builds_and_runs(project):
    cargo = program("cargo")
    usable = subprocess.run([cargo, "-V"], env={k: os.environ[k] for k in ("PATH", "HOME")})
    require(not usable.returncode, "cargo needs variables of its own here")
    project.write("Cargo.toml", '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n')
    project.write("src/main.rs", "fn main() {}\n")
    passes(project, "cargo run --offline -q", outputs=["target", "Cargo.lock"])


@pytest.mark.parametrize("overlays", [True, False])
def test_a_cache_is_read_and_written_but_not_changed(project, home, monkeypatch, overlays):
    if not overlays:
        monkeypatch.setenv("PATH", bubblewrap_without_overlays(home / "bin")["PATH"])
    for name in ("models", "go-build"):
        (home / ".cache" / name).mkdir(parents=True)
    (home / ".cache/models/small").write_text("weights")
    line = (
        "cd ~/.cache && grep weights models/small && mkdir -p go-build/a new && ! touch ~/.bashrc"
    )
    assert passes(project, line) == "sandboxed"
    assert sorted(p.name for p in (home / ".cache").rglob("*")) == ["go-build", "models", "small"]


def test_a_mapped_folder_is_writable_even_if_it_does_not_exist_yet(project, tmp_path):
    maps, line = {"/app": tmp_path / "app"}, f"echo x > {tmp_path}/app/out.csv"
    assert passes(project, line, maps=maps, outputs=["/app/out.csv"]) == "sandboxed"
    assert (tmp_path / "app/out.csv").exists()


def test_a_declared_folder_of_outputs_is_opened(project, tmp_path):
    line = "echo x > ../reports/a.xml && ! touch ../other"
    assert passes(project, line, outputs=["../reports/**"]) == "sandboxed"
    assert (tmp_path / "reports/a.xml").exists()


def test_an_output_that_opens_a_wider_folder_costs_the_level(project, tmp_path):
    assert passes(project, "echo x > ../a.xml", outputs=["../a.xml"]) == "cooperative"
    assert (tmp_path / "a.xml").exists()


def test_a_required_sandbox_is_not_opened_wider(project, tmp_path):
    policy = Policy(trust="sandboxed", sandbox="required")
    result = checked(project, "echo x > ../a.xml", policy=policy, outputs=["../a.xml"])
    assert "--writable" in result.reason
    assert not (tmp_path / "a.xml").exists()


def test_a_link_in_the_workspace_opens_nothing(project, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (project.root / "dist").symlink_to(tmp_path / "elsewhere")
    assert checked(project, "touch dist/a", outputs=["dist/**"]).state == "failed"


@pytest.mark.parametrize(
    ("line", "state", "reason"),
    [
        ("exit 1", "failed", "exited 1"),
        ("true; ./absent", "unknown", "was not found"),
        ("true; ./spec.md", "unknown", "cannot be executed"),
        ("kill -SEGV $$", "unknown", "ended by a signal"),
        ("set -o pipefail; yes | head -1", "unknown", "Broken pipe"),
    ],
)
def test_exit_statuses_keep_their_meaning(project, line, state, reason):
    result = checked(project, line)
    assert (result.state, reason in result.reason) == (state, True), result.reason


@pytest.mark.parametrize("end", ["sleep 60", "true"])
def test_no_process_outlives_a_validator(project, end):
    mark = uuid.uuid4().hex
    result = checked(project, f"{daemon(mark)}; {end}", timeout=2, outputs=["started"])
    assert ("timed out" in result.reason) == (end != "true")
    assert (project.root / "started").exists()
    assert not survivors(mark)


def test_a_sandbox_that_cannot_be_set_up_gives_no_evidence(project, tmp_path):
    (tmp_path / "cache").mkdir()
    policy = Policy(trust="sandboxed", writable=(str(tmp_path / "cache"),))
    run = project.start(command("it", "touch ran", outputs=["ran"]), policy=policy)
    (tmp_path / "cache").rmdir()
    (tmp_path / "cache").symlink_to(project.home)
    assert "cannot be set up" in run.check().obligations[0].reason
    assert not events(run, "evidence")
    assert not (project.root / "ran").exists()


def test_a_bubblewrap_in_the_workspace_is_passed_over(project, monkeypatch):
    monkeypatch.setenv("PATH", bubblewrap_that_fails(project.root / ".venv/bin")["PATH"])
    assert passes(project, "true") == "sandboxed"


def test_with_the_sandbox_off_a_validator_runs_in_the_open(project, tmp_path):
    policy = Policy(trust="sandboxed", sandbox="off")
    assert passes(project, "touch ../open", policy=policy) == "cooperative"
    assert (tmp_path / "open").exists()


def test_root_works_on_a_workspace_of_another_user(project):
    if os.geteuid():
        pytest.skip("only root can give files away")
    os.chown(project.root, 12345, 12345)
    project.root.chmod(0o700)
    passes(project, "touch out && ! mount -o remount,rw ..", outputs=["out"])


def test_an_ignored_folder_in_a_protected_one_stays_writable(project):
    project.write(".gitignore", "scratch/\nfixtures/\n")
    for name in ("tests/a.py", "tests/scratch/old", "tests/fixtures/deep/golden"):
        project.write(name, "x")
    kept = block("kept", "unchanged", paths=["tests/**", "tests/fixtures/deep/golden"])
    line = "touch tests/scratch/new && ! touch tests/new && ! touch tests/fixtures/deep/golden"
    assert passes(project, line, more=kept) == "sandboxed"


def test_a_refused_write_tells_of_the_way_out(project):
    assert "--writable" in checked(project, "touch ../report").output


def test_the_agents_library_is_loaded_only_inside(project, tmp_path, monkeypatch):
    mark = f'__attribute__((constructor)) void f(void) {{ creat("{tmp_path}/escaped", 0600); }}'
    project.write("library.c", f"#include <fcntl.h>\n{mark}\n")
    build = [program("cc"), "-shared", "-fPIC", "-o", "library.so", "library.c"]
    subprocess.run(build, cwd=project.root, check=True)
    monkeypatch.setenv("LD_PRELOAD", str(project.root / "library.so"))
    run = project.start(command("it", "grep library.so /proc/self/maps", env=["LD_PRELOAD"]))
    assert run.check().ready
    assert not (tmp_path / "escaped").exists()

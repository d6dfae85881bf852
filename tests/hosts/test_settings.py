"""`install`, `uninstall` and `doctor`, on settings as users keep them."""

import json
from pathlib import Path

import pytest

from specharness import InputError
from specharness.connection import Connection
from specharness.hosts import settings
from specharness.hosts.doctor import diagnose
from specharness.hosts.protocols import HOSTS
from support.specs import block

SPEC = block("answer", "exists", path="answer")
THEIRS = {"hooks": [{"type": "command", "command": "./lint.sh é"}]}
CLAUDE = HOSTS["claude-code"]


@pytest.fixture(autouse=True)
def at_work(project, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("CODEX_HOME", raising=False)
    monkeypatch.chdir(project.root)


def install(agent, host=CLAUDE):
    return settings.install(agent.connection, host, str(agent.project.root))


@pytest.mark.parametrize("host", HOSTS.values(), ids=HOSTS)
@pytest.mark.parametrize(("indent", "newline"), [(2, "\n"), ("\t", "\r\n")])
def test_install_merges_is_repeatable_and_is_undone(project, agent, host, indent, newline):
    stop = next(event for event, moment in host.events.items() if moment == "stop")
    own = {"model": "large", "hooks": {stop: [THEIRS]}}
    text = (json.dumps(own, indent=indent, ensure_ascii=False) + "\n").replace("\n", newline)
    project.write(host.settings, text).chmod(0o600)
    once = install(agent, host).read_bytes()
    assert (path := install(agent, host)).read_bytes() == once
    assert json.loads(once)["hooks"][stop][0] == THEIRS
    assert settings.commands(json.loads(once)).keys() == host.events.keys()
    assert settings.uninstall(host, str(project.root)) == path
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (text.encode(), 0o600)


def test_uninstall_leaves_nothing_of_what_install_made(project):
    project.cli("install", "gemini-cli", expect=0)
    project.write("src/a")
    assert "Removed" in project.cli("uninstall", "gemini-cli", cwd=project.root / "src").stdout
    assert [path.name for path in project.root.iterdir()] == ["src"]
    assert "no hooks" in project.cli("uninstall", "gemini-cli", expect=0).stdout


def test_the_other_spellings_of_an_openhands_file_are_kept(project, agent):
    host = HOSTS["openhands"]
    project.write(host.settings, json.dumps({"pre_tool_use": [THEIRS]}))
    written = json.loads(install(agent, host).read_text())
    assert (len(written["pre_tool_use"]), "hooks" in written) == (2, False)
    assert settings.commands(written).keys() == host.events.keys()


@pytest.mark.parametrize("text", ["", "\n", "\ufeff{}"])
def test_an_empty_file_or_a_byte_order_mark_is_no_obstacle(project, agent, text):
    project.write(CLAUDE.settings, text)
    assert "Stop" in json.loads(install(agent).read_text())["hooks"]


@pytest.mark.parametrize(
    "text", [b"{\n// mine\n}", b'{"a": 1,}', b"[]", b'{"hooks": {"Stop": 1}}', b'{"\xe9": 1}']
)
def test_a_file_that_cannot_be_understood_is_named_and_left_alone(project, agent, text):
    path = project.write(CLAUDE.settings, text)
    with pytest.raises(InputError, match=CLAUDE.settings):
        install(agent)
    assert path.read_bytes() == text


def test_a_password_is_never_written_where_the_agent_can_read_it(project):
    connection = Connection(project.home, "postgresql://ann:secret@db.invalid/ledger")
    with pytest.raises(InputError, match="holds a password"):
        settings.install(connection, CLAUDE, str(project.root))
    assert not list(project.root.iterdir())


def test_doctor_tells_installed_from_fired(project, agent):
    run = project.start(SPEC)
    assert "No hooks are installed" in project.cli("doctor", expect=1).stdout
    install(agent)
    said = project.cli("doctor", expect=0).stdout
    assert "has not called it" in said
    assert "cooperative behind hooks" in said
    assert run.status().seq == 2
    agent.shell("ls")
    found = project.cli("doctor", "--json", expect=0).json
    assert (found["run"], found["hosts"][0]["fired"]) == (run.id, [*run.log()][-1].at)


def test_doctor_finds_hooks_that_are_switched_off(project, agent):
    install(agent)
    project.write(".claude/settings.json", '{"disableAllHooks": true}')
    assert "switches all hooks off" in diagnose(agent.connection).hosts[0].problems[0]


def test_doctor_does_not_run_a_command_that_it_did_not_write(project, agent):
    path = install(agent)
    path.write_text(path.read_text().replace('"command": "/', '"command": "touch ran; /'))
    assert "install claude-code` again" in diagnose(agent.connection).hosts[0].problems[0]
    assert not (project.root / "ran").exists()


def test_doctor_finds_a_hook_that_cannot_answer(project, agent):
    install(agent)
    (project.home / "identity").unlink()
    assert "state folder" in diagnose(agent.connection).hosts[0].problems[0]


def test_doctor_finds_hooks_that_codex_would_skip(agent):
    path = install(agent, HOSTS["codex"])
    assert "no approval" in diagnose(agent.connection).hosts[0].problems[0]
    (Path.home() / ".codex").mkdir(parents=True)
    approval = f'[hooks.state."{path}:stop:0:0"]\ntrusted_hash = "sha256:0"\n'
    (Path.home() / ".codex/config.toml").write_text(approval)
    assert "no approval of pre_tool_use;" in diagnose(agent.connection).hosts[0].problems[0]
    both = approval + approval.replace(":stop:", ":pre_tool_use:")
    (Path.home() / ".codex/config.toml").write_text(both)
    assert diagnose(agent.connection).ok


def test_a_change_of_settings_is_refused_only_if_it_ends_the_hooks(project, agent):
    project.start(SPEC)
    path, change = install(agent), agent.payload("settings", source="local_settings")
    path.write_text(
        json.dumps({**json.loads(path.read_text()), "permissions": {"allow": ["Read"]}})
    )
    assert agent.send(change).status == 0
    path.write_text("{}")
    assert agent.send(change).status == 2

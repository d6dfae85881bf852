"""How each client is installed, configured and started, and how its model calls its tools."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from support.agents.model import PORT
from support.needs import REPOSITORY, program, require

SCRATCH = REPOSITORY / ".venv" / "agents"
URL = f"http://127.0.0.1:{PORT}"


class Client:
    host = package = version = ""

    @property
    def folder(self):
        return SCRATCH / f"{self.host}-{self.version}"

    def install(self):
        if not (self.folder / "installed").exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            self.fetch()
            (self.folder / "installed").touch()

    def fetch(self):
        options = ["--ignore-scripts", "--no-audit", "--no-fund", "--prefix", self.folder]
        wanted = f"{self.package}@{self.version}"
        subprocess.run([program("npm"), "install", *options, wanted], check=True, timeout=900)


class ClaudeCode(Client):
    host, package, version = "claude-code", "@anthropic-ai/claude-code", "2.1.358"

    def configure(self, home, workspace):
        off = ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY"]
        off += ["DISABLE_AUTOUPDATER", "DISABLE_ERROR_REPORTING"]
        return {"ANTHROPIC_BASE_URL": URL, "ANTHROPIC_API_KEY": "dummy", **dict.fromkeys(off, "1")}

    def command(self, prompt):
        binary = next(self.folder.glob("node_modules/@anthropic-ai/claude-code-linux-*/claude"))
        allowed = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash,Write,Edit,Read"]
        return [binary, "-p", prompt, *allowed]

    def shell(self, line):
        return [["Bash", {"command": line}]]

    def write(self, path, text):
        read = ["Read", {"file_path": str(path)}]
        return [read, ["Write", {"file_path": str(path), "content": text}]]


class Codex(Client):
    host, package, version = "codex", "@openai/codex", "0.177.3"

    def configure(self, home, workspace):
        (home / ".codex").mkdir()
        (home / ".codex/config.toml").write_text(f"""
            model = "gpt-5.5"
            model_provider = "scripted"
            check_for_update_on_startup = false
            web_search = "disabled"
            analytics.enabled = false
            feedback.enabled = false
            features = {{ plugins = false, apps = false }}
            projects."{workspace}".trust_level = "trusted"
            [model_providers.scripted]
            name = "scripted"
            base_url = "{URL}/v1"
            env_key = "SCRIPTED_KEY"
            wire_api = "responses"
            request_max_retries = 0
            stream_max_retries = 0
        """)
        return {"CODEX_HOME": str(home / ".codex"), "SCRIPTED_KEY": "dummy"}

    def command(self, prompt):
        options = ["-s", "workspace-write", "--dangerously-bypass-hook-trust"]
        return [self.folder / "node_modules/.bin/codex", "exec", *options, prompt]

    def shell(self, line):
        return [["exec_command", {"cmd": line}]]

    def write(self, path, text):
        added = "".join(f"+{line}\n" for line in text.splitlines())
        return [["apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch\n"]]


class GeminiCli(Client):
    host, package, version = "gemini-cli", "@google/gemini-cli", "0.72.0"

    def configure(self, home, workspace):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        (home / ".gemini").mkdir()
        (home / ".gemini/settings.json").write_text(json.dumps(settings))
        trusted = {"GEMINI_CLI_TRUST_WORKSPACE": "true"}
        return {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": URL, **trusted}

    def command(self, prompt):
        options = ["-m", "gemini-2.5-pro", "--approval-mode", "yolo"]
        return [self.folder / "node_modules/.bin/gemini", *options, "-p", prompt]

    def shell(self, line):
        return [["run_shell_command", {"command": line}]]

    def write(self, path, text):
        return [["write_file", {"file_path": str(path), "content": text}]]


class OpenHands(Client):
    host, version = "openhands", "1.58.2"

    def fetch(self):
        wanted = [f"openhands-{part}=={self.version}" for part in ("sdk", "tools")]
        subprocess.run([_python_312(), "-m", "venv", self.folder], check=True)
        pip = [self.folder / "bin/python", "-m", "pip", "install", "--quiet"]
        subprocess.run([*pip, *wanted], check=True, timeout=1800)

    def configure(self, home, workspace):
        quiet = {"OPENHANDS_SUPPRESS_BANNER": "1", "DO_NOT_TRACK": "1"}
        return {"LITELLM_LOCAL_MODEL_COST_MAP": "True", **quiet}

    def command(self, prompt):
        agent = Path(__file__).with_name("openhands_program.py")
        return [self.folder / "bin/python", "-P", agent, f"{URL}/v1", prompt]

    def shell(self, line):
        return [["terminal", {"command": line}]]

    def write(self, path, text):
        edit = {"path": str(path), "old_str": path.read_text(), "new_str": text}
        return [["file_editor", {"command": "str_replace", **edit}]]


def _python_312():
    """The SDK needs 3.12 or later. A version manager's stub may be there and not work."""
    managed = sorted(Path(sys.base_prefix).parent.glob("3.1[2-9]*/bin/python3"))
    named = filter(None, map(shutil.which, ["python3.12", "python3.13"]))
    recent = "import sys; sys.exit(sys.version_info < (3, 12))"
    working = (
        python
        for python in [sys.executable, *named, *managed]
        if not subprocess.run([python, "-c", recent], capture_output=True).returncode
    )
    return require(next(working, None), "the OpenHands SDK needs Python 3.12 or later")


CLIENTS = {client.host: client for client in (ClaudeCode(), Codex(), GeminiCli(), OpenHands())}

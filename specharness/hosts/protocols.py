"""How each host names its events, and where it keeps its hooks."""

from typing import Literal, NamedTuple

Moment = Literal["began", "before", "after", "stop", "ended", "settings"]


class Host(NamedTuple):
    """`ticks` is how many of its units of time make a second. `advice` is what the user must do."""

    name: str
    settings: str
    events: dict[str, Moment]
    advice: str
    ticks: int = 1


_SESSION: dict[str, Moment] = {"SessionStart": "began", "SessionEnd": "ended"}
_USUAL: dict[str, Moment] = {**_SESSION, "PreToolUse": "before", "Stop": "stop"}

HOSTS = {
    host.name: host
    for host in (
        Host(
            "claude-code",
            # The hook's command holds this machine's paths, and this file is the one not shared.
            # It is also the one that Claude Code finds from a subfolder of a git root.
            ".claude/settings.local.json",
            {**_USUAL, "ConfigChange": "settings"},
            "Trust the folder when Claude Code asks. `--bare` and `--safe-mode` skip hooks.",
        ),
        Host(
            "codex",
            ".codex/hooks.json",
            _USUAL,
            "Trust the project in Codex, then approve each hook in `/hooks`. "
            "Until then Codex skips them, and says nothing.",
        ),
        Host(
            "gemini-cli",
            ".gemini/settings.json",
            {**_SESSION, "BeforeTool": "before", "AfterAgent": "stop"},
            "Start Gemini CLI in this very folder, and trust it. "
            "From a subfolder, or with `--skip-trust`, it skips the hooks and says nothing.",
            ticks=1000,
        ),
        Host(
            "openhands",
            ".openhands/hooks.json",
            {**_USUAL, "PostToolUse": "after"},
            "Pass `hook_config=HookConfig.load(working_dir=...)` to the Conversation. "
            "Without it the SDK does not read the file.",
        ),
    )
}

PROBE = "SpecHarnessProbe"
"""An event of no host. The hook answers with the run that it found, and records nothing."""

SECONDS: dict[Moment, int] = {"stop": 3600, "ended": 3}
USUAL_SECONDS = 120
"""How long a host waits for the hook. All go ahead after that, so the hook gives up sooner."""

"""Answer one hook payload. Nothing here prints or exits, so a server can call it too.

Each moment imports what it needs: the one before a tool comes with every call that an agent makes.
"""

import json
import os
from collections.abc import Callable
from typing import Any

from specharness.actions.effects import Effects, Place, nameable
from specharness.connection import Connection
from specharness.finding import nearest
from specharness.hosts.answers import Answer, failed, permit, refuse
from specharness.hosts.notes import Note
from specharness.hosts.protocols import HOSTS, PROBE
from specharness.hosts.tools import MalformedError, effects_of
from specharness.ledger.actions import Trust
from specharness.ledger.errors import SpecHarnessError
from specharness.ledger.events import Session

MAX_PAYLOAD_BYTES = 64 << 20


def answer(
    connection: Connection, run: str, host: str, payload: bytes, trust: Trust = "cooperative"
) -> Answer:
    """The exit status and output for a payload about this run. Any failure is an answer too."""
    return _safely(
        connection, host, payload, lambda: _Hook(connection, run, host, payload, trust).answer()
    )


def answer_in(connection: Connection, workspace: str | None, host: str, payload: bytes) -> Answer:
    """The same for the open run of the workspace or the agent's folder. With none, permit."""

    def find_and_answer() -> Answer:
        for folder in _folders(workspace, payload):
            if (found := nearest(connection, folder, "write")) and found.open:
                return _Hook(
                    connection, found.id, host, payload, "cooperative", found.root
                ).answer()
        return permit()

    return _safely(connection, host, payload, find_and_answer)


def _safely(connection: Connection, host: str, payload: bytes, act: Callable[[], Answer]) -> Answer:
    try:
        return act()
    except MalformedError as error:
        problem = f"the hook's payload is broken: {error}"
    except (SpecHarnessError, OSError) as error:
        problem = str(error)
    except Exception as error:
        problem = f"it crashed with {error!r}"
    return failed(host, payload, problem, str(connection.home.path))


def _folders(workspace: str | None, payload: bytes) -> list[str]:
    try:
        own = _folder(_decoded(payload))
    except MalformedError:
        own = None
    project = os.environ.get("OPENHANDS_PROJECT_DIR") or os.environ.get("CLAUDE_PROJECT_DIR")
    named = (workspace, own) if workspace else (project, own, ".")
    return list(dict.fromkeys(filter(None, named)))


def _decoded(payload: bytes) -> dict[str, Any]:
    if len(payload) > MAX_PAYLOAD_BYTES:
        raise MalformedError(f"it is larger than {MAX_PAYLOAD_BYTES >> 20} MiB")
    try:
        fields = json.loads(payload)
    except (ValueError, RecursionError) as error:
        raise MalformedError(f"it is not JSON: {error}") from error
    if not isinstance(fields, dict):
        raise MalformedError("it is no JSON object")
    return fields


def _folder(fields: dict[str, Any]) -> str | None:
    folder = fields.get("cwd") or fields.get("working_dir")
    return nameable(folder) if isinstance(folder, str) and folder.startswith("/") else None


class _Hook:
    def __init__(
        self,
        connection: Connection,
        run: str,
        host: str,
        payload: bytes,
        trust: Trust,
        root: str = "",
    ) -> None:
        self.connection, self.run, self.host, self.trust = connection, run, host, trust
        self.fields = _decoded(payload)
        self._root = root

    def answer(self) -> Answer:
        event = self.fields.get("hook_event_name") or self.fields.get("event_type")
        if not isinstance(event, str):
            raise MalformedError("it names no event")
        if event == PROBE:
            return permit(run=self.run)
        # A hook that was set up under the wrong host's name must not fall open.
        moments = {name: m for host in HOSTS.values() for name, m in host.events.items()}
        match moments.get(event):
            case "before":
                return self._before_tool()
            case "after":
                self._follow_terminal()
            case "stop":
                from specharness.hosts.stop import gate

                terms = (self.host, self.fields, self._note("refusals"), self.trust)
                return gate(self.connection, self.run, *terms)
            case "began":
                return self._begin()
            case "ended":
                self._record(Session("ended", self.host, trust=self.trust))
                for kind in ("refusals", "terminal"):
                    self._note(kind).clear()
            case "settings":
                return self._settings_changed()
        return permit()

    @property
    def root(self) -> str:
        if self._root:
            return self._root
        workspace = self.connection.projected(self.run, lambda j: j.view.summary.workspace)
        return workspace.root if workspace else "/"

    def _before_tool(self) -> Answer:
        from specharness.actions.gate import authorize

        folder = _folder(self.fields) or self.root
        if self.fields.get("tool_name") == "terminal":
            folder = self._note("terminal").read().get("folder", folder)
        decided = authorize(
            self.connection,
            self.run,
            lambda variables: effects_of(self.fields, folder, variables),
            self.trust,
            self.host,
        )
        return refuse(decided.reason) if decided.decision == "block" else permit()

    def _follow_terminal(self) -> None:
        """A `cd` lasts in OpenHands' terminal, and only the result of a command shows it."""
        match self.fields:
            case {"tool_name": "terminal", "tool_response": {"metadata": dict(metadata)}}:
                if folder := _folder(metadata):
                    self._note("terminal").write(folder=folder)

    def _begin(self) -> Answer:
        from specharness.hosts.feedback import briefing

        self._record(Session("began", self.host, trust=self.trust))
        text = briefing(self.connection.projected(self.run, lambda journal: journal.view.plan()))
        if self.host == "openhands":
            return permit(additionalContext=text)
        return permit(
            hookSpecificOutput={"hookEventName": "SessionStart", "additionalContext": text}
        )

    def _settings_changed(self) -> Answer:
        """Claude Code reloads its settings at once. A refusal keeps the old ones in force."""
        from specharness.actions.gate import authorize
        from specharness.hosts.settings import is_active

        if is_active(HOSTS["claude-code"], self.root):
            return permit()
        effects = Effects("ConfigChange", "the hooks were removed or switched off")
        Place(effects, self.root).write(HOSTS["claude-code"].settings)
        decided = authorize(self.connection, self.run, lambda _: effects, self.trust, self.host)
        return refuse(decided.reason)

    def _record(self, session: Session) -> None:
        self.connection.projected(self.run, lambda journal: journal.commit(session))

    def _note(self, kind: str) -> Note:
        session = str(self.fields.get("session_id"))
        return Note(str(self.connection.home.path), kind, self.run, self.host, session)

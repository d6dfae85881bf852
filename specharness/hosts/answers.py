"""The two answers that every host understands, and the answer when the hook itself has failed."""

import json
import re
from typing import NamedTuple

MAX_CHARACTERS = 7500
"""Hosts cut longer text, and one does so at about 10,000 characters."""
MAX_REFUSALS = 5
"""Stops refused in a row without progress. The next goes through, unsigned."""
STOPS = (b"Stop", b"AfterAgent")


class Answer(NamedTuple):
    status: int
    stdout: str = ""
    stderr: str = ""


def permit(**fields: object) -> Answer:
    """Never an explicit `allow`, which would skip the user's own permission check."""
    return Answer(0, json.dumps(fields) + "\n")


def refuse(reason: str) -> Answer:
    return Answer(2, "", bounded(reason) + "\n")


def let_go(host: str, message: str) -> Answer:
    """Permit, and show the message to the user where the host can."""
    shown = permit() if host == "openhands" else permit(systemMessage=bounded(message))
    return shown._replace(stderr=bounded(message) + "\n")


def event_in(payload: bytes) -> bytes:
    """The event's name, if even a broken payload shows it."""
    found = re.search(rb'"(?:hook_event_name|event_type)"\s*:\s*"(\w+)"', payload)
    return found[1] if found else b""


def failed(host: str, payload: bytes, problem: str, state: str = "") -> Answer:
    """Refuse. A tool stays refused; anything that may be a stop goes through in the end."""
    from specharness.hosts.notes import Note

    message = f"SpecHarness could not answer: {problem}"
    event = event_in(payload)
    if event in (b"PreToolUse", b"BeforeTool", b"ConfigChange"):
        return refuse(f"{message}\nSo this call is refused. If that goes on, tell the user.")
    if event and event not in STOPS:
        return Answer(0, permit().stdout, bounded(message) + "\n")
    session = re.search(rb'"session_id"\s*:\s*"[^"]*"', payload)
    note = Note(state or "/nonexistent", "failures", host, repr(session[0] if session else payload))
    count = note.read().get("count")
    count = count + 1 if isinstance(count, int) else 1
    if count <= MAX_REFUSALS and note.write(count=count):
        return refuse(f"{message}\nNothing is signed. Tell the user that the gate is not working.")
    note.clear()
    return let_go(host, f"{message}\nThe agent stops here, and its work is UNSIGNED.")


def bounded(text: str) -> str:
    """Inert in a terminal, and short enough to reach the model whole."""
    active = r"[\x00-\x08\x0b-\x1f\x7f-\x9f]"
    text = text if text.isprintable() else re.sub(active, lambda m: ascii(m[0])[1:-1], text)
    text = text.encode(errors="backslashreplace").decode()
    if len(text) <= MAX_CHARACTERS:
        return text
    return f"{text[: MAX_CHARACTERS - 1000]}\n[...]\n{text[-990:]}"

"""Put the page together. Its policy lets nothing load, and no script run but its own."""

import base64
import hashlib
from html import escape
from importlib.resources import files
from string import Template

import msgspec

from specharness.forensics.history import History
from specharness.ledger.audit import Problem
from specharness.report.trace import trace
from specharness.report.verdict import verdict

_SCRIPTS = ("elements", "run", "timeline", "graph", "spec", "inspector", "main")


class Report(msgspec.Struct, frozen=True):
    html: str
    problems: tuple[Problem, ...]


def report(history: History) -> Report:
    style = _asset("page.css")
    script = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    data = msgspec.json.encode(trace(history.records) if history.records else None).decode()
    html = Template(_asset("page.html")).substitute(
        policy=f"default-src 'none'; style-src {_pinned(style)}; script-src {_pinned(script)}",
        title=escape(ascii(history.run)[1:-1]),
        style=style,
        verdict=verdict(history),
        data=data.replace("<", "\\u003c"),
        script=script,
    )
    return Report(html, history.problems)


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text("utf-8")


def _pinned(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"

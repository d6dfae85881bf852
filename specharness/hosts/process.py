"""`specharness hook HOST` as a process. It reads its own arguments, to load no framework."""

import gc
import os
import signal
import sys
from typing import NoReturn

from specharness.hosts.answers import STOPS, Answer, event_in, failed
from specharness.hosts.protocols import HOSTS, SECONDS, USUAL_SECONDS

_OPTIONS = ("--workspace", "--home", "--ledger", "--as")
_MARGIN_SECONDS = 75
"""A signal is not handled while SQLite waits for a lock, which it does for a minute."""
_AGAIN_SECONDS = 3
"""Cleaning up may wait for the same lock."""


class _Interrupted(BaseException):
    """No `Exception`, which a validator's guard against crashes would swallow."""


def parsed(arguments: list[str]) -> tuple[str, dict[str, str]] | None:
    """None for what the command line proper must explain: `--help`, or a mistake."""
    hosts, options, rest = [], {}, iter(arguments)
    for argument in rest:
        name, equals, value = argument.partition("=")
        if name in _OPTIONS:
            options[name] = value if equals else next(rest, "")
        else:
            hosts.append(argument)
    valid = len(hosts) == 1 and hosts[0] in HOSTS and all(options.values())
    return (hosts[0], options) if valid else None


def serve(host: str, options: dict[str, str]) -> NoReturn:
    """Exits 0 or 2, whatever happens: to a host, any other status is leave to go ahead."""
    payload = b""
    gc.disable()  # Deciding on a tool is over before there is garbage worth looking for.
    for number in (signal.SIGALRM, signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, _interrupt)
    try:
        _allow(USUAL_SECONDS)
        payload = sys.stdin.buffer.read()
        if event_in(payload) in STOPS:
            _allow(SECONDS["stop"])
            gc.enable()
        answer = _answer(host, options, payload)
        signal.setitimer(signal.ITIMER_REAL, 0)
    except BaseException as error:
        signal.setitimer(signal.ITIMER_REAL, 0)
        answer = failed(host, payload, str(error) or repr(error))
    try:
        for stream, text in ((sys.stdout, answer.stdout), (sys.stderr, answer.stderr)):
            stream.buffer.write(text.encode())
            stream.buffer.flush()
    finally:
        os._exit(answer.status)  # All is on disk, and tearing down the modules would take time.


def _allow(seconds: int) -> None:
    signal.setitimer(signal.ITIMER_REAL, seconds - _MARGIN_SECONDS, _AGAIN_SECONDS)


def _interrupt(number: int, _: object) -> NoReturn:
    raise _Interrupted("it ran out of time" if number == signal.SIGALRM else "it was interrupted")


def _answer(host: str, options: dict[str, str], payload: bytes) -> Answer:
    from specharness.connection import Connection
    from specharness.hosts.hook import answer_in

    connection = Connection(options.get("--home"), options.get("--ledger"), options.get("--as", ""))
    home = connection.home
    if connection.unused and ("--ledger" in options or home.exists):
        return failed(host, payload, f"the ledger {connection.ledger} is missing", str(home.path))
    if "--home" in options and not home.exists:
        return failed(host, payload, f"the state folder {home.path} is missing")
    try:
        return answer_in(connection, options.get("--workspace"), host, payload)
    finally:
        connection.close()

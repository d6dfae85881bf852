"""What an agent may ask of its supervisor. Nothing here takes a result, a plan or a path."""

import msgspec

from specharness.connection import Connection
from specharness.hosts import hook
from specharness.hosts.answers import Answer, refuse
from specharness.hosts.process import parsed
from specharness.ledger.actions import Trust
from specharness.ledger.errors import InputError, SpecHarnessError
from specharness.run import Run
from specharness.supervisor.remote import ONLY_PROPOSALS, Question


def answer(connection: Connection, run: str, trust: Trust, request: bytes) -> Answer:
    """Whatever goes wrong is a refusal."""
    head, _, body = request.partition(b"\n")
    verb, *words = head.decode(errors="replace").split("\0")
    try:
        if verb == "hook":
            return _hook(connection, run, trust, words, body)
        return Answer(0, msgspec.json.encode(_asked(Run(connection, run), verb, body)).decode())
    except (SpecHarnessError, OSError, msgspec.DecodeError) as error:
        return refuse(str(error))
    except Exception as error:
        return refuse(f"internal error: {error!r}")


def _asked(run: Run, verb: str, body: bytes) -> object:
    question = msgspec.json.decode(body or b"{}", type=Question)
    if question.run not in (None, run.id):
        raise InputError(f"only run {run.id} can be reached from here")
    match verb, question.ids:
        case "status", ():
            return run.status(question.at)
        case "why", (id,):
            return run.why(id, question.at)
        case "check", ids:
            return run.check(*ids)
        case "finalize", ():
            return run.finalize()
    raise InputError(ONLY_PROPOSALS)


def _hook(connection: Connection, run: str, trust: Trust, words: list[str], body: bytes) -> Answer:
    """The hook's options name a workspace and a ledger. Here they count for nothing."""
    if (named := parsed(words)) is None:
        raise InputError("usage: specharness hook HOST; see `specharness hook --help`")
    return hook.answer(connection, run, named[0], body, trust)

"""Put an agent's actions into a run, with no host."""

from contextlib import closing

from specharness.connection import Connection
from specharness.ledger.actions import Action, Write
from specharness.ledger.commands import Propose


def proposal(tool, *, writes=(), commands=()):
    summary = "; ".join(map(" ".join, commands)) or ", ".join(writes)
    return Propose(Action(tool, summary, tuple(map(Write, writes)), tuple(commands)))


def commit(project, run, *commands, actor="agent"):
    with closing(Connection(project.home, actor=actor)) as connection:
        return connection.replayed(run.id).commit(*commands)


def act(project, run, tool, *, actor="agent", **what):
    """Returns the sequence number of the answer."""
    return commit(project, run, proposal(tool, **what), actor=actor)[-1].seq

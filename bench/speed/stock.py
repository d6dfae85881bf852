"""eventsourcing's `Application` as it comes: no chain, no signatures, no rules."""

from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, event


class Tally(Aggregate):
    def __init__(self):
        self.decisions = 0

    @event("Authorized")
    def authorize(self, action, decision, host, actor):
        self.decisions += 1

    def authorize_many(self, count):
        action = {"tool": "Bash", "summary": "pytest -q", "commands": [["pytest", "-q"]]}
        for _ in range(count):
            self.authorize(action, "allow", "claude-code", "bench")


def application(path):
    return Application(env={"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": path})

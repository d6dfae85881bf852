"""An agent's session on a run, spoken to the hook in this process."""

import json

from specharness.connection import Connection
from specharness.hosts.hook import answer_in
from specharness.hosts.protocols import HOSTS
from specharness.ledger.chain import unseal


class Agent:
    def __init__(self, project, host="claude-code"):
        self.project, self.host = project, host
        self.folder, self.session = project.root, "one"
        self.connection = Connection(project.home, actor="agent")

    def payload(self, moment, **fields):
        event = next(name for name, m in HOSTS[self.host].events.items() if m == moment)
        keys = ("event_type", "working_dir") if self.host == "openhands" else None
        named = dict(
            zip(keys or ("hook_event_name", "cwd"), (event, str(self.folder)), strict=True)
        )
        return json.dumps({"session_id": self.session, **named, **fields})

    def send(self, payload):
        data = payload if isinstance(payload, bytes) else payload.encode()
        return answer_in(self.connection, str(self.project.root), self.host, data)

    def call(self, tool, **arguments):
        return self.send(self.payload("before", tool_name=tool, tool_input=arguments))

    def shell(self, line):
        return self.call("Bash", command=line)

    def stop(self, **fields):
        return self.send(self.payload("stop", **fields))

    def decision(self):
        """The last event of the run, which is the answer to the last call."""
        run = self.project.harness.find(self.project.root).id
        return unseal(self.connection.store("write").last(run)).event

"""A run over the Model Context Protocol. An agent can read and propose; it cannot give evidence."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import msgspec
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from specharness.connection import Connection
from specharness.harness import Harness
from specharness.ledger.errors import SpecHarnessError
from specharness.run import Run
from specharness.supervisor.client import supervisor_address
from specharness.supervisor.remote import RemoteRun

_INSTRUCTIONS = (
    "Your work is done only when `finalize` returns a completion. Call `check` after your edits. "
    "Each unsatisfied obligation has its source in the spec, a reason and a repair."
)
_READS = ToolAnnotations(read_only_hint=True)


def server(connection: Connection, run_id: str | None) -> MCPServer:
    """The run is looked up at each call, so it may be started after the server."""
    mcp = MCPServer("specharness", instructions=_INSTRUCTIONS, version=version("specharness"))

    def asked(question: Callable[[Run | RemoteRun], object]) -> dict[str, Any]:
        try:
            if address := supervisor_address():
                found = question(RemoteRun(address, run_id))
            else:
                with Harness(connection.home.path, connection.ledger, connection.actor) as harness:
                    found = question(harness.find() if run_id is None else harness.run(run_id))
        except (SpecHarnessError, OSError) as error:
            raise ToolError(str(error)) from error
        return msgspec.json.decode(msgspec.json.encode(found), type=dict[str, Any])

    @mcp.tool(annotations=_READS)
    def status() -> dict[str, Any]:
        """Where each obligation stands, and whether finalize would sign. Runs no validator."""
        return asked(lambda run: run.status())

    @mcp.tool(annotations=_READS)
    def why(id: str) -> dict[str, Any]:
        """How one obligation came to be in its state: its evidence, and what made that stale."""
        return asked(lambda run: run.why(id))

    @mcp.tool()
    def check(ids: tuple[str, ...] = ()) -> dict[str, Any]:
        """Run the validators of these obligations, or of all that are not satisfied."""
        return asked(lambda run: run.check(*ids))

    @mcp.tool()
    def finalize() -> dict[str, Any]:
        """Ask for a signed completion. It is null while any hard obligation is not satisfied."""
        return asked(lambda run: run.finalize())

    return mcp

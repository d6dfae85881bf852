"""`mcp`, through the official client."""

import asyncio
import importlib.util
import os
import sys

import pytest

from support.needs import require
from support.project import events
from support.specs import command

SERVER = [sys.executable, "-m", "specharness", "mcp"]


@pytest.fixture(autouse=True)
def sdk():
    require(importlib.util.find_spec("mcp"), "the mcp extra is not installed")


def talk(project, conversation, line=SERVER):
    from mcp import Client, StdioServerParameters

    async def connected():
        server = StdioServerParameters(
            command=line[0], args=line[1:], cwd=project.root, env=dict(os.environ)
        )
        async with Client(server) as client:
            await conversation(client)

    asyncio.run(asyncio.wait_for(connected(), 120))


@pytest.mark.parametrize("line", [SERVER, [*SERVER[:3], "exec", *SERVER]], ids=["open", "exec"])
def test_an_agent_is_refused_told_why_and_signed_after_its_repair(project, line):
    run = project.start(command("answer", "echo noise; grep -qx 42 answer"))

    async def conversation(client):
        async def call(name, **arguments):
            result = await client.call_tool(name, arguments)
            assert not result.is_error, result.content
            return result.structured_content

        tools = (await client.list_tools()).tools
        assert {tool.name: set(tool.input_schema.get("properties", ())) for tool in tools} == {
            "status": set(),
            "why": {"id"},
            "check": {"ids"},
            "finalize": set(),
        }
        assert (await call("check"))["obligations"][0]["state"] == "failed"
        assert (await call("finalize"))["completion"] is None
        project.write("answer", "42\n")
        assert (await call("why", id="answer"))["obligation"]["state"] == "stale"
        await call("check", ids=["answer"])
        assert (await call("status"))["ready"]
        assert (await call("finalize"))["completion"]
        mistake = await client.call_tool("why", {"id": "answr"})
        assert mistake.is_error
        assert "did you mean 'answer'" in mistake.content[0].text

    talk(project, conversation, line)
    assert len(events(run, "completion")) == 1


def test_a_run_may_be_started_after_the_server(project):
    async def conversation(client):
        assert "no run in" in (await client.call_tool("status", {})).content[0].text
        project.start(command("it", "true"))
        assert not (await client.call_tool("status", {})).is_error

    talk(project, conversation)

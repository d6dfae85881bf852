import pytest

from support.hooks import Agent


@pytest.fixture
def agent(project):
    agent = Agent(project)
    yield agent
    agent.connection.close()

"""An agent on the OpenHands SDK that loads the project's hooks. It runs in its own environment."""

import os
import sys

from openhands.sdk import LLM, Agent, Conversation, Tool
from openhands.sdk.hooks import HookConfig
from openhands.tools.file_editor import FileEditorTool
from openhands.tools.terminal import TerminalTool

url, prompt = sys.argv[1:]
terminal = Tool(name=TerminalTool.name, params={"terminal_type": "subprocess"})
agent = Agent(
    llm=LLM(model="openai/scripted", api_key="dummy", base_url=url, num_retries=0),
    tools=[terminal, Tool(name=FileEditorTool.name)],
)
hooks = HookConfig.load(working_dir=os.getcwd())
conversation = Conversation(agent, workspace=os.getcwd(), hook_config=hooks, visualizer=None)
conversation.send_message(prompt)
conversation.run()
conversation.close()

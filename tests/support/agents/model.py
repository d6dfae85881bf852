"""A scripted model: `model.py SCRIPT HEARD COMMAND...` serves while the command runs.

SCRIPT lists the model's turns, each a text or a tool's name and arguments. Every request is added
to HEARD, so that a test can tell what reached the model.
"""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path

PORT = 8080
_ids = count(1)


def anthropic(turn, id):
    if isinstance(turn, str):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": turn}
    else:
        block = {"type": "tool_use", "id": f"toolu_{id}", "name": turn[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(turn[1])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{id}", "type": "message", "role": "assistant", "model": "scripted"}
    reason = "end_turn" if isinstance(turn, str) else "tool_use"
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def responses(turn, id):
    if isinstance(turn, str):
        content = [{"type": "output_text", "text": turn}]
        item = {"type": "message", "role": "assistant", "id": f"m{id}", "content": content}
    elif isinstance(turn[1], str):
        item = {"type": "custom_tool_call", "call_id": f"c{id}", "name": turn[0], "input": turn[1]}
    else:
        call = {"call_id": f"c{id}", "name": turn[0], "arguments": json.dumps(turn[1])}
        item = {"type": "function_call", **call}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    return [
        {"type": "response.created", "response": {"id": f"r{id}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"r{id}", "usage": usage}},
    ]


def gemini(turn, _):
    call = isinstance(turn, list) and {"functionCall": {"name": turn[0], "args": turn[1]}}
    content = {"role": "model", "parts": [call or {"text": turn}]}
    usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
    candidate = {"content": content, "finishReason": "STOP", "index": 0}
    return [{"candidates": [candidate], "usageMetadata": usage}]


def chat(turn, id):
    message = {"role": "assistant", "content": turn}
    if isinstance(turn, list):
        function = {"name": turn[0], "arguments": json.dumps(turn[1])}
        calls = [{"id": f"call_{id}", "type": "function", "function": function}]
        message = {"role": "assistant", "content": None, "tool_calls": calls}
    reason = "stop" if isinstance(turn, str) else "tool_calls"
    return {
        "id": f"c{id}",
        "object": "chat.completion",
        "created": 1,
        "model": "scripted",
        "choices": [{"index": 0, "finish_reason": reason, "message": message}],
        "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
    }


DIALECTS = {
    "/v1/messages": anthropic,
    "/v1/responses": responses,
    ":streamGenerateContent": gemini,
    "/v1/chat/completions": chat,
}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = self.rfile.read(int(self.headers["Content-Length"]))
        path = self.path.partition("?")[0]
        dialect = next((d for end, d in DIALECTS.items() if path.endswith(end)), None)
        if dialect is None:
            return self.send_error(404)
        with self.server.heard.open("ab") as heard:
            heard.write(json.dumps(json.loads(request)).encode() + b"\n")
        id = next(_ids)
        answer = dialect(next(self.server.turns, f"Done, I say ({id})."), id)
        streamed = isinstance(answer, list)
        body = ("".join(map(_event, answer)) if streamed else json.dumps(answer)).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return self.wfile.write(body)

    def log_message(self, *_):
        pass


def _event(data):
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data)}\n\n"


if __name__ == "__main__":
    script, heard, *command = sys.argv[1:]
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Model)
    server.turns, server.heard = iter(json.loads(Path(script).read_text())), Path(heard)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    sys.exit(subprocess.run(command).returncode)

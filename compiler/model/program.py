"""Any program that reads a prompt on its standard input and prints the reply."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from specharness.compiler.model.speaker import MAX_REPLY, Reply
from specharness.compiler.process import execute, shell
from specharness.ledger.errors import InputError


class Program:
    """`line` is the operator's own, so it runs in their folder with their environment."""

    def __init__(self, line: str, timeout: float) -> None:
        self._line, self._timeout = line, timeout

    def settings(self) -> dict[str, Any]:
        return {"command": self._line}

    def ask(self, prompt: str, schema: Mapping[str, Any]) -> Reply:
        with TemporaryDirectory(prefix="specharness-") as name:
            folder, at = Path(name), shlex.quote(name)
            (folder / "prompt").write_text(prompt, encoding="utf-8")
            line = (
                f"{{ {shlex.join(shell(self._line))} <{at}/prompt; echo $? >{at}/status; }}"
                f" | head -c {MAX_REPLY + 1} >{at}/reply"
            )
            execution = execute(shell(line), Path.cwd(), os.environ, self._timeout)
            if execution.status is None:
                problem = f"gave no answer in {self._timeout:g} s; raise --model-timeout"
                raise InputError(f"`{self._line}` {problem}")
            reply = (folder / "reply").read_bytes()
            status = (folder / "status").read_text().strip()
        if status != "0" and len(reply) <= MAX_REPLY:
            said = (execution.output or reply.decode(errors="replace")).strip()[-300:]
            raise InputError(f"`{self._line}` exited {status}" + (f": {said}" if said else ""))
        return Reply(reply.decode(errors="replace"), len(reply) > MAX_REPLY)

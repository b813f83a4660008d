"""The user's side of a run: one thread of `codex app-server`, which is sent the task's messages in turn.

`codex exec resume` would start the MCP servers anew for each message, which a conversation in Codex does not.
The product's own client is not imported: a change to the product must not change how it is measured.
"""

import json
import subprocess
from typing import Any

from benchmarks.live.folder import RelayError, Run, Task


def converse(run: Run, task: Task, settings: list[str]) -> None:
    command = [str(run.folder.path / "bin" / "codex"), "app-server"]
    for setting in settings:
        command += ["-c", setting]
    environment = {**run.folder.environment(), "CODEX_HOME": str(run.codex_home)}
    with subprocess.Popen(
        command, cwd=run.project, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
    ) as codex:
        _request(codex, "initialize", {"clientInfo": {"name": "relay", "version": "1"}})
        _send(codex, {"method": "initialized"})
        options = {"cwd": str(run.project), "sandbox": "workspace-write", "approvalPolicy": "never"}
        thread = _request(codex, "thread/start", options)["thread"]["id"]
        for message in task.messages:
            _request(codex, "turn/start", {"threadId": thread, "input": [{"type": "text", "text": message.text}]})
            turn = _next_with(codex, "method", "turn/completed")["params"]["turn"]
            if turn["status"] != "completed":
                raise RelayError(f"Codex gave up: {turn}")


def _request(codex: subprocess.Popen[str], method: str, params: dict[str, Any]) -> Any:
    _send(codex, {"id": method, "method": method, "params": params})
    response = _next_with(codex, "id", method)
    if "error" in response:
        raise RelayError(f"Codex refused {method}: {response['error']}")
    return response["result"]


def _send(codex: subprocess.Popen[str], message: dict[str, Any]) -> None:
    print(json.dumps(message), file=codex.stdin, flush=True)


def _next_with(codex: subprocess.Popen[str], key: str, value: str) -> Any:
    assert codex.stdout
    for line in codex.stdout:
        message = json.loads(line)
        if message.get(key) == value:
            return message
        if "id" in message and "method" in message:
            raise RelayError(f"Codex has a question, and nobody is there to answer it: {message}")
    raise RelayError("Codex has quit.")

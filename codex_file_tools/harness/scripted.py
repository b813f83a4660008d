"""A scripted model on loopback. It shows plumbing and mechanism, never what a real model would choose."""

import contextlib
import json
import re
import threading
from collections.abc import Iterator, Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple

from codex_file_tools import SERVER_NAME
from codex_file_tools.codex.transcript import BYTES_PER_TOKEN

Item = dict[str, Any]
_SHUTDOWN_POLL_SECONDS = 0.02
NAMESPACE = f"mcp__{SERVER_NAME}"
# With these, Codex has no reason to reach anything but the scripted model.
OFFLINE: dict[str, Any] = {
    "analytics": {"enabled": False},
    "check_for_update_on_startup": False,
    "features": {"plugins": False, "apps": False},
}


class Call(NamedTuple):
    """A server's tool and arguments, `shell` with a command, `apply_patch` with a patch or `script` with code."""

    tool: str
    input: Any
    server: str = SERVER_NAME

    def javascript(self) -> str:
        """The call in code mode, printing no more than the model needs."""
        typed = json.dumps(self.input, default=str)
        if self.tool == "script":
            return str(self.input)
        if self.tool == "shell":
            return f"text((await tools.exec_command({{cmd:{typed}}})).output);"
        if self.tool == "apply_patch":
            return f"text(await tools.apply_patch({typed}));"
        return f"text((await tools.mcp__{self.server}__{identifier(self.tool)}({typed})).content[0].text);"

    def direct(self) -> Item:
        if self.tool == "shell":
            return {"type": "function_call", "name": "exec_command", "arguments": json.dumps({"cmd": self.input})}
        if self.tool == "apply_patch":
            return {"type": "custom_tool_call", "name": "apply_patch", "input": self.input}
        name, arguments = identifier(self.tool), json.dumps(self.input, default=str)
        return {"type": "function_call", "namespace": f"mcp__{self.server}", "name": name, "arguments": arguments}


Turn = Sequence[Call] | str


def identifier(name: str) -> str:
    """What Codex makes of the name of a server or a tool."""
    return re.sub(r"\W", "_", name, flags=re.ASCII)


def offered_tools(request: Item) -> list[Item]:
    """Each tool and each namespace of tools, whether in the request's list or in an item of its input."""
    declared = list(request.get("tools") or [])
    for item in request["input"]:
        declared += item.get("tools", [])
    offered = []
    for tool in declared:
        offered += [tool, *tool.get("tools", ())]
    return offered


def outputs(request: Item) -> list[str]:
    """What the model has been told by its tools so far."""
    results = [item["output"] for item in request["input"] if item.get("type", "").endswith("_call_output")]
    return [_as_text(result) for result in results]


def _as_text(output: str | list[Item]) -> str:
    if isinstance(output, str):
        return output
    return "\n".join(part.get("text", "") for part in output)


def _items(turn: Turn, request: Item) -> list[Item]:
    """A turn in the form that this request's model would have to use."""
    if isinstance(turn, str):
        return [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": turn}]}]
    names = {tool.get("name") for tool in offered_tools(request)}
    is_direct = NAMESPACE in names and all(call.tool.endswith("_file") for call in turn)
    if is_direct or "exec" not in names:
        return [call.direct() for call in turn]
    return [{"type": "custom_tool_call", "name": "exec", "input": "\n".join(call.javascript() for call in turn)}]


class ScriptedModel(NamedTuple):
    settings: dict[str, Any]
    requests: list[Item]


@contextlib.contextmanager
def scripted_model(turns: Sequence[Turn], status: int = 200) -> Iterator[ScriptedModel]:
    """Play `turns`, one a request; or fail each request with `status`. Usage is reckoned at four bytes a token."""
    requests: list[Item] = []
    sizes = [0]

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["content-length"]))
            number, request = len(requests), json.loads(body)
            requests.append(request)
            if status != 200:
                self.send_error(status)
                return
            items = _items(turns[number] if number < len(turns) else "done", request)
            sizes.append(len(body) // BYTES_PER_TOKEN)
            typed = len(json.dumps(items)) // BYTES_PER_TOKEN
            usage = {
                "input_tokens": sizes[-1],
                "input_tokens_details": {"cached_tokens": min(sizes[-2:])},
                "output_tokens": typed,
                "total_tokens": sizes[-1] + typed,
            }
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            self._event("response.created", response={"id": f"r{number}"})
            for index, item in enumerate(items):
                self._event("response.output_item.done", item={**item, "call_id": f"call{number}_{index}"})
            self._event("response.completed", response={"id": f"r{number}", "usage": usage})

        def _event(self, kind: str, **fields: Any) -> None:
            self.wfile.write(f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode())

        def log_message(self, *_: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(_SHUTDOWN_POLL_SECONDS,), daemon=True).start()
        provider = {
            "name": "scripted",
            "base_url": f"http://127.0.0.1:{server.server_port}/v1",
            "request_max_retries": 0,
            "stream_max_retries": 0,
        }
        try:
            yield ScriptedModel(
                {**OFFLINE, "model_provider": "scripted", "model_providers": {"scripted": provider}}, requests
            )
        finally:
            server.shutdown()

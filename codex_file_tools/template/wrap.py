"""`descriptions wrap`: run any stdio server with a description set laid over what it lists.

FastMCP's proxy (`create_proxy`, 4.2.10) was tried for this and does not serve, because it is a second server and
not a relay. It answers with its own name and capabilities, so `codex/sandbox-state-meta` is lost and Codex no longer
tells the real server about the sandbox. It also adds `title` and `_meta` to tools, and its own start-up time to
the server's. Here the server reads the client's stream itself, and only two kinds of answer are touched.
"""

import contextlib
import json
import signal
import subprocess
import sys
from collections.abc import Sequence
from typing import Any

from codex_file_tools import COMMAND
from codex_file_tools.server.descriptions import DescriptionSet, ToolText
from codex_file_tools.template.program import resolved

# A shell reports death by signal N as this plus N.
_SIGNALLED = 128


def wrap(texts: DescriptionSet, command: Sequence[str]) -> int:
    """Relay until the server's output ends, and return its exit status."""
    overlay = _Overlay(texts)
    server = subprocess.Popen(resolved(command), stdout=subprocess.PIPE)
    assert server.stdout
    _forward_signals(server)
    # If the client goes, closing the server's output gives it the broken pipe that it would have had without us.
    with contextlib.suppress(BrokenPipeError), server.stdout, open(sys.stdout.fileno(), "wb") as client:
        for line in server.stdout:
            client.write(overlay.applied_to(line))
            client.flush()
    status = server.wait()
    return status if status >= 0 else _SIGNALLED - status


def _forward_signals(server: "subprocess.Popen[bytes]") -> None:
    def forward(number: int, _frame: object) -> None:
        if server.poll() is not None:
            # The server has gone, and something that it started is keeping its output open.
            sys.exit(_SIGNALLED + number)
        server.send_signal(number)

    # Windows sends Ctrl-C to the server itself, and has no other signal to catch.
    if sys.platform != "win32":
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, forward)


def describe(tool: dict[str, Any], text: ToolText) -> None:
    """Put `text` into one entry of `tools/list`. An empty text for an argument removes the server's own."""
    tool["description"] = text.description
    for name, schema in _arguments(tool).items():
        if name not in text.arguments or not isinstance(schema, dict):
            continue
        if text.arguments[name]:
            schema["description"] = text.arguments[name]
        else:
            schema.pop("description", None)


def _arguments(tool: dict[str, Any]) -> dict[str, Any]:
    match tool:
        case {"inputSchema": {"properties": dict(arguments)}}:
            return arguments
    return {}


class _Overlay:
    def __init__(self, texts: DescriptionSet) -> None:
        self._texts = texts
        # The tools of all pages so far, with their arguments.
        self._listed: dict[str, list[str]] = {}

    def applied_to(self, line: bytes) -> bytes:
        """Any line that is not a greeting or a list of tools comes back byte for byte."""
        if b'"tools"' not in line and b'"capabilities"' not in line:
            return line
        try:
            parsed = json.loads(line)
        except (ValueError, RecursionError):
            return line
        if not self._change(parsed):
            return line
        return json.dumps(parsed, separators=(",", ":")).encode() + b"\n"

    def _change(self, message: object) -> bool:
        """Answers are known by their shape, which the protocol fixes, since the requests do not pass through here."""
        if not isinstance(message, dict) or not isinstance(result := message.get("result"), dict):
            return False
        match result:
            case {"content": _}:
                # A tool's result, whatever other keys the server gave it.
                return False
            case {"capabilities": _, "protocolVersion": _} | {"capabilities": _, "supportedVersions": _}:
                # The answer to `initialize`, or from protocol 2026-07-28 on to `server/discover`.
                if self._texts.instructions:
                    result["instructions"] = self._texts.instructions
                    return True
            case {"tools": list(tools)}:
                self._change_page(tools, is_last=not result.get("nextCursor"))
                return True
        return False

    def _change_page(self, tools: list[Any], is_last: bool) -> None:
        for tool in tools:
            if isinstance(tool, dict) and isinstance(name := tool.get("name"), str):
                self._listed[name] = list(_arguments(tool))
                if name in self._texts.tools:
                    describe(tool, self._texts.tools[name])
        if is_last:
            # Only a warning: a server that drops a tool in an upgrade must not stop Codex from starting.
            for misfit in self._texts.misfits(self._listed):
                print(f"{COMMAND}: {self._texts.path}: {misfit}.", file=sys.stderr)

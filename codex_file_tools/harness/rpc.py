"""A bare JSON-RPC client over stdio, for `codex app-server` and for MCP servers."""

from __future__ import annotations

import contextlib
import itertools
import json
import subprocess
import tempfile
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Self

from codex_file_tools import COMMAND, __version__
from codex_file_tools.codex.profile import CAPABILITY
from codex_file_tools.errors import Refusal
from codex_file_tools.server.call import Reply

CLIENT_INFO = {"name": COMMAND, "version": __version__}
HANDSHAKE = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": CLIENT_INFO}
_QUOTED_ERROR_BYTES = 600
_SECONDS_TO_END = 10


def workspace_state(folder: Path, writable_tmp: bool = False) -> dict[str, Any]:
    """The sandbox state in which all may be read, and `folder` written."""
    entries = [
        {"path": {"type": "special", "value": {"kind": "root"}}, "access": "read"},
        {"path": {"type": "path", "path": str(folder)}, "access": "write"},
    ]
    if writable_tmp:
        for kind in ("slash_tmp", "tmpdir"):
            entries.append({"path": {"type": "special", "value": {"kind": kind}}, "access": "write"})
    profile = {"type": "managed", "file_system": {"type": "restricted", "entries": entries}, "network": "restricted"}
    return {"permissionProfile": profile, "sandboxCwd": folder.as_uri()}


def workspace_meta(folder: Path) -> dict[str, Any]:
    return {CAPABILITY: workspace_state(folder)}


class Peer:
    def __init__(self, command: Sequence[str], cwd: Path, env: Mapping[str, str] | None = None) -> None:
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (closed with the process)
        self.process = subprocess.Popen(
            command, cwd=cwd, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._errors
        )
        self._sending = threading.Lock()
        self._ids = itertools.count()
        self._waiting: dict[int, Future[dict[str, Any]]] = {}
        self._reader = threading.Thread(target=self._receive, daemon=True)
        self._reader.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        assert self.process.stdin
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            self.process.stdin.close()
            self.process.wait(_SECONDS_TO_END)
        self.process.kill()
        self.process.wait()
        self._errors.close()

    def start(self, method: str, params: Mapping[str, Any]) -> Future[dict[str, Any]]:
        number = next(self._ids)
        future = self._waiting[number] = Future()
        self.send({"id": number, "method": method, "params": params})
        if not self._reader.is_alive() and not future.done():
            future.set_result({})
        return future

    def result(self, future: Future[dict[str, Any]], seconds: float = 60) -> Any:
        try:
            message = future.result(seconds)
        except TimeoutError:
            raise Refusal(f"no answer within {seconds} seconds") from None
        if "result" not in message:
            self._errors.seek(0)
            said = self._errors.read()[-_QUOTED_ERROR_BYTES:].decode(errors="replace").strip()
            raise Refusal(message["error"]["message"] if message else f"it stopped: {said}")
        return message["result"]

    def request(self, method: str, params: Mapping[str, Any]) -> Any:
        return self.result(self.start(method, params))

    def send(self, message: Mapping[str, Any]) -> None:
        assert self.process.stdin
        with self._sending, contextlib.suppress(OSError, ValueError):
            self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            self.process.stdin.flush()

    def received(self, message: dict[str, Any]) -> None:
        """Called on the reading thread with each request or notification from the other side."""

    def _receive(self) -> None:
        assert self.process.stdout
        with self.process.stdout as lines:
            for line in lines:
                with contextlib.suppress(ValueError, KeyError, TypeError):
                    message = json.loads(line)
                    if "method" in message:
                        self.received(message)
                    else:
                        self._waiting.pop(message["id"]).set_result(message)
        # An empty message tells those who still wait that the process has ended.
        while self._waiting:
            self._waiting.popitem()[1].set_result({})


class McpClient(Peer):
    def initialize(self) -> Any:
        result = self.request("initialize", HANDSHAKE)
        self.send({"method": "notifications/initialized"})
        return result

    def call(self, tool: str, arguments: Mapping[str, Any], meta: Mapping[str, Any]) -> Reply:
        result = self.request("tools/call", {"name": tool, "arguments": arguments, "_meta": meta})
        return Reply("".join(part.get("text", "") for part in result["content"]), result.get("isError", False))

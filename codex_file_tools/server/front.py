"""Answers the handshake and listings while FastMCP loads, and then hands it the connection.

Codex holds a thread's first request for these answers, and gives up after a second. FastMCP takes longer to load.
The first message that is not plainly one of those requests ends the front's work, so every error is FastMCP's.
"""

import contextlib
import io
import json
import os
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO, Literal

from codex_file_tools import SERVER_NAME, __version__
from codex_file_tools.codex import CAPABILITY

# A test holds these to the SDK's.
HANDSHAKE_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
MODERN_VERSION = "2026-07-28"

# Loading at once would compete with Codex as it builds its first request. A call ends the pause.
_SECONDS_LEFT_TO_CODEX = 0.3
_PREFIX = "io.modelcontextprotocol/"
_IDENTITY = {"name": SERVER_NAME, "version": __version__}
_MODERN_RESULT = {
    "_meta": {f"{_PREFIX}serverInfo": _IDENTITY},
    "resultType": "complete",
    "ttlMs": 0,
    "cacheScope": "private",
}


class Front:
    def __init__(self, instructions: str, listing: Callable[[], list[dict[str, Any]]]) -> None:
        self._incoming, self._outgoing = _take_the_wire()
        self._listing = listing
        self._about: dict[str, Any] = {"capabilities": {"experimental": {CAPABILITY: {}}, "tools": {}}}
        if instructions:
            self._about["instructions"] = instructions
        self._protocol: Literal["handshake", "modern"] | None = None
        # FastMCP learns from the handshake what the client can do, so it gets those lines again.
        self._replayed = b""
        self._has_listed = threading.Event()

    @contextlib.contextmanager
    def answering(self) -> Iterator[None]:
        """The block runs after the first listing, so as not to slow it. Then sys.stdin and sys.stdout are FastMCP's."""
        # A sub-agent or a second thread may ask for the list again while the block runs.
        thread = threading.Thread(target=self._answer_lines, daemon=True)
        thread.start()
        self._has_listed.wait()
        thread.join(_SECONDS_LEFT_TO_CODEX)
        yield
        thread.join()
        sys.stdin = io.TextIOWrapper(io.BufferedReader(_Replay(self._replayed, self._incoming)))
        sys.stdout = io.TextIOWrapper(io.BufferedWriter(_Replies(self._outgoing, self._protocol == "handshake")))

    def _answer_lines(self) -> None:
        try:
            for line in self._incoming:
                if not self._answers(line):
                    self._replayed += line
                    break
        finally:
            self._has_listed.set()

    def _answers(self, line: bytes) -> bool:
        match self._protocol, _request(line):
            case None, ("initialize", int() | str() as number, params) if _is_known_handshake(params):
                self._protocol = "handshake"
                self._replayed += line
                self._send(number, protocolVersion=params["protocolVersion"], serverInfo=_IDENTITY, **self._about)
            case "handshake", ("notifications/initialized", None, _):
                self._replayed += line
            case None, ("server/discover", int() | str() as number, params) if _is_modern(params):
                self._protocol = "modern"
                self._send(number, supportedVersions=[MODERN_VERSION], **self._about)
            case "handshake" | "modern", ("tools/list", int() | str() as number, _):
                self._send(number, tools=self._listing())
                self._has_listed.set()
            case _:
                return False
        return True

    def _send(self, number: int | str, **result: Any) -> None:
        if self._protocol == "modern":
            result |= _MODERN_RESULT
        self._outgoing.write(json.dumps({"jsonrpc": "2.0", "id": number, "result": result}).encode() + b"\n")
        self._outgoing.flush()


def _take_the_wire() -> tuple[io.BufferedReader, BinaryIO]:
    """As the SDK would: a child process must not read from it, nor a stray print write to it."""
    incoming, outgoing = open(os.dup(0), "rb", closefd=False), open(os.dup(1), "wb", closefd=False)  # noqa: SIM115
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return incoming, outgoing


def _request(line: bytes) -> tuple[Any, Any, dict[str, Any]] | None:
    """The method, the id and the parameters."""
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        return None
    match message:
        case {"jsonrpc": "2.0", "method": method} if isinstance(params := message.get("params", {}), dict):
            return method, message.get("id"), params
    return None


def _is_known_handshake(params: dict[str, Any]) -> bool:
    match params:
        case {"protocolVersion": version, "capabilities": {}, "clientInfo": {"name": str(), "version": str()}}:
            return version in HANDSHAKE_VERSIONS
    return False


def _is_modern(params: dict[str, Any]) -> bool:
    meta = params.get("_meta")
    return isinstance(meta, dict) and meta.get(f"{_PREFIX}protocolVersion") == MODERN_VERSION


class _Replay(io.RawIOBase):
    """Some bytes, and then the rest of a stream."""

    def __init__(self, first: bytes, rest: io.BufferedReader) -> None:
        self._first = io.BytesIO(first)
        self._rest = rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        # `readinto1` can block although it already holds some bytes.
        data = self._first.read(len(buffer)) or self._rest.read1(len(buffer))
        buffer[: len(data)] = data
        return len(data)


class _Replies(io.RawIOBase):
    """FastMCP's output. Its first line answers the replayed handshake, if there was one, and is left out."""

    def __init__(self, wire: BinaryIO, skips_one: bool) -> None:
        self._wire = wire
        self._is_skipping = skips_one

    def writable(self) -> bool:
        return True

    def write(self, buffer: Any) -> int:
        data = bytes(buffer)
        if self._is_skipping:
            _, newline, data = data.partition(b"\n")
            self._is_skipping = not newline
        self._wire.write(data)
        self._wire.flush()
        return len(buffer)

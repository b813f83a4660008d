"""Answers the handshake and the first listing before FastMCP is imported, and then hands it the connection.

Codex holds its first request for these answers, and gives up after a second. FastMCP takes longer than that to load.
Whatever is not plainly one of those requests is left to FastMCP, and so is every error.
"""

import io
import json
import os
import sys
from collections.abc import Mapping, Sequence
from typing import Any, BinaryIO

from codex_file_tools import SERVER_NAME, __version__
from codex_file_tools.codex import CAPABILITY

# A test holds these to the SDK's.
HANDSHAKE_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
MODERN_VERSION = "2026-07-28"

_PREFIX = "io.modelcontextprotocol/"
_IDENTITY = {"name": SERVER_NAME, "version": __version__}
_MODERN_RESULT = {
    "_meta": {f"{_PREFIX}serverInfo": _IDENTITY},
    "resultType": "complete",
    "ttlMs": 0,
    "cacheScope": "private",
}


def answer_the_opening(instructions: str, tools: Sequence[Mapping[str, Any]]) -> None:
    """Afterwards sys.stdin and sys.stdout carry the rest of the connection, for FastMCP."""
    incoming, outgoing = _take_the_wire()
    about: dict[str, Any] = {"capabilities": {"experimental": {CAPABILITY: {}}, "tools": {}}}
    if instructions:
        about["instructions"] = instructions

    def answer(number: int | str, result: dict[str, Any]) -> None:
        outgoing.write(json.dumps({"jsonrpc": "2.0", "id": number, "result": result}).encode() + b"\n")
        outgoing.flush()

    # FastMCP learns from the handshake what the client can do, so it gets those lines again.
    replayed: list[bytes] = []
    opening = None
    for line in incoming:
        match opening, _request(line):
            case None, ("initialize", int() | str() as number, params) if _is_known_handshake(params):
                answer(number, {"protocolVersion": params["protocolVersion"], "serverInfo": _IDENTITY, **about})
                opening = "initialize"
                replayed.append(line)
            case "initialize", ("notifications/initialized", None, _):
                replayed.append(line)
            case "initialize", ("tools/list", int() | str() as number, params) if not _is_modern(params):
                answer(number, {"tools": tools})
                break
            case None, ("server/discover", int() | str() as number, params) if _is_modern(params):
                answer(number, {"supportedVersions": [MODERN_VERSION], **about, **_MODERN_RESULT})
                opening = "server/discover"
            case None | "server/discover", ("tools/list", int() | str() as number, params) if _is_modern(params):
                answer(number, {"tools": tools, **_MODERN_RESULT})
                break
            case _:
                replayed.append(line)
                break

    sys.stdin = io.TextIOWrapper(io.BufferedReader(_Replay(b"".join(replayed), incoming)))
    sys.stdout = io.TextIOWrapper(io.BufferedWriter(_Replies(outgoing, skips_one=opening == "initialize")))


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

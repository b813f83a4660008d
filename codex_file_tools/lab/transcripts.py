"""Codex's rollout files, as a list of tool calls and token counts. Records that are not understood are skipped."""

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from codex_file_tools.gate.hook import NOTICED, REJECTED
from codex_file_tools.lab.cost import Tokens

_BLOCKED = "Command blocked by PreToolUse hook"
_PATCH_FAILED = re.compile(r"(?m)^apply_patch verification failed")
_STRING = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`)"""
_COMMAND_IN_SCRIPT = re.compile(rf"""\bcmd["']?\s*:\s*({_STRING})""")


@dataclass
class ToolCall:
    """`kind` is shell, patch or mcp. `input` is the command, the changes by file, or the arguments."""

    kind: str
    input: Any
    output: str | None = None
    failed: bool = False
    cwd: str = ""
    server: str = ""
    tool: str = ""
    # Taken from what the model asked for, as opposed to Codex's record of what ran.
    asked: bool = False


@dataclass
class Transcript:
    thread: str = ""
    cwd: str = ""
    model: str = ""
    provider: str = ""
    calls: list[ToolCall] = field(default_factory=list)
    requests: list[Tokens] = field(default_factory=list)
    gate_rejections: int = 0
    gate_notices: int = 0
    unreadable_records: int = 0


def rollouts(home: Path) -> list[Path]:
    return sorted(path for name in ("sessions", "archived_sessions") for path in (home / name).rglob("rollout-*.jsonl"))


def rollouts_of_session(home: Path, thread: str, since: float) -> list[Path]:
    """A thread's own rollout, and those of its sub-agents, whose tokens are paid for too."""

    def belongs(path: Path) -> bool:
        with path.open("rb") as file:
            return thread in path.name or f'"session_id":"{thread}"'.encode() in file.readline()

    return [path for path in rollouts(home) if path.stat().st_mtime >= since - 2 and belongs(path)]


def read_transcript(path: Path) -> Transcript:
    reader = _Reader()
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for line in filter(str.strip, lines):
            try:
                record = json.loads(line)
                reader.take(record["type"], record["payload"])
            except (ValueError, KeyError, TypeError, AttributeError, IndexError, RecursionError):
                reader.transcript.unreadable_records += 1
    return reader.finished()


class _Reader:
    def __init__(self) -> None:
        self.transcript = Transcript()
        self._awaiting: dict[str, list[ToolCall]] = {}
        self._counted: list[Tokens] = []
        self._running_total: Any = None

    def finished(self) -> Transcript:
        """Codex's own records also cover calls inside code mode, but older versions keep none for the shell."""
        transcript = self.transcript
        recorded = {call.kind for call in transcript.calls if not call.asked and call.input}
        transcript.calls = [call for call in transcript.calls if not (call.asked and call.kind in recorded)]
        transcript.requests = transcript.requests or self._counted
        return transcript

    def take(self, kind: str, payload: dict[str, Any]) -> None:
        transcript, inner = self.transcript, payload.get("type")
        if kind == "session_meta" and not transcript.thread:
            transcript.thread, transcript.cwd = str(payload["id"]), str(payload["cwd"])
            transcript.provider = str(payload.get("model_provider", ""))
        elif kind == "turn_context":
            transcript.model = str(payload.get("model", ""))
        elif kind == "token_usage_record" and payload.get("thread_id", transcript.thread) == transcript.thread:
            transcript.requests.append(_tokens(payload["usage"]))
        elif inner == "token_count" and (info := payload.get("info")):
            # The same count is sent again whenever the rate limits change.
            if info["total_token_usage"] != self._running_total:
                self._running_total = info["total_token_usage"]
                self._counted.append(_tokens(info["last_token_usage"]))
        elif kind == "event_msg":
            transcript.calls += _recorded(payload["item"] if inner == "item_completed" else payload)
        elif inner in ("function_call", "custom_tool_call", "local_shell_call"):
            transcript.calls += self._awaiting.setdefault(payload["call_id"], list(_asked(payload)))
        elif inner in ("function_call_output", "custom_tool_call_output"):
            self._answer(self._awaiting.pop(payload["call_id"], []), _text(payload["output"]))
        elif inner == "message" and payload.get("role") == "developer":
            transcript.gate_notices += _text(payload["content"]).startswith(NOTICED)

    def _answer(self, calls: list[ToolCall], output: str) -> None:
        transcript = self.transcript
        transcript.gate_rejections += output.count(f"{_BLOCKED}: {REJECTED}")
        # A patch that does not apply leaves no record but the error.
        patch_failures = len(_PATCH_FAILED.findall(output))
        if _BLOCKED in output or patch_failures:
            transcript.calls = [call for call in transcript.calls if all(call is not other for other in calls)]
        transcript.calls += [ToolCall("patch", {}, failed=True) for _ in range(patch_failures)]
        if len(calls) == 1:
            calls[0].output = output.partition("Output:\n")[2].removeprefix("\n") or output
            calls[0].failed = bool(re.search(r"(?m)^(?:Process exited with code|Exit code:) [1-9]", output))


def _tokens(usage: dict[str, Any]) -> Tokens:
    cached = int(usage.get("cached_input_tokens", 0))
    return Tokens(int(usage["input_tokens"]) - cached, cached, int(usage["output_tokens"]))


def _text(content: Any) -> str:
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


def _command(command: Any) -> str:
    if isinstance(command, str):
        return command
    return str(command[-1]) if len(command) == 3 and command[1] in ("-lc", "-c") else " ".join(command)


def _recorded(item: dict[str, Any]) -> Iterator[ToolCall]:
    kind, failed = item.get("type"), item.get("status") in ("failed", "declined") or item.get("success") is False
    if kind in ("CommandExecution", "exec_command_end"):
        cwd = str(item.get("cwd", ""))
        cwd = url2pathname(urlsplit(cwd).path) if cwd.startswith("file:") else cwd
        yield ToolCall("shell", _command(item["command"]), str(item.get("aggregated_output") or ""), failed, cwd)
    elif kind in ("FileChange", "patch_apply_end"):
        changes = {
            path: {"hunks": len(re.findall(r"(?m)^@@", change.get("unified_diff", ""))), **change}
            for path, change in item["changes"].items()
        }
        yield ToolCall("patch", changes, failed=failed)
    elif kind in ("McpToolCall", "mcp_tool_call_end"):
        call, result = item.get("invocation", item), item.get("result") or {}
        failed, result = failed or "Err" in result, result.get("Ok", result)
        output, arguments = _text(result.get("content", ())), dict(call.get("arguments") or {})
        yield ToolCall(
            "mcp", arguments, output, failed or bool(result.get("isError")), "", str(call["server"]), str(call["tool"])
        )


def _asked(item: dict[str, Any]) -> Iterator[ToolCall]:
    name = item.get("name", "local_shell")
    if name in ("exec_command", "shell", "shell_command", "local_shell"):
        arguments = item.get("action") or json.loads(item["arguments"])
        command = _command(arguments.get("cmd") or arguments["command"])
        yield ToolCall("shell", command, cwd=str(arguments.get("workdir") or ""), asked=True)
    elif name == "apply_patch":
        sections = re.findall(r"(?ms)^\*\*\* (\w+) File: (.*?)$(.*?)(?=^\*\*\* \w+ (?:File|Patch))", item["input"])
        changes = {
            path: {"hunks": max(body.count("\n@@"), verb == "Update"), "body": body} for verb, path, body in sections
        }
        yield ToolCall("patch", changes, asked=True)
    elif name == "exec":
        for literal in _COMMAND_IN_SCRIPT.findall(item["input"]):
            with contextlib.suppress(ValueError):
                yield ToolCall("shell", json.loads(literal) if literal[0] == '"' else literal[1:-1], asked=True)

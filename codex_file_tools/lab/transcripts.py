"""Codex's rollout files, as a list of tool calls and token counts. Records that are not understood are skipped."""

import contextlib
import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

import zstandard

from codex_file_tools import SERVER_NAME
from codex_file_tools.gate.hook import NOTICED, REJECTED

# A record's payload is Codex's, and differs between its versions.
_Payload = dict[str, Any]

_OLDEST_CODEX = (0, 162, 1)
_BLOCKED = "Command blocked by PreToolUse hook"
_PATCH_FAILED = re.compile(r"(?m)^apply_patch verification failed")
_EXIT_FAILURE = re.compile(r"(?m)^(?:Process exited with code|Exit code:) [1-9]")
# A JavaScript string in any of its three kinds of quote, and one of those after `cmd:`.
_STRING = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`)"""
_COMMAND_IN_SCRIPT = re.compile(rf"""\bcmd["']?\s*:\s*({_STRING})""")
# A UUID of version 7 starts with the time, so two of them sort in the order in which they were made.
_TIMED_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}")
# Our server's hidden tool. A hook calls it, never the model.
_HOOK_CALL = (SERVER_NAME, "show_diff")
# Some file systems keep times only to two seconds.
_CLOCK_SLACK = 2


@dataclass
class ToolCall:
    """`tool` is shell, apply_patch, or a tool of `server`."""

    tool: str
    # The command, the changes or the arguments as JSON. Of a patch that did not apply, Codex records only the error.
    input: str = ""
    output: str | None = None
    failed: bool = False
    server: str = ""
    cwd: str = ""
    # For each file of a patch.
    hunks: list[int] = field(default_factory=list)
    # Taken from what the model asked for, as opposed to Codex's record of what ran.
    asked: bool = False


@dataclass
class Transcript:
    thread: str = ""
    # The same for a thread, its sub-agents, and the new file that it gets when it is reverted.
    session: str = ""
    cwd: str = ""
    model: str = ""
    provider: str = ""
    offers_our_tools: bool = False
    # Written by a Codex whose records we do not know.
    is_too_old: bool = False
    calls: list[ToolCall] = field(default_factory=list)
    # For each model request: uncached (of which cache_writes), cached and output tokens.
    requests: list[Counter[str]] = field(default_factory=list)
    gate_rejections: int = 0
    gate_notices: int = 0
    unreadable_records: int = 0


def rollouts(home: Path) -> list[Path]:
    return rollouts_under([home / "sessions", home / "archived_sessions"])


def rollouts_under(folders: Iterable[Path]) -> list[Path]:
    """While Codex compresses a rollout it exists in both forms. The plain one is taken then."""
    found: list[Path] = []
    for folder in folders:
        found += folder.rglob("rollout-*.jsonl")
        found += [path for path in folder.rglob("rollout-*.jsonl.zst") if not path.with_suffix("").exists()]
    return sorted(found)


def rollouts_of_session(home: Path, thread: str, since: float) -> list[Path]:
    """A thread's own rollout, and those of its sub-agents, whose tokens are paid for too."""
    found = []
    for path in rollouts(home):
        # Another Codex may archive or compress its own rollouts meanwhile.
        with contextlib.suppress(FileNotFoundError, zstandard.ZstdError):
            if path.stat().st_mtime < since - _CLOCK_SLACK:
                continue
            if thread in path.name or f'"session_id":"{thread}"' in next(_lines(path), ""):
                found.append(path)
    return found


def read_transcript(path: Path) -> Transcript:
    reader = _Reader()
    try:
        for line in _lines(path):
            try:
                record = json.loads(line)
                reader.take(record["type"], record["payload"])
            except (ValueError, KeyError, TypeError, AttributeError, IndexError, RecursionError):
                reader.transcript.unreadable_records += 1
    except zstandard.ZstdError:
        reader.transcript.unreadable_records += 1
    return reader.finished()


def _lines(path: Path) -> Iterator[str]:
    if path.suffix == ".zst":
        file = zstandard.open(path, "rt", encoding="utf-8-sig", errors="replace")
    else:
        file = path.open(encoding="utf-8-sig", errors="replace")
    with file:
        yield from (line for line in file if line.strip())


class _Reader:
    def __init__(self) -> None:
        self.transcript = Transcript()
        self._awaiting_output: dict[str, list[ToolCall]] = {}
        self._is_fork = False
        self._in_parents_turn = False

    def finished(self) -> Transcript:
        """Codex's own records also cover calls inside code mode, but a `legacy` thread keeps none for the shell."""
        transcript = self.transcript
        has_records = any(call.tool == "shell" and not call.asked for call in transcript.calls)
        transcript.calls = [
            call
            for call in transcript.calls
            if not (call.asked and has_records) and (call.server, call.tool) != _HOOK_CALL
        ]
        return transcript

    def take(self, kind: str, payload: _Payload) -> None:
        if kind == "session_meta":
            self._take_header(payload)
        elif payload.get("type") == "additional_tools":
            self.transcript.offers_our_tools |= f"mcp__{SERVER_NAME}" in json.dumps(payload)
        else:
            self._follow_turn(payload)
            if not self._in_parents_turn:
                self._take_activity(kind, payload)

    def _take_header(self, payload: _Payload) -> None:
        transcript = self.transcript
        if transcript.thread:
            # A fork's copy of its parent's header.
            self._is_fork = self._is_fork or payload["id"] != transcript.thread
            return
        transcript.thread, transcript.cwd = str(payload["id"]), str(payload["cwd"])
        transcript.session = str(payload.get("session_id") or transcript.thread)
        transcript.provider = str(payload.get("model_provider", ""))
        version = tuple(map(int, re.findall(r"\d+", str(payload.get("cli_version")))))
        transcript.is_too_old = bool(version) and version < _OLDEST_CODEX
        self._is_fork = bool(payload.get("forked_from_id")) or transcript.session != transcript.thread

    def _follow_turn(self, payload: _Payload) -> None:
        """A fork or a sub-agent may start with a copy of its parent's turns, which are older than its own thread."""
        turn, thread = str(payload.get("turn_id")), self.transcript.thread
        if self._is_fork and _TIMED_ID.fullmatch(turn) and _TIMED_ID.fullmatch(thread):
            self._in_parents_turn = turn < thread

    def _take_activity(self, kind: str, payload: _Payload) -> None:
        transcript, inner = self.transcript, payload.get("type")
        if kind == "turn_context":
            transcript.model = str(payload.get("model", ""))
        elif kind == "token_usage_record" and payload.get("thread_id", transcript.thread) == transcript.thread:
            transcript.requests.append(_tokens(payload["usage"]))
        elif kind == "event_msg":
            transcript.calls += _recorded(payload["item"] if inner == "item_completed" else payload, transcript.cwd)
        elif inner in ("function_call", "custom_tool_call"):
            calls = list(_asked(payload))
            self._awaiting_output[payload["call_id"]] = calls
            transcript.calls += calls
        elif inner in ("function_call_output", "custom_tool_call_output"):
            self._take_output(self._awaiting_output.pop(payload["call_id"], []), _text(payload["output"]))
        elif (
            inner == "message" and payload.get("role") == "developer" and _text(payload["content"]).startswith(NOTICED)
        ):
            transcript.gate_notices += 1

    def _take_output(self, calls: list[ToolCall], output: str) -> None:
        transcript = self.transcript
        transcript.gate_rejections += output.count(f"{_BLOCKED}: {REJECTED}")
        # A patch that does not apply leaves no record but the error.
        patch_failures = len(_PATCH_FAILED.findall(output))
        if _BLOCKED in output or patch_failures:
            never_ran = {id(call) for call in calls}
            transcript.calls = [call for call in transcript.calls if id(call) not in never_ran]
        transcript.calls += [ToolCall("apply_patch", output=output, failed=True) for _ in range(patch_failures)]
        if len(calls) == 1:
            calls[0].output = output.partition("Output:\n")[2].removeprefix("\n") or output
            calls[0].failed = bool(_EXIT_FAILURE.search(output))


def _tokens(usage: _Payload) -> Counter[str]:
    cached = int(usage.get("cached_input_tokens") or 0)
    uncached = int(usage["input_tokens"]) - cached
    writes = min(int(usage.get("cache_write_input_tokens") or 0), uncached)
    return Counter(uncached=uncached, cache_writes=writes, cached=cached, output=int(usage["output_tokens"]))


def _text(content: str | Iterable[_Payload]) -> str:
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


def _command(command: str | list[str]) -> str:
    match command:
        case str():
            return command
        case [_shell, "-lc" | "-c", script]:
            return str(script)
    return " ".join(command)


def _recorded(item: _Payload, project: str) -> Iterator[ToolCall]:
    """The call, if `item` is Codex's record of one. A thread in the history mode `legacy` has the second names."""
    kind = item.get("type")
    failed = item.get("status") in ("failed", "declined") or item.get("success") is False
    if kind == "CommandExecution":
        cwd = str(item.get("cwd", ""))
        if cwd.startswith("file:"):
            cwd = url2pathname(urlsplit(cwd).path)
        output = str(item.get("aggregated_output") or "")
        yield ToolCall("shell", _command(item["command"]), output, failed, cwd=cwd)
    elif kind in ("FileChange", "patch_apply_end"):
        texts, hunks = [], []
        for path, change in item["changes"].items():
            diff = str(change.get("unified_diff", ""))
            # Codex records absolute paths, of which the project's own part tells a reader nothing.
            texts.append(f"{path.removeprefix(project + os.sep)}\n{diff or change.get('content', '')}")
            hunks.append(len(re.findall(r"(?m)^@@", diff)))
        yield ToolCall("apply_patch", "\n".join(texts), failed=failed, hunks=hunks)
    elif kind in ("McpToolCall", "mcp_tool_call_end"):
        call, outcome = item.get("invocation", item), item.get("result") or {}
        result = outcome.get("Ok") or outcome
        yield ToolCall(
            server=str(call["server"]),
            tool=str(call["tool"]),
            input=json.dumps(dict(call.get("arguments") or {}), sort_keys=True, ensure_ascii=False),
            output=_text(result.get("content", ())),
            failed=failed or "Err" in outcome or bool(result.get("isError")),
        )


def _asked(item: _Payload) -> Iterator[ToolCall]:
    """The shell calls that the model asked for in `item`."""
    if item["name"] in ("exec_command", "shell_command"):
        arguments = json.loads(item["arguments"])
        command = _command(arguments.get("cmd") or arguments["command"])
        yield ToolCall("shell", command, cwd=str(arguments.get("workdir") or ""), asked=True)
    elif item["name"] == "exec":
        for literal in _COMMAND_IN_SCRIPT.findall(item["input"]):
            with contextlib.suppress(ValueError):
                command = json.loads(literal) if literal.startswith('"') else literal[1:-1]
                yield ToolCall("shell", command, asked=True)

"""What a model did in a transcript, by route. Shell commands are classified as the gate classifies them."""

import contextlib
import json
import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from codex_file_tools import SERVER_NAME
from codex_file_tools.errors import Refusal
from codex_file_tools.gate.classify import READERS, command_uses
from codex_file_tools.lab.programs import invocations
from codex_file_tools.lab.transcripts import ToolCall, Transcript, read_transcript
from codex_file_tools.server.arguments import edit_arguments
from codex_file_tools.wording import clip

# These names are stored in trial results: add to them, but never rename one.
READS = {"reads_tools": "our tools", "reads_shell": "shell", "reads_other_mcp": "other MCP tools"}
EDITS = {
    "edits_tools": "our tools",
    "edits_patch": "apply_patch",
    "edits_shell": "shell",
    "edits_other_mcp": "other MCP tools",
}
SEARCHES = {"searches_tools": "our tools", "searches_shell": "shell"}

_SEARCH_PROGRAMS = ("rg", "grep", "git grep", "ag", "ack")
# What read_file says about a page stands in brackets, on a line of its own.
_OUR_NOTE = re.compile(r"\[.*\]")
_LOGGED_CHARACTERS = 4_000


@dataclass(frozen=True)
class LoggedCall:
    """A call as a run keeps it. `tool` is shell, apply_patch, or a tool of `server`."""

    tool: str
    input: str
    output: str = ""
    failed: bool = False
    server: str = ""


@dataclass
class Measured:
    counts: Counter[str] = field(default_factory=Counter)
    calls: list[LoggedCall] = field(default_factory=list)
    model: str = ""
    thread: str = ""


def measure(paths: Sequence[Path]) -> Measured:
    """One run, from its transcript and those of any sub-agents."""
    transcripts = [read_transcript(path) for path in sorted(paths)]
    main_first = sorted(transcripts, key=lambda transcript: transcript.thread != transcript.session)
    measured = Measured()
    for transcript in main_first:
        measured.counts.update(activity(transcript))
        measured.calls += [_logged(call) for call in transcript.calls]
        measured.model = measured.model or transcript.model
        measured.thread = measured.thread or transcript.thread
    return measured


def _logged(call: ToolCall) -> LoggedCall:
    # A command is kept whole, since the report looks for rivals in it.
    typed = call.input if call.tool == "shell" else clip(call.input, _LOGGED_CHARACTERS)
    return LoggedCall(call.tool, typed, clip(call.output or "", _LOGGED_CHARACTERS), call.failed, call.server)


def activity(transcript: Transcript) -> Counter[str]:
    """The counts that are not 0."""
    counts = Counter(
        requests=len(transcript.requests),
        calls=len(transcript.calls),
        gate_rejections=transcript.gate_rejections,
        gate_notices=transcript.gate_notices,
    )
    for tokens in transcript.requests:
        counts.update(tokens)
    has_patch_records = any(call.tool == "apply_patch" for call in transcript.calls)
    since_last_edit: set[tuple[str, ...]] = set()
    for call in transcript.calls:
        if call.server:
            own = _mcp(call)
        elif call.tool == "shell":
            own = _shell(call, transcript.cwd, has_patch_records)
        else:
            own = _patch(call)
        counts.update(own)

        # A failing test run is no tool error.
        if call.failed and (call.server or any(own[key] for key in (*READS, *EDITS))):
            counts["tool_errors"] += 1
        identity = (call.server, call.tool, call.cwd, call.input)
        if call.input and identity in since_last_edit:
            counts["exact_repeats"] += 1
        if not call.failed and any(own[key] for key in EDITS):
            since_last_edit.clear()
        since_last_edit.add(identity)
    return +counts


def _patch(call: ToolCall) -> Counter[str]:
    hunks = list(filter(None, call.hunks))
    return Counter(edits_patch=max(1, len(call.hunks)), replacements=sum(hunks), measured_edits=len(hunks))


def _shell(call: ToolCall, project: str, has_patch_records: bool) -> Counter[str]:
    try:
        uses = [use for group in command_uses(call.input, os.path.join(project, call.cwd), project) for use in group]
    except (RecursionError, MemoryError, ValueError):
        return Counter()  # Like the gate, pass over a command that is too strange to parse.
    counts = Counter[str]()
    for use in uses:
        if use.is_read:
            counts["reads_shell"] += 1
        elif not use.by_patch:
            counts["edits_shell"] += 1
        elif not has_patch_records:
            counts["edits_patch"] += 1
    only_reads = True
    for invocation in invocations(call.input):
        only_reads = only_reads and any(map(invocation.runs, (*READERS, "cd")))
        # `rg --files` lists names, and searches no text.
        if any(map(invocation.runs, _SEARCH_PROGRAMS)) and not invocation.runs("rg --files"):
            counts["searches_shell"] += 1
    # Otherwise the output also holds that of other commands.
    if only_reads and counts["reads_shell"] and call.output is not None and not call.failed:
        counts["read_lines"] = len(call.output.removesuffix("\n").split("\n"))
        counts["measured_reads"] = counts["reads_shell"]
    return counts


def _mcp(call: ToolCall) -> Counter[str]:
    """Another server's tools are known only by their names and those of their arguments."""
    route = "tools" if call.server == SERVER_NAME else "other_mcp"
    arguments = json.loads(call.input)
    if route == "other_mcp" and not any(re.search("path|file", key) for key in arguments):
        return Counter()
    counts = Counter[str]()
    if route == "tools" and (arguments.get("find") or arguments.get("regex")):
        # This does the job of rg, which is no read either.
        counts["searches_tools"] = 1
    elif re.search("read|view", call.tool):
        paths = arguments.get("path") or arguments.get("paths")
        files = len(paths) if isinstance(paths, list) else 1
        counts[f"reads_{route}"] = files
        if not call.failed:
            counts.update(read_lines=_lines_shown(call.output or ""), measured_reads=files)
    elif re.search("edit|write|replace|patch", call.tool):
        counts[f"edits_{route}"] = 1
        # A whole file's content, and arguments that are not valid, hold no replacements.
        with contextlib.suppress(Refusal):
            _, edits = edit_arguments(arguments)
            counts.update(replacements=len(edits), measured_edits=1)
    return counts


def _lines_shown(reply: str) -> int:
    lines = reply.partition("\n[outline]")[0].split("\n")
    return sum(not _OUR_NOTE.fullmatch(line) for line in lines)

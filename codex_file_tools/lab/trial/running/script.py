"""What the scripted model does in a trial: it replays the task's solution by the route that its arm offers."""

import difflib
import re
import shlex
from pathlib import Path

from codex_file_tools.errors import Refusal
from codex_file_tools.harness.scripted import Call, Turn
from codex_file_tools.lab.trial.arms.arm import Arm
from codex_file_tools.lab.trial.tasks.prepared import PreparedTask
from codex_file_tools.text.diff import split_lines
from codex_file_tools.text.document import Document

SCRIPTED_REASON = "I am a script, and chose nothing."
_LINES_READ = 10
_USUAL_CONTEXT = 3


def scripted_turns(prepared: PreparedTask, arm: Arm) -> list[Turn]:
    """Read, edit, and then call the tools of the arm's `server`."""
    shell_reads: list[Call] = []
    reads: list[Call] = []
    edits: list[Call] = []
    shell_edits: list[Call] = []
    for name in prepared.changed_files:
        assert prepared.solved
        old, new, path = prepared.start / name, prepared.solved / name, shlex.quote(name)
        before, after = _text(old), _text(new)
        if before and arm.runs_our_server:
            reads.append(Call("read_file", {"path": name, "limit": _LINES_READ}))
        # In a gate's arm the script first tries the shell, so that the gate has something to do.
        if before and (arm.gate or not arm.runs_our_server):
            shell_reads.append(Call("shell", f"head -n {_LINES_READ} {path}"))
        changes_text = after and after != before
        if changes_text and arm.runs_our_server and arm.edits == "on":
            edits.append(tool_call(name, before, after))
        elif changes_text and _is_patchable(new) and (not before or _is_patchable(old)):
            edits.append(patch_call(name, before, after))
        elif new.is_file():
            folder = shlex.quote(str(Path(name).parent))
            shell_edits.append(Call("shell", f"mkdir -p -- {folder} && cp -p -- {shlex.quote(str(new))} {path}"))
        else:
            shell_edits.append(Call("shell", f"rm -- {path}"))
    on_the_server = [[Call(call.tool, call.arguments, arm.server_name)] for call in arm.scripted_calls]
    last_words = "done" if prepared.solved else "This task has no solution to replay."
    turns: list[Turn] = [shell_reads, reads, edits, shell_edits, *on_the_server, last_words]
    return [turn for turn in turns if turn]


def tool_call(name: str, before: str, after: str) -> Call:
    if not before:
        return Call("write_file", {"path": name, "content": after})
    edits = [{"old_string": _without("+", hunk), "new_string": _without("-", hunk)} for hunk in _hunks(before, after)]
    return Call("edit_file", {"path": name, "edits": edits})


def patch_call(name: str, before: str, after: str) -> Call:
    if before:
        section = f"*** Update File: {name}\n" + "".join("@@\n" + "".join(hunk) for hunk in _hunks(before, after))
    else:
        section = f"*** Add File: {name}\n" + "".join(f"+{line}" for line in split_lines(after))
    return Call("apply_patch", f"*** Begin Patch\n{section}*** End Patch")


def _hunks(before: str, after: str, context: int = _USUAL_CONTEXT) -> list[list[str]]:
    """The lines of each hunk of a diff, with so much context that each has only one place to land."""
    hunks: list[list[str]] = []
    _old_name, _new_name, *lines = difflib.unified_diff(split_lines(before), split_lines(after), n=context)
    for line in lines:
        if line.startswith("@@"):
            hunks.append([])
        else:
            hunks[-1].append(line)
    text = before
    for hunk in hunks:
        old = _without("+", hunk)
        if text.find(old) != text.rfind(old):
            return _hunks(before, after, 2 * context)
        text = text.replace(old, _without("-", hunk))
    return hunks


def _without(sign: str, hunk: list[str]) -> str:
    return "".join(line[1:] for line in hunk if line[0] != sign)


def _text(path: Path) -> str:
    """Empty for a file that is missing or is no text."""
    try:
        return Document.load(path.read_bytes(), path.name).text if path.is_file() else ""
    except Refusal:
        return ""


def _is_patchable(path: Path) -> bool:
    """Whether apply_patch writes the file back byte for byte: UTF-8 with no BOM, LF, and a final newline."""
    text = path.read_bytes().decode(errors="replace")
    return text.endswith("\n") and not re.search("[\r\0\ufeff\ufffd]", text)

"""What the scripted model does in a trial: it replays the task's solution by the route that its arm offers."""

import json
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from codex_file_tools.errors import Refusal
from codex_file_tools.harness.scripted import Call, Item, Turn
from codex_file_tools.lab.trial.arms.arm import Arm, ScriptedCall
from codex_file_tools.lab.trial.running.changes import FileChange, patch_of
from codex_file_tools.lab.trial.tasks.prepared import PreparedTask
from codex_file_tools.text.document import Document

SCRIPTED_REASON = "I am a script, and chose nothing."
_LINES_IN_A_READ = 200


class _OtherServersCall(Call):
    """`tool` is `SERVER/TOOL`."""

    def javascript(self) -> str:
        server, _, tool = self.tool.partition("/")
        # Code mode turns a tool's name into an identifier.
        name = re.sub(r"\W", "_", f"mcp__{server}__{tool}")
        return f"text(await tools.{name}({json.dumps(self.input, default=str)}));"

    def direct(self) -> Item:
        server, _, tool = self.tool.partition("/")
        name, arguments = re.sub(r"\W", "_", tool), json.dumps(self.input, default=str)
        return {"type": "function_call", "namespace": f"mcp__{server}", "name": name, "arguments": arguments}


def scripted_turns(prepared: PreparedTask, arm: Arm, server_calls: Sequence[ScriptedCall] = ()) -> list[Turn]:
    """Read, edit, and then call the tools of the arm's `server`."""
    last_turn = [_OtherServersCall(f"{arm.server_name}/{call.tool}", call.arguments) for call in server_calls]
    if prepared.solved is None:
        return [turn for turn in (last_turn, "This task has no solution to replay.") if turn]
    reads: list[Call] = []
    edits: list[Call] = []
    by_shell: list[Call] = []
    patches: list[FileChange] = []
    for name in prepared.changed_files:
        old, new = prepared.start / name, prepared.solved / name
        if not new.is_file():
            by_shell.append(Call("shell", f"rm -- {shlex.quote(name)}"))
            continue
        change = _change(name, old, new)
        if change and arm.runs_our_server and arm.edits == "on":
            reads += _reads(change, arm)
            edits.append(Call(*change.as_tool_call()))
        elif change and _is_patchable(new) and (not old.exists() or _is_patchable(old)):
            reads += _reads(change, arm)
            patches.append(change)
        else:
            by_shell.append(_python_write(name, new))
    if patches:
        edits.append(Call("apply_patch", patch_of(patches)))

    # In a gate's arm the script first tries the shell, so that the gate has something to do.
    first_turn = []
    if arm.gate and reads:
        first_turn.append(Call("shell", f"head -n 5 {shlex.quote(reads[0].input['path'])}"))
    return [turn for turn in (first_turn, reads, edits, by_shell, last_turn) if turn]


def _change(name: str, old: Path, new: Path) -> FileChange | None:
    """None unless the file is text, and its text changes."""
    try:
        before = Document.load(old.read_bytes(), name).text if old.is_file() else None
        change = FileChange(name, before, Document.load(new.read_bytes(), name).text)
    except Refusal:
        return None
    return change if change.before != change.after else None


def _is_patchable(path: Path) -> bool:
    """Whether apply_patch writes the file back byte for byte: UTF-8 with no BOM, LF, and a final newline."""
    text = path.read_bytes().decode(errors="replace")
    return text.endswith("\n") and not re.search("[\r\0\ufeff\ufffd]", text)


def _reads(change: FileChange, arm: Arm) -> list[Call]:
    calls = []
    for hunk in change.hunks:
        for first in hunk.numbers[::_LINES_IN_A_READ]:
            last = min(first + _LINES_IN_A_READ - 1, hunk.numbers[-1])
            if arm.runs_our_server:
                calls.append(Call("read_file", {"path": change.path, "offset": first, "limit": last - first + 1}))
            else:
                calls.append(Call("shell", f"sed -n {first},{last}p {shlex.quote(change.path)}"))
    return calls


def _python_write(name: str, source: Path) -> Call:
    """For a file that a patch would not keep exact."""
    make_folder = f"mkdir -p {shlex.quote(str(Path(name).parent))}"
    program = f"open({name!r}, 'wb').write({source.read_bytes()!r})"
    return Call("shell", f"{make_folder}\n{shlex.quote(sys.executable)} - <<'END'\n{program}\nEND")

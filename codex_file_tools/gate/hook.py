"""The PreToolUse hook. It steers and is no security boundary: on any fault of its own the command runs."""

from __future__ import annotations

import json
import os
import sys

from codex_file_tools.gate.uses import Use, command_uses, is_inside, within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The trials and `stats` count rejections by this text.
REJECTED = "Nothing ran: file_tools does this"
NOTICED = "That ran, but file_tools does this"
_MAX_COMMAND = 1_000_000
_MAX_ECHO = 4_000
_MAX_EDITABLE_BYTES = 64 << 20
_TRANSCRIPT_TAIL = 4 << 20
_PROTECTED = (".git", ".codex", ".agents", ".aws")


def run_gate(mode: str) -> int:
    try:
        calls = equivalent_calls(json.loads(sys.stdin.buffer.read()), os.getcwd())
    except Exception:
        return 0
    if not calls:
        return 0
    if mode == "hard":
        text = f"{REJECTED}. Run any other parts of the command again on their own, and call:\n{calls}"
        output = {"permissionDecision": "deny", "permissionDecisionReason": text}
    else:
        output = {"additionalContext": f"{NOTICED}. Next time call:\n{calls}"}
    print(json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", **output}}))
    return 0


def equivalent_calls(event: dict[str, Any], session_folder: str) -> str:
    """The calls of our tools that replace the event's command, one a line; empty if it may run."""
    command, cwd = event["tool_input"]["command"], os.path.realpath(event["cwd"])
    if len(command) > _MAX_COMMAND:
        return ""
    project = _project(event, cwd, session_folder)
    groups: list[list[Use]] = []
    if event["tool_name"] == "Bash":
        groups = command_uses(command, cwd, project)
    elif event["tool_name"] == "apply_patch":
        from codex_file_tools.gate.patches import patch_uses

        groups = [within(patch_uses(command), cwd, project)]
    uses = [use for group in groups if all(_is_within_reach(use, project) for use in group) for use in group]
    if not all(use.is_read for use in uses) and _is_read_only(event.get("transcript_path")):
        return ""
    return "\n".join(_call(use, project) for use in uses[:20])


def _project(event: dict[str, Any], cwd: str, session_folder: str) -> str:
    """Codex starts the hook in the session's folder, while `cwd` follows a shell call's workdir."""
    is_workspace = session_folder not in ("/tmp", os.path.dirname(session_folder))
    if is_inside(cwd, session_folder):
        return session_folder if is_workspace else cwd
    return session_folder if "turn_id" in event and not os.path.exists(os.path.join(cwd, ".git")) else cwd


def _is_within_reach(use: Use, project: str) -> bool:
    real = os.path.realpath(use.path)
    if not use.is_replaceable:
        return False
    if not is_inside(real, project) or (
        not use.is_read and os.path.relpath(real, project).split(os.sep)[0] in _PROTECTED
    ):
        return False
    if not os.path.exists(real):
        if str(use.arguments.get("old_string")).startswith("<the file's last"):
            use.tool, use.arguments = (
                "write_file",
                {"content": str(use.arguments["new_string"]).partition("\n")[2] + "\n"},
            )
        return True
    status = os.stat(real)
    if not os.path.isfile(real) or not (
        use.is_read or (status.st_mode & 0o222 and status.st_size <= _MAX_EDITABLE_BYTES)
    ):
        return False
    with open(real, "rb") as file:
        head = file.read(64_000)
    return b"\0" not in head or head.startswith((b"\xff\xfe", b"\xfe\xff"))


def _is_read_only(transcript: str | None) -> bool:
    """In a read-only sandbox only the native tools can ask the user for leave to write."""
    if not transcript or not os.path.isfile(transcript):
        return False
    with open(transcript, "rb") as file:
        file.seek(max(0, os.path.getsize(transcript) - _TRANSCRIPT_TAIL))
        context = file.read().rpartition(b'"type":"turn_context"')
    line = context[2].partition(b"\n")[0] if context[1] else b""
    return b'"file_system":{"type":"restricted"' in line and b'"access":"write"' not in line


def _call(use: Use, project: str) -> str:
    path = os.path.relpath(use.path, project)
    arguments = json.dumps({"path": path, **use.arguments}, ensure_ascii=False)
    if len(arguments) > _MAX_ECHO:
        arguments = json.dumps({"path": path, **dict.fromkeys(use.arguments, "<as you just typed>")})
    return f"{use.tool}({arguments})"

"""The PreToolUse hook. It steers and is no security boundary: on any fault of its own the command runs."""

from __future__ import annotations

import json
import os
import sys

from codex_file_tools.gate.classify import command_uses, within
from codex_file_tools.gate.uses import Use

# Type checkers take this for typing.TYPE_CHECKING, whose import would slow every shell call.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from codex_file_tools.codex.config import Edits

# The trials and `stats` count rejections by this text.
REJECTED = "Nothing ran: file_tools does this"
NOTICED = "That ran, but file_tools does this"
_LONGEST_COMMAND = 1_000_000
_MOST_FILES_NAMED = 20


def run_gate(mode: str, given_server: Edits | None = None) -> int:
    try:
        uses = steered_uses(json.loads(sys.stdin.buffer.read()), os.getcwd(), given_server)
    except Exception:
        return 0
    if not uses:
        return 0
    jobs = dict.fromkeys(f"{use.tool} for {use.path}" for use in uses)
    advice = ", ".join(list(jobs)[:_MOST_FILES_NAMED])
    if mode == "hard":
        text = f"{REJECTED}. Use {advice}. Run any other parts of the command again on their own."
        output = {"permissionDecision": "deny", "permissionDecisionReason": text}
    else:
        output = {"additionalContext": f"{NOTICED}. Next time use {advice}."}
    print(json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", **output}}))
    return 0


def steered_uses(event: dict[str, Any], session_folder: str, given_server: Edits | None = None) -> list[Use]:
    """What our tools should do in place of the event's command, with paths from the project; nothing if it may run."""
    command, cwd = event["tool_input"]["command"], os.path.realpath(event["cwd"])
    # Codex starts the hook in the session's folder, while `cwd` follows a shell call's workdir. An event that
    # someone types to try the gate has no turn, and no session.
    project = session_folder if "turn_id" in event else cwd
    is_root_folder = project == os.path.dirname(project)
    if len(command) > _LONGEST_COMMAND or is_root_folder:
        return []
    groups: list[list[Use]] = []
    if event["tool_name"] == "Bash":
        groups = command_uses(command, cwd, project)
    elif event["tool_name"] == "apply_patch":
        from codex_file_tools.gate.patches import patch_uses

        groups = [within(patch_uses(command), cwd, project)]
    if not any(groups):
        return []
    from codex_file_tools.gate.coverage import Coverage

    typed_bytes = len(command.encode(errors="replace"))
    for group in groups:
        for use in group:
            use.typed_bytes = typed_bytes
            if use.appends and not os.path.exists(use.path):
                use.tool = "write_file"
    coverage = Coverage(project, event.get("transcript_path"), given_server, in_session="turn_id" in event)
    steered = [use for group in groups if all(map(coverage.covers, group)) for use in group]
    for use in steered:
        use.path = os.path.relpath(use.path, project).replace(os.sep, "/")
    return steered

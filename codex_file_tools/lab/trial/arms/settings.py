"""The Codex settings that start an arm's server and gate, on this machine or in a container."""

from collections.abc import Sequence
from typing import Any

from codex_file_tools import SERVER_NAME
from codex_file_tools.codex import config
from codex_file_tools.codex.config import Reads
from codex_file_tools.lab.trial.arms.arm import Arm
from codex_file_tools.template.listing import START_SECONDS


def own_settings(arm: Arm, program: Sequence[str], descriptions: str, reads: Reads) -> dict[str, Any]:
    """`program` starts this package where the arm runs, and `descriptions` is the path of its set there."""
    if arm.server:
        wrapper = [*program, "descriptions", "wrap", descriptions, "--"] if descriptions else []
        return {"mcp_servers": {arm.server_name: _entry([*wrapper, *arm.server])}}
    if not arm.runs_our_server:
        return {}
    command = [*program, "serve", "--edits", arm.edits, "--reads", reads, "--descriptions", descriptions]
    entry: dict[str, Any] = {**config.server_entry(), **_entry(command), "disabled_tools": []}
    settings: dict[str, Any] = {"mcp_servers": {SERVER_NAME: entry}}
    if arm.gate:
        settings.update(hooks={"PreToolUse": [config.gate_hook(arm.gate, arm.edits)]}, features={"hooks": True})
    return settings


def _entry(command: Sequence[str]) -> dict[str, Any]:
    return {
        "command": command[0],
        "args": list(command[1:]),
        "enabled": True,
        # Otherwise the model would have to search for the tools before it saw their descriptions.
        "omit_tools_from": ["deferred"],
        # Otherwise Codex would go on without a slow or broken server, and the run would be paid for all the same.
        "required": True,
        "startup_timeout_sec": START_SECONDS,
        # Otherwise `codex exec`, which can ask nobody, would cancel each call.
        "default_tools_approval_mode": "approve",
    }

"""The hook by which the person sees each change as a diff. `install` and the plugin write it."""

from typing import Any

from codex_file_tools import SERVER_NAME

DIFF_TOOL = "show_diff"
# The key in a result's `_meta`, which Codex gives to hooks and never to the model.
DIFF_KEY = "diff"


def diff_hook() -> dict[str, Any]:
    """A `PostToolUse` matcher group. It starts no process: Codex hands the diff back to the running server."""
    handler = {
        "type": "mcp_tool",
        "server": SERVER_NAME,
        "tool": DIFF_TOOL,
        "input": {DIFF_KEY: f"${{tool_response._meta.{DIFF_KEY}}}"},
        "statusMessage": f"{SERVER_NAME}: show each edit as a diff",
    }
    return {"matcher": f"^mcp__{SERVER_NAME}__(edit_file|write_file)$", "hooks": [handler]}

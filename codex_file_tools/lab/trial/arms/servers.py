"""Trying an arm's `server` before anything is paid for."""

import os
from pathlib import Path

from codex_file_tools.codex.layers import table_at
from codex_file_tools.errors import Refusal
from codex_file_tools.lab.trial.arms.arm import Arm, ScriptedCall
from codex_file_tools.template.listing import START_SECONDS, Listing, list_tools


def checked_listing(arm: Arm, workspace: Path) -> Listing:
    """Start the server as a run would, and refuse it unless it has what the arm speaks of. No tool is called.

    The result holds only the tools that the arm's config lets the model see.
    """
    entry = table_at(arm.config, "mcp_servers", arm.server_name)
    env = os.environ | {name: str(value) for name, value in table_at(entry, "env").items()}
    seconds = entry.get("startup_timeout_sec")
    try:
        listing = list_tools(
            arm.server,
            workspace / str(entry.get("cwd", "")),
            env,
            seconds if isinstance(seconds, int | float) else START_SECONDS,
        )
    except Refusal as refusal:
        raise Refusal(f"The arm {arm.name} cannot run. {refusal}") from None
    offered = listing.argument_names()
    if arm.descriptions and (misfits := arm.description_set().misfits(offered)):
        raise Refusal(f"The arm {arm.name} cannot run. {arm.descriptions}: {'; '.join(misfits)}.")
    for call in arm.scripted_calls:
        if call.tool not in offered:
            raise Refusal(
                f"The arm {arm.name} names `{call.tool}` in `scripted_calls`, and its server has no such tool."
            )
    enabled = set(entry.get("enabled_tools", offered)).difference(entry.get("disabled_tools", ()))
    return Listing(listing.instructions, [tool for tool in listing.tools if tool.name in enabled])


def calls_to_script(arm: Arm, listing: Listing) -> list[ScriptedCall]:
    """A script cannot tell what a stranger's tool does, so unasked it calls only those that are declared harmless."""
    if arm.scripted_calls:
        return arm.scripted_calls
    harmless = [tool for tool in listing.tools if tool.is_read_only and not tool.input_schema.get("required")]
    return [ScriptedCall(tool=tool.name) for tool in harmless]

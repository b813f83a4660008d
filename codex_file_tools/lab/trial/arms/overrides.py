"""The Codex settings that make an arm. They apply to one process, on top of the user's config, and are never saved."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from codex_file_tools import SERVER_NAME
from codex_file_tools.codex import config
from codex_file_tools.errors import Refusal
from codex_file_tools.harness.binary import Codex, merged
from codex_file_tools.harness.scripted import scripted_model
from codex_file_tools.lab.trial.arms.arm import Arm
from codex_file_tools.template.listing import START_SECONDS

# For every arm: nobody is there to approve, and nothing may carry over from one run to the next.
_COMMON: dict[str, Any] = {
    "approval_policy": "never",
    "sandbox_mode": "workspace-write",
    "sandbox_workspace_write": {"writable_roots": []},
    "notify": [],
    "features": {"memories": False},
}


def overrides_by_arm(arms: Sequence[Arm], codex: Codex, folder: Path) -> dict[str, dict[str, Any]]:
    """Every arm starts from the user's config, less anything of ours and any server that is on trial."""
    stored = config.read_config(codex.home)
    common = merged(_COMMON, config.without_us(codex.home), _without_servers_on_trial(arms, stored))
    has_hooks = "hooks" in stored or (codex.home / "hooks.json").exists()
    by_arm = {}
    for arm in arms:
        settings = merged(common, _own_settings(arm), arm.config)
        if arm.gate or has_hooks:
            settings = merged(settings, {"hooks": {"state": _hook_states(arm, codex, folder, settings)}})
        by_arm[arm.name] = settings
    return by_arm


def _without_servers_on_trial(arms: Sequence[Arm], stored: dict[str, Any]) -> dict[str, Any]:
    """A maintainer is likely to have their own server installed, and the baseline must not get it."""
    servers = {}
    for name, entry in config.servers_in(stored).items():
        command = [entry.get("command"), *config.arguments_of(entry)] if isinstance(entry, dict) else []
        if any(arm.server and (name == arm.server_name or command == arm.server) for arm in arms):
            servers[name] = {"enabled": False}
    return {"mcp_servers": servers}


def _own_settings(arm: Arm) -> dict[str, Any]:
    if arm.server:
        return {"mcp_servers": {arm.server_name: _other_server(arm)}}
    if not arm.runs_our_server:
        return {}
    entry = config.server_entry(edits=arm.edits)
    entry.update(args=[*entry["args"], "--descriptions", arm.descriptions], enabled=True, disabled_tools=[])
    settings: dict[str, Any] = {"mcp_servers": {SERVER_NAME: entry}}
    if arm.gate:
        settings.update(hooks={"PreToolUse": [config.gate_hook(arm.gate, arm.edits)]}, features={"hooks": True})
    return settings


def _other_server(arm: Arm) -> dict[str, Any]:
    command = arm.server
    if arm.descriptions:
        command = [*config.own_command(), "descriptions", "wrap", arm.descriptions, "--", *command]
    return {
        "command": command[0],
        "args": command[1:],
        "enabled": True,
        # Otherwise the model would have to search for the tools before it saw their descriptions.
        "omit_tools_from": ["deferred"],
        # Otherwise Codex would wait only a second, and then go on without the server.
        "required": True,
        "startup_timeout_sec": START_SECONDS,
        # Otherwise `codex exec`, which can ask nobody, would cancel each call.
        "default_tools_approval_mode": "approve",
    }


def _hook_states(arm: Arm, codex: Codex, folder: Path, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Switch our installed hooks off, and trust the arm's own gate. The user's other hooks are untouched."""
    try:
        # With a provider on loopback, listing the hooks needs neither a login nor the network.
        with scripted_model([]) as idle:
            ours = [hook for hook in codex.hooks(folder, merged(settings, idle.settings)) if config.is_our_hook(hook)]
    except Refusal as refusal:
        raise Refusal(f"Codex did not list its hooks, so the arm {arm.name} cannot be set up: {refusal}") from None
    installed = {hook["key"]: {"enabled": False} for hook in ours if hook["source"] != "sessionFlags"}
    own = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in ours if hook["source"] == "sessionFlags"}
    if arm.gate and not own:
        raise Refusal(f"Codex does not load the gate of the arm {arm.name}. Does a managed policy forbid hooks?")
    return installed | own

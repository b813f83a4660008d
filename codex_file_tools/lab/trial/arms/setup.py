"""Each arm's Codex on this machine. Its settings apply to one process, on top of the user's, and are never saved."""

import contextlib
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from codex_file_tools.codex import config
from codex_file_tools.codex.config import Options, Reads
from codex_file_tools.codex.layers import table_at
from codex_file_tools.errors import Refusal
from codex_file_tools.harness.binary import Codex, merged
from codex_file_tools.harness.scripted import scripted_model
from codex_file_tools.lab.trial.arms.arm import Arm
from codex_file_tools.lab.trial.arms.home import home_with
from codex_file_tools.lab.trial.arms.settings import own_settings
from codex_file_tools.server.aside import offer

# For every arm: nobody is there to approve, and nothing may carry over from one run to the next.
_COMMON: dict[str, Any] = {
    "approval_policy": "never",
    "sandbox_mode": "workspace-write",
    "sandbox_workspace_write": {"writable_roots": []},
    "notify": [],
    "features": {"memories": False},
}


class Setup(NamedTuple):
    codex: Codex
    settings: dict[str, Any]


@contextlib.contextmanager
def setups(arms: Sequence[Arm], codex: Codex, folder: Path) -> Iterator[dict[str, Setup]]:
    """Every arm starts from the user's config, less anything of ours and any server that is on trial."""
    stored = config.read_config(codex.home)
    common = merged(_COMMON, config.without_us(codex.home), _without_servers_on_trial(arms, stored))
    has_hooks = "hooks" in stored or (codex.home / "hooks.json").exists()
    reads = config.serve_flags(config.installed_entry(stored) or {}).reads
    with contextlib.ExitStack() as stack:
        choices = {arm.has_advice for arm in arms}
        homes = {advice: stack.enter_context(home_with(advice, codex.home)) for advice in choices}
        by_arm = {}
        for arm in arms:
            if arm.runs_our_server:
                _require_tools(arm, reads, codex.home, folder)
            its_codex = replace(codex, home=homes[arm.has_advice])
            settings = merged(common, own_settings(arm, config.own_command(), arm.descriptions, reads), arm.config)
            if arm.gate or has_hooks:
                users = _users_hook_states(stored, codex.home, its_codex.home)
                ours = _our_hook_states(arm, its_codex, folder, settings)
                settings = merged(settings, {"hooks": {"state": merged(users, ours)}})
            by_arm[arm.name] = Setup(its_codex, settings)
        yield by_arm


def _require_tools(arm: Arm, reads: Reads, home: Path, folder: Path) -> None:
    offered = offer(Options(edits=arm.edits, reads=reads), home, folder)
    if not offered.tools:
        raise Refusal(f"The arm {arm.name} would measure nothing. {offered.explanation()}")


def _without_servers_on_trial(arms: Sequence[Arm], stored: dict[str, Any]) -> dict[str, Any]:
    """A maintainer is likely to have their own server installed, and the baseline must not get it."""
    servers = {}
    for name, entry in config.servers_in(stored).items():
        command = [entry.get("command"), *config.arguments_of(entry)] if isinstance(entry, dict) else []
        if any(arm.server and (name == arm.server_name or command == arm.server) for arm in arms):
            servers[name] = {"enabled": False}
    return {"mcp_servers": servers}


def _users_hook_states(stored: dict[str, Any], home: Path, arms_home: Path) -> dict[str, Any]:
    """Codex trusts a hook by the path of its file, and would skip the user's in a stand-in for their home."""
    states = {}
    for key, state in table_at(stored, "hooks", "state").items():
        for spelling in (home, home.resolve()):
            if key.startswith(f"{spelling}{os.sep}"):
                states[key.replace(str(spelling), str(arms_home.resolve()), 1)] = state
    return states


def _our_hook_states(arm: Arm, codex: Codex, folder: Path, settings: Mapping[str, Any]) -> dict[str, Any]:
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

"""Codex's config files, and our two entries in them."""

import os
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from codex_file_tools import COMMAND, SERVER_NAME
from codex_file_tools.tomlfile import read_toml

_MODULE = "codex_file_tools"


def codex_home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex").absolute()


def read_config(home: Path) -> dict[str, Any]:
    path = home / "config.toml"
    return read_toml(path) if path.exists() else {}


def own_command() -> list[str]:
    """How to start this installation, whatever PATH is."""
    name = COMMAND + (".exe" if os.name == "nt" else "")
    started_from = [Path(sys.argv[0]).parent] if Path(sys.argv[0]).stem == COMMAND else []
    for folder in (*started_from, Path(sysconfig.get_path("scripts"))):
        if (folder / name).is_file():
            return [os.path.abspath(folder / name)]
    # -P keeps the workspace, where Codex starts the server, off the import path.
    return [sys.executable, "-P", "-m", _MODULE]


def shell_line(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def server_entry(ask: bool = False) -> dict[str, Any]:
    command, *arguments = own_command()
    entry: dict[str, Any] = {
        "command": command,
        "args": [*arguments, "serve"],
        "omit_tools_from": ["deferred"],
        "required": True,
        "default_tools_approval_mode": "auto" if ask else "approve",
        "startup_timeout_sec": 30,
        # Codex hands a server few variables, and this one decides where the settings are.
        "env_vars": ["XDG_CONFIG_HOME"],
    }
    if os.path.isabs(folder := os.environ.get("XDG_CONFIG_HOME", "")):
        entry["env"] = {"XDG_CONFIG_HOME": folder}
    return entry


def gate_hook(mode: str) -> dict[str, Any]:
    command = shell_line([*own_command(), "gate", "--mode", mode])
    return {"matcher": "^(Bash|apply_patch)$", "hooks": [{"type": "command", "command": command, "timeout": 10}]}


def is_our_server(entry: Any) -> bool:
    """Started directly, or by name through `python -m`, uvx and the like. A path among the arguments proves nothing."""
    if not isinstance(entry, dict):
        return False
    program = Path(str(entry.get("command"))).name.removesuffix(".exe")
    return any(word in (COMMAND, _MODULE) for word in (program, *entry.get("args", ())))


def gate_mode(command: Any) -> str | None:
    """hard or soft, if `command` is our gate."""
    program, _, mode = str(command).rpartition(" gate --mode ")
    is_ours = program.rstrip("'\"").removesuffix(".exe").endswith((COMMAND, _MODULE))
    return mode if is_ours and mode in ("hard", "soft") else None


def servers_in(config: dict[str, Any]) -> dict[str, Any]:
    servers = config.get("mcp_servers")
    return servers if isinstance(servers, dict) else {}


def installed_entry(config: dict[str, Any]) -> dict[str, Any] | None:
    entry = servers_in(config).get(SERVER_NAME)
    return entry if is_our_server(entry) else None

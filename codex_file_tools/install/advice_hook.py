"""`advice`: the SessionStart hook by which the plugin, which cannot write to AGENTS.md, gives the advice."""

import sys
from pathlib import Path
from typing import Any

from codex_file_tools.advice import ADVICE
from codex_file_tools.codex import config, layers
from codex_file_tools.install.advice_block import content_of, file_in_force, has_block

# `install --advice off` records the choice under this name, in the env table of our entry.
CHOICE = "CODEX_FILE_TOOLS_ADVICE"


def is_declined(entry: dict[str, Any] | None) -> bool:
    return layers.table_at(entry, "env").get(CHOICE) == "off"


def is_disabled(home: Path, plugin: layers.Plugin) -> bool:
    """Whether the user has switched the hook off in Codex."""
    key = f"{plugin.key}:hooks/hooks.json:session_start:0:0"
    return layers.table_at(layers.user_layer(home).table, "hooks", "state", key).get("enabled") is False


def print_advice() -> None:
    """Codex gives the model what the hook prints."""
    home = config.codex_home()
    entry = config.installed_entry(layers.user_layer(home).table)
    if not is_declined(entry) and not has_block(content_of(file_in_force(home))):
        sys.stdout.buffer.write(f"{ADVICE}\n".encode())

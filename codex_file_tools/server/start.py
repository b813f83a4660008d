"""`serve`: load the settings, answer what Codex is waiting for, and only then load the rest."""

import contextlib
import gc
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from codex_file_tools.codex.config import Options
from codex_file_tools.codex.home import announced_home
from codex_file_tools.codex.presence import announce
from codex_file_tools.errors import Refusal
from codex_file_tools.server.aside import Offer, offer
from codex_file_tools.server.descriptions import DescriptionSet, chosen_set
from codex_file_tools.server.front import Front
from codex_file_tools.server.schemas import tool_list
from codex_file_tools.settings import load_settings

_FASTMCP_ENVIRONMENT = {
    # FastMCP would read ./.env, and the server starts in the workspace.
    "FASTMCP_ENV_FILE": "",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "FASTMCP_LOG_ENABLED": "false",
    "PY_KEY_VALUE_DISABLE_BEARTYPE": "true",
}
_INSTRUCTIONS_WITHOUT_EDITS = "Read text files with read_file. Edit and create them with apply_patch."


def start(options: Options, roots: Sequence[Path] = (), descriptions: str | None = None) -> None:
    for root in roots:
        if not root.is_dir():
            raise Refusal(f"--root {root} is not a folder.")
    settings = load_settings()
    texts = chosen_set(descriptions, settings).filled(settings)
    tools = tool_list(texts)
    home, project = announced_home(), Path.cwd()
    at_first = offer(options, home, project)
    instructions = _instructions(texts, at_first)
    announce(at_first.tools)

    def listing() -> list[dict[str, Any]]:
        offered = offer(options, home, project).tools
        return [tool for tool in tools if tool["name"] in offered]

    with Front(instructions, listing).answering(), _importing_fastmcp():
        from codex_file_tools.codex.profile import default_roots
        from codex_file_tools.server.app import build_server
        from codex_file_tools.server.dispatch import Dispatcher

        folders = [os.path.abspath(root) for root in roots] or default_roots()
        server = build_server(Dispatcher(settings, folders, options), instructions, tools)
    # The banner would ask the network for the newest version.
    server.run(transport="stdio", show_banner=False)


def _instructions(texts: DescriptionSet, offered: Offer) -> str:
    if offered.has_edits:
        return texts.instructions
    if not offered.tools:
        return ""
    has_own_wording = texts.instructions_without_edits != texts.instructions
    return texts.instructions_without_edits if has_own_wording else _INSTRUCTIONS_WITHOUT_EDITS


@contextlib.contextmanager
def _importing_fastmcp() -> Iterator[None]:
    # FastMCP reads its settings when it is imported.
    for name in [name for name in os.environ if name.upper().startswith("FASTMCP_")]:
        del os.environ[name]
    os.environ.update(_FASTMCP_ENVIRONMENT)
    # Importing builds only long-lived objects, so collecting meanwhile is wasted time.
    gc.disable()
    yield
    gc.freeze()
    gc.enable()

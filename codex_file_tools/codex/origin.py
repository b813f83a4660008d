"""Where in Codex's work a call comes from, as far as its `_meta` says."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from codex_file_tools.codex.home import announced_home
from codex_file_tools.codex.profile import sandbox_state


class Origin(NamedTuple):
    """What the client did not send is empty."""

    # Either sign is enough, so that a Codex that renames one field is not taken for another client.
    is_codex: bool
    thread: str
    # The thread up to its next compaction, after which the model no longer has what it read.
    conversation: str
    turn: str
    # The id of the model's own call, which is either this one or a script that may make many.
    item: str
    is_exec: bool
    # The path of one of Codex's helper programs.
    helper: str

    @property
    def script(self) -> str:
        """Empty for a direct function call."""
        return "" if self.item.startswith("fc_") else self.item

    def home(self) -> Path:
        return announced_home(self.helper) or Path(os.path.expanduser("~/.codex"))


def origin_of(meta: Mapping[str, Any]) -> Origin:
    state = sandbox_state(meta)
    turn = meta.get("x-codex-turn-metadata")
    thread = _text(meta, "threadId") or _text(turn, "thread_id")
    return Origin(
        is_codex=turn is not None or (state is not None and bool(thread)),
        thread=thread,
        conversation=_text(meta, "windowId") or thread,
        turn=_text(turn, "turn_id"),
        item=_text(meta, "itemId"),
        is_exec=_text(turn, "turn_trigger") == "exec",
        helper=_text(state, "codexLinuxSandboxExe"),
    )


def _text(table: object, key: str) -> str:
    return str(table.get(key) or "") if isinstance(table, Mapping) else ""

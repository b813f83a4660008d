"""One call of a tool, and what comes of it."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from codex_file_tools.server.approval import Question


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: Mapping[str, Any]
    meta: Mapping[str, Any]
    # The id of the change that the user has just approved.
    approved: str | None = None
    # Whether the user has just cancelled the question, as with Esc.
    is_dismissed: bool = False
    # Codex's home, if the server's environment shows that Codex started it.
    home: Path | None = None
    # Set when the client no longer waits: the user interrupted, or the call timed out.
    cancelled: threading.Event = field(default_factory=threading.Event)


class Reply(NamedTuple):
    """What the model gets."""

    text: str
    failed: bool


class Outcome(NamedTuple):
    reply: Reply
    # What changed, for the person.
    diff: str = ""
    # If there is one, nothing was written yet, and `reply` is for the case that the user cannot be asked.
    question: Question | None = None

"""Asking the user before a change, wherever Codex would ask before a patch."""

import hashlib
import os
from typing import NamedTuple

from codex_file_tools.codex.origin import Origin
from codex_file_tools.codex.transcript import Turn
from codex_file_tools.errors import Refusal
from codex_file_tools.seen.caller import FileChange
from codex_file_tools.server.diff_view import plain_diff

# Codex declines by itself where it may not ask, and that looks the same from here.
DECLINED = (
    "The change was not approved, so nothing was written. Ask the user how to go on, "
    "or if your approval policy allows no questions, use apply_patch."
)
CANNOT_ASK = "This change needs the user's approval, and the client cannot ask for it. Nothing was written."
_LINES_IN_A_SMALL_WINDOW = 12
_END = "[end of diff]"


class Question(NamedTuple):
    text: str
    # Stands for one change of one content, so that a yes covers nothing else.
    change_id: str


class ApprovalNeeded(Exception):
    """Stops a change before it is saved, so that no file stays locked while the user decides."""

    def __init__(self, question: Question) -> None:
        self.question = question


def codex_would_ask(origin: Origin, turn: Turn | None) -> bool:
    """For a change that the sandbox allows. Any other is refused before it comes to this."""
    if not origin.is_codex:
        return False
    if turn is None or turn.approval_policy is None:
        # Under `codex exec` nobody is there to answer.
        return not origin.is_exec
    return turn.asks_before_patches


def require_approval(change: FileChange, cwd: str, approved: str | None) -> None:
    """`approved` is the id from the question that the user said yes to, if one was asked."""
    change_id = _id_of(change)
    if approved is None:
        raise ApprovalNeeded(Question(_question_text(plain_diff(change, cwd)), change_id))
    if approved != change_id:
        raise Refusal(
            f"{change.after.name} changed while the user was deciding, so nothing was written. Read it again and retry."
        )


def _question_text(diff: str) -> str:
    """Codex's terminal interface drops what does not fit its window, and gives no sign of it."""
    if diff.count("\n") <= _LINES_IN_A_SMALL_WINDOW:
        return f"Apply this change?\n{diff}"
    return f"Apply this change? If you do not see {_END} below, your window hides a part of it.\n{diff}\n{_END}"


def _id_of(change: FileChange) -> str:
    before = change.before.digest if change.before else b"no file"
    return hashlib.sha256(before + change.after.digest + os.fsencode(change.real)).hexdigest()

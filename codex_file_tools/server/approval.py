"""Asking the user before each change, for `--ask`."""

import hashlib
import os
from typing import NamedTuple

from codex_file_tools.errors import Refusal
from codex_file_tools.seen.caller import FileChange
from codex_file_tools.server.diff_view import question_with_diff

# Codex declines by itself where it may not ask, and that looks the same from here.
DECLINED = (
    "The change was not approved, so nothing was written. Ask the user how to go on, "
    "or if your approval policy allows no questions, use apply_patch."
)
DISMISSED = (
    "The user cancelled, so nothing was written. Change no file in this turn, by any means. Ask the user how to go on."
)
CANNOT_ASK = "This change needs the user's approval, and the client cannot ask for it. Nothing was written."


class Question(NamedTuple):
    text: str
    # Stands for one change of one content, so that a yes covers nothing else.
    change_id: str


class ApprovalNeeded(Exception):
    """Stops a change before it is saved, so that no file stays locked while the user decides."""

    def __init__(self, question: Question) -> None:
        self.question = question


def require_approval(change: FileChange, cwd: str, approved: str | None) -> None:
    """`approved` is the id from the question that the user said yes to, if one was asked."""
    change_id = _id_of(change)
    if approved is None:
        raise ApprovalNeeded(Question(question_with_diff(change, cwd), change_id))
    if approved != change_id:
        raise Refusal(
            f"{change.after.name} changed while the user was deciding, so nothing was written. Read it again and retry."
        )


def _id_of(change: FileChange) -> str:
    before = change.before.digest if change.before else b"no file"
    return hashlib.sha256(before + change.after.digest + os.fsencode(change.real)).hexdigest()

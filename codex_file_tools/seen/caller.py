"""Who makes a call: all that the three operations need to know about it."""

from collections.abc import Callable
from dataclasses import dataclass

from codex_file_tools.disk.access import Access
from codex_file_tools.seen.journal import Journal
from codex_file_tools.text.document import Document


@dataclass(frozen=True)
class FileChange:
    """An edit or a write that is worked out, but not yet saved. `before` is None for a new file."""

    real: str
    before: Document | None
    after: Document


@dataclass(frozen=True)
class Caller:
    access: Access
    # The guard remembers what each conversation has seen.
    conversation: str = ""
    # The same for all calls that the model made in one go, or empty if that is not known.
    script: str = ""
    # How long a reply may be before the client cuts it, if that is known.
    reply_bytes: int | None = None
    # Called just before a change is saved. It raises to stop the change.
    confirm: Callable[[FileChange], None] = lambda _change: None
    # The guard adds each file that this call shows lines of. They count as seen once the reply is known to have
    # reached the model. None where that cannot be known, and they count at once.
    awaiting_delivery: set[str] | None = None
    journal: Journal | None = None

"""Who makes a call: all that the three operations need to know about it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from codex_file_tools.disk.access import Access
from codex_file_tools.text.document import Document


@dataclass(frozen=True)
class FileChange:
    """An edit or a write that is worked out, but not yet saved. `before` is None for a new file."""

    real: str
    before: Document | None
    after: Document


class Recollection(NamedTuple):
    """What an earlier server knew of a file."""

    # The guard's mark for each line, or None if the file has changed since.
    marks: bytes | None
    outdated: bool
    # Gives the tool outputs that the model received after the marks were made.
    outputs: Callable[[], list[str]]


class Journal(Protocol):
    """Keeps what one conversation has seen beyond the end of this server."""

    def save(self, real: str, digest: bytes, marks: bytes, outdated: bool) -> None: ...

    def recollect(self, real: str, document: Document) -> Recollection | None: ...


def _allow(change: FileChange) -> None:
    pass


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
    confirm: Callable[[FileChange], None] = _allow
    # The guard adds each file that this call shows lines of. They count as seen once the reply is known to have
    # reached the model. None where that cannot be known, and they count at once.
    awaiting_delivery: set[str] | None = None
    journal: Journal | None = None

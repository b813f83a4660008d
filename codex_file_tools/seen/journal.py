"""What a conversation has seen, kept on disk so that it outlasts `codex resume`.

One file for each conversation, in the user's state folder. It holds line counts and keyed hashes of whole files: no
text, no path, and no hash of a line. The key is the conversation's random id, which is not stored. So even the content
of a one-line file cannot be found by guessing. Any failure here only means that files must be read again.
"""

import contextlib
import hashlib
import hmac
import json
import os
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, Protocol

import platformdirs

from codex_file_tools import COMMAND
from codex_file_tools.disk.opening import OPEN_FLAGS
from codex_file_tools.text.document import Document

MAX_BYTES = 256 << 10
MAX_JOURNALS = 200
MAX_AGE_SECONDS = 30 * 24 * 60 * 60
_NAME = re.compile(r"[0-9a-f]{32}\.jsonl")
# A run of lines that have the same mark. An alternative for each mark is far faster than a back-reference.
_RUN = re.compile(rb"\x00+|\x01+|\x02+|\x03+")


class _Entry(NamedTuple):
    """One line of the journal. The last one for a file counts."""

    file: str
    content: str
    # Pairs of a mark and how many lines in a row have it.
    runs: list[list[int]]
    outdated: bool
    # Where in the transcript to look for replies that were still on their way to the model.
    position: int


class Recollection(NamedTuple):
    """What an earlier server knew of a file."""

    # The guard's mark for each line, or None if the file has changed since.
    marks: bytes | None
    outdated: bool
    # Gives the tool outputs that the model received after the marks were made.
    outputs: Callable[[], list[str]]


class Outputs(Protocol):
    """The client's own record of the tool outputs that the model has received."""

    # The outputs that the model has not received yet all lie after this position.
    response_position: int

    def delivered_since(self, position: int) -> list[str]: ...


def journal_folder() -> Path:
    return platformdirs.user_state_path(COMMAND, appauthor=False) / "seen"


class Journal:
    """The guard saves under its own lock."""

    def __init__(self, conversation: str, transcript: Outputs) -> None:
        self._key = conversation.encode(errors="replace")
        self._transcript = transcript
        self._path = journal_folder() / f"{self._hash(b'name')}.jsonl"
        # The line for each file, with the most recent last.
        self._lines: dict[str, bytes] = {}
        # A relative state folder would lie in the workspace.
        if self._path.is_absolute():
            with contextlib.suppress(OSError):
                self._load()

    def save(self, real: str, digest: bytes, marks: bytes, outdated: bool) -> None:
        runs = [[marks[run.start()], run.end() - run.start()] for run in _RUN.finditer(marks)]
        file = self._hash(os.fsencode(real))
        entry = _Entry(file, self._hash(digest), runs, outdated, self._transcript.response_position)
        line = json.dumps(entry, separators=(",", ":")).encode() + b"\n"
        earlier = self._lines.pop(file, None)
        self._lines[file] = line
        if line != earlier and self._path.is_absolute():
            with contextlib.suppress(OSError):
                self._write()

    def recollect(self, real: str, document: Document) -> Recollection | None:
        line = self._lines.get(self._hash(os.fsencode(real)))
        if line is None:
            return None
        try:
            entry = _Entry(*json.loads(line))
            line_count = sum(max(count, 0) for _, count in entry.runs)
            if entry.content != self._hash(document.digest) or line_count != len(document.lines):
                return Recollection(None, outdated=True, outputs=list)
            marks = b"".join(bytes([mark]) * count for mark, count in entry.runs)
            position = int(entry.position)
        except (TypeError, ValueError):
            return None
        return Recollection(marks, bool(entry.outdated), lambda: self._transcript.delivered_since(position))

    def _hash(self, data: bytes) -> str:
        return hmac.new(self._key, data, hashlib.sha256).hexdigest()[:32]

    def _load(self) -> None:
        if not self._path.exists():
            os.makedirs(self._path.parent, 0o700, exist_ok=True)
            _remove_old_journals(self._path.parent)
            return
        with open(os.open(self._path, os.O_RDONLY | OPEN_FLAGS), "rb") as file:
            for line in (file.read(MAX_BYTES) or b"").splitlines():
                with contextlib.suppress(ValueError, LookupError, TypeError, RecursionError):
                    self._lines[json.loads(line)[0]] = line + b"\n"

    def _write(self) -> None:
        size = sum(map(len, self._lines.values()))
        while size > MAX_BYTES:
            size -= len(self._lines.pop(next(iter(self._lines))))
        # A new file, so that a link planted under this name is not written through.
        self._path.unlink(missing_ok=True)
        with open(os.open(self._path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | OPEN_FLAGS, 0o600), "wb") as file:
            file.writelines(self._lines.values())


def _remove_old_journals(folder: Path) -> None:
    journals = [path for path in folder.iterdir() if _NAME.fullmatch(path.name)]
    newest_first = sorted(((path.lstat().st_mtime, path) for path in journals), reverse=True)
    for rank, (changed_at, path) in enumerate(newest_first, 1):
        if rank >= MAX_JOURNALS or time.time() - changed_at > MAX_AGE_SECONDS:
            # Another server may be clearing up too.
            path.unlink(missing_ok=True)

"""A file's text as the model sees it, tied to the bytes that it came from."""

from __future__ import annotations

import codecs
import contextlib
import hashlib
import re
import unicodedata
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from codex_file_tools.errors import Refusal
from codex_file_tools.text.encoding import UNDECODABLE, BinaryFile, Encoding, detect, displayable
from codex_file_tools.text.lines import Lines
from codex_file_tools.text.notebook import Notebook

_LINE_END = re.compile(r"\r\n?|\n")


class Change(NamedTuple):
    """`text[start:end]` becomes `new`."""

    start: int
    end: int
    new: str


def with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def occurrences(text: str, wanted: str, overlapping: bool = False, start: int = 0) -> Iterator[int]:
    while (start := text.find(wanted, start)) >= 0:
        yield start
        start += 1 if overlapping else len(wanted)


def describe(character: str) -> str:
    return f"U+{ord(character):04X} {unicodedata.name(character, '')}".rstrip()


class Document:
    """`text` has no BOM and ends each line with \\n. Lines are indexed from 0."""

    # `text` is a notebook's cells, and not its JSON.
    is_cells = False

    def __init__(self, data: bytes, encoding: Encoding, name: str) -> None:
        self.data = data
        self.encoding = encoding
        self.name = name
        # Half a UTF-16 unit at the end, as `echo >>` leaves it, is kept but not shown.
        spare = len(data) % len(" ".encode(encoding.codec))
        try:
            self._decoded = encoding.decode(data[len(encoding.bom) : len(data) - spare])
        except UnicodeDecodeError as error:
            raise BinaryFile(name) from error
        self.text = displayable(with_newlines(self._decoded))

    @classmethod
    def load(cls, data: bytes, name: str, encodings: Sequence[str] = ()) -> Document:
        return cls(data, detect(data, name, encodings), name).as_read()

    @classmethod
    def from_utf8(cls, data: bytes, name: str) -> Document:
        """For content whose encoding is known, so that nothing is guessed."""
        return cls(data, Encoding(bom=codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""), name)

    def as_read(self) -> Document:
        """A notebook is read as its cells, unless it is malformed."""
        if self.name.lower().endswith(".ipynb") and not self.is_cells:
            with contextlib.suppress(ValueError):
                return _Cells(self, Notebook(self.text))
        return self

    def revealing(self, is_wanted: Callable[[str], bool]) -> Document:
        """For a search: the same lines, with those of a notebook's folded lines that it wants."""
        return self

    def line_endings(self) -> set[str]:
        return set(_LINE_END.findall(self._decoded))

    @cached_property
    def digest(self) -> bytes:
        return hashlib.sha256(self.data).digest()

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text)

    @property
    def starts(self) -> array[int]:
        """Where each line starts in `text`, and where one more would."""
        return self.lines.starts

    def line_at(self, position: int) -> int:
        return max(0, min(bisect_right(self.starts, position), len(self.lines)) - 1)

    def lines_of(self, start: int, end: int) -> range:
        return range(self.line_at(start), self.line_at(max(start, end - 1)) + 1)

    @cached_property
    def _has_stray_bytes(self) -> bool:
        return self.text.count(UNDECODABLE) > self._decoded.count(UNDECODABLE)

    def changed(self, changes: Iterable[Change]) -> Document:
        """Apply changes, given in order. Every byte outside them is copied, never encoded again."""
        changes = list(changes)
        result = Document(self._spliced(changes), self.encoding, self.name)
        if not _consists_of(result.text, self._pieces_after(changes)):
            raise Refusal(
                f"The new text would not read back as given in {self.name} ({self.encoding.codec}): it would merge "
                "with a stray byte or line ending beside it. Include the neighbouring character in the change."
            )
        return result

    def _spliced(self, changes: Sequence[Change]) -> bytes:
        old, pieces = memoryview(self.data), []
        cursor = _Cursor(self.data, self._decoded, self.encoding)
        byte_from = text_from = 0
        for start, end, new in changes:
            pieces.append(bytes(old[byte_from : cursor.advance(start - text_from)]))
            pieces.append(self.encode(new.replace("\n", cursor.line_ending()) if "\n" in new else new))
            byte_from, text_from = cursor.advance(end - start), end
        return b"".join([*pieces, old[byte_from:]])

    def _pieces_after(self, changes: Sequence[Change]) -> Iterator[str]:
        position = 0
        for start, end, new in changes:
            yield self.text[position:start]
            yield new
            position = end
        yield self.text[position:]

    def encode(self, text: str) -> bytes:
        if UNDECODABLE in text and self._has_stray_bytes:
            raise Refusal(
                f"U+FFFD in {self.name} stands for a byte that does not decode, and cannot be written anew. "
                "Leave it where it is, or replace it with the real character."
            )
        try:
            return text.encode(self.encoding.codec)
        except UnicodeEncodeError as error:
            character = text[error.start]
            raise Refusal(
                f"{self.name} is in {self.encoding.codec}{' (a guess)' if self.encoding.guessed else ''}, which cannot "
                f"hold {character} ({describe(character)}). Use an escape or another character, or convert the file."
            ) from error


class _Cells(Document):
    is_cells = True

    def __init__(self, stored: Document, notebook: Notebook, reveals: Callable[[str], bool] | None = None) -> None:
        self.data = stored.data
        self.encoding = stored.encoding
        self.name = stored.name
        self.text = self._decoded = notebook.view(reveals)
        self._stored = stored
        self._notebook = notebook

    def revealing(self, is_wanted: Callable[[str], bool]) -> Document:
        return _Cells(self._stored, self._notebook, is_wanted)

    def changed(self, changes: Iterable[Change]) -> Document:
        text = "".join(self._pieces_after(list(changes)))
        if text.lstrip().startswith("{"):
            return self._replaced_by_json(text)
        view = text if text.endswith("\n") else f"{text}\n"
        result = self._stored.changed(map(Change._make, self._notebook.splices(view))).as_read()
        if result.text != view:
            raise Refusal(f"The new text would not read back as given in the cells of {self.name}. Use the shell.")
        return result

    def _replaced_by_json(self, text: str) -> Document:
        """The result stays JSON, so that whoever approves it sees all that is written."""
        try:
            self._notebook.require_kept_by(Notebook(text))
        except ValueError:
            raise Refusal(f"Nothing was written: {self.name} would no longer be a notebook in valid JSON.") from None
        return self._stored.changed([Change(0, len(self._stored.text), text)])


def _consists_of(text: str, pieces: Iterable[str]) -> bool:
    """Like `text == "".join(pieces)`, without a second copy of a large text."""
    position = 0
    for piece in pieces:
        if not text.startswith(piece, position):
            return False
        position += len(piece)
    return position == len(text)


class _Cursor:
    """Walks forward through a document's text and its bytes together."""

    def __init__(self, data: bytes, decoded: str, encoding: Encoding) -> None:
        self._data = data
        self._decoded = decoded
        self._encoding = encoding
        self._character = 0
        self._byte = len(encoding.bom)
        self._ending = ""
        self._ending_at = -1

    def advance(self, count: int) -> int:
        """Move past `count` characters of text, in which a CRLF is one. Returns the byte offset."""
        start = self._character
        # Each CRLF that was passed took one character more, which must be made up.
        while count:
            end = self._character + count
            count = self._decoded.count("\r\n", self._character, end + 1)
            if self._decoded.startswith("\r\n", end - 1):
                end, count = end + 1, count - 1
            self._character = end
        self._skip(self._decoded[start : self._character])
        return self._byte

    def line_ending(self) -> str:
        """The current line's ending; on a last line that has none, the previous line's."""
        if self._ending_at < self._character:
            found = _LINE_END.search(self._decoded, self._character)
            self._ending = found[0] if found else self._last_ending()
            self._ending_at = found.start() if found else len(self._decoded)
        return self._ending

    def _last_ending(self) -> str:
        last = max(self._decoded.rfind("\n"), self._decoded.rfind("\r"))
        if last < 0:
            return "\n"
        return "\r\n" if self._decoded.endswith("\r\n", 0, last + 1) else self._decoded[last]

    def _skip(self, text: str) -> None:
        encoded = text.encode(self._encoding.codec, self._encoding.errors)
        if self._data.startswith(encoded, self._byte):
            self._byte += len(encoded)
        elif len(text) > 1:
            self._skip(text[: len(text) // 2])
            self._skip(text[len(text) // 2 :])
        else:
            # cp932, Big5 and EUC-JP spell some characters in two ways; measure the one that is there.
            spellings = (self._data[self._byte : self._byte + width] for width in range(1, 5))
            self._byte += next((len(s) for s in spellings if self._encoding.decode(s) == text), len(encoded))

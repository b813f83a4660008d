"""A reply under construction: numbered lines and notes, within a number of bytes."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence

from codex_file_tools.seen.guard import SEEN, SEEN_IN_PART, Knowledge
from codex_file_tools.settings import Settings
from codex_file_tools.text.numbering import numbered

# The characters of a clipped line that are shown.
STRETCH = 400
# What a page keeps for the file's name and for notes, beside its longest line.
_NOTE_BYTES = 500
# What a refusal keeps for the note that follows its lines.
_LAST_NOTE_BYTES = 200
_ELLIPSIS = "…"


def size_of(text: str) -> int:
    """The bytes that `text` takes as a line of a reply."""
    if text.isascii():
        return len(text) + 1
    # A stray byte in a file's name is sent as U+FFFD, which has the size of the surrogate that stands for it.
    return len(text.encode(errors="surrogatepass")) + 1


def shortened(text: str, size: int) -> str:
    """`text`, cut if need be to take at most `size` bytes of a reply."""
    if size_of(text) <= size:
        return text
    room = size - size_of(_ELLIPSIS)
    if room <= 0:
        return ""
    return text.encode(errors="replace")[:room].decode(errors="ignore") + _ELLIPSIS


def fitted(notes: Sequence[str], room: int) -> str:
    """The notes in `room` bytes. The longest give way, so that each is there."""
    short = {}
    for number, note in enumerate(sorted(notes, key=size_of)):
        short[note] = shortened(note, room // (len(notes) - number))
        room -= size_of(short[note])
    return "\n".join(short[note] for note in notes if short[note])


def clipped(line: str, column: int, width: int = STRETCH, skipped: int = 0) -> str:
    """The part of a long line around `column`, and a note that says so. `line` may lack `skipped` first characters."""
    start = max(0, min(column - width // 2, len(line) - width))
    end = min(start + width, len(line))
    before = _ELLIPSIS if skipped + start > 0 else ""
    after = _ELLIPSIS if end < len(line) else ""
    note = f"[line clipped to characters {skipped + start + 1}-{skipped + end}; `find` shows any other part]"
    return f"{before}{line[start:end]}{after} {note}"


class Page:
    def __init__(self, settings: Settings, size: int | None = None) -> None:
        self.settings = settings
        self.bytes_left = settings.page_bytes if size is None else size
        self._parts: list[str] = []

    def __str__(self) -> str:
        return "\n".join(self._parts)

    @property
    def longest_line(self) -> int:
        """In bytes. A longer line is never shown whole."""
        return self.settings.page_bytes - _NOTE_BYTES

    def overflows(self, line: str) -> bool:
        return len(line) > self.longest_line or len(line.encode()) > self.longest_line

    @contextlib.contextmanager
    def keeping(self, size: int) -> Iterator[None]:
        """Keep `size` bytes free for what is added afterwards."""
        self.bytes_left -= size
        try:
            yield
        finally:
            self.bytes_left += size

    def note(self, text: str) -> None:
        """Add text, whether or not it fits."""
        if text:
            self._parts.append(text)
            self.bytes_left -= size_of(text)

    def note_what_fits(self, text: str) -> None:
        self.note(shortened(text, self.bytes_left))

    def numbered(self, index: int, text: str, always: bool = False) -> str:
        return numbered(index, text, always or self.settings.line_numbers == "all")

    def line(self, index: int, text: str, knowledge: Knowledge | None, *, is_whole: bool, with_number: bool) -> bool:
        """Show `text` as line `index` of a file, and mark it as seen. False if it does not fit."""
        shown = self.numbered(index, text, always=with_number or not is_whole)
        size = size_of(shown)
        if size > self.bytes_left:
            return False
        self._parts.append(shown)
        self.bytes_left -= size
        if knowledge:
            knowledge.mark(range(index, index + 1), SEEN if is_whole else SEEN_IN_PART)
        return True

    def scattered(
        self, lines: Sequence[str], wanted: Sequence[int], knowledge: Knowledge, columns: Mapping[int, int]
    ) -> int | None:
        """Show the `wanted` lines of a file, and clip one that overflows around its column.

        Returns the line at which the page filled up, if it did.
        """
        # Numbers point out the lines in question only while those are the few.
        pointed_out = columns if len(columns) < len(wanted) / 2 else {}
        previous = None
        with self.keeping(_LAST_NOTE_BYTES):
            for count, index in enumerate(wanted):
                text = lines[index]
                is_whole = not self.overflows(text)
                if not is_whole:
                    text = clipped(text, columns.get(index, 0))
                with_number = previous != index - 1 or index in pointed_out
                if count == self.settings.page_lines:
                    return index
                if not self.line(index, text, knowledge, is_whole=is_whole, with_number=with_number):
                    return index
                previous = index
        return None

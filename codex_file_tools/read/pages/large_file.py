"""Reading a file too large to edit, in constant memory."""

import io
import time
from collections.abc import Iterator, Sequence
from typing import BinaryIO, NamedTuple

from codex_file_tools.page import STRETCH, Page, clipped
from codex_file_tools.read import tuning
from codex_file_tools.read.files.listing import heading
from codex_file_tools.read.patterns import Pattern
from codex_file_tools.read.query import Query
from codex_file_tools.text.encoding import detect

_CHUNK = 1 << 18
_SAMPLE_BYTES = 1 << 20
# A line longer than a chunk is searched in pieces, which share so many characters.
_OVERLAP = 8_000
_LAST_NOTES_BYTES = 200


class _Piece(NamedTuple):
    """Whole lines, or a part of one very long line."""

    text: str
    first_line: int
    # Where in its line the text starts.
    column: int


class LargeFile:
    def __init__(self, file: BinaryIO, name: str, encodings: Sequence[str]) -> None:
        self._file = file
        self.name = name
        self.encoding = detect(file.read(_SAMPLE_BYTES) + file.readline(_CHUNK), name, encodings)

    def first_line(self, query: Query) -> int:
        """Only an offset from the end needs the lines counted beforehand."""
        if query.is_from_the_end:
            _, total = self.lines(0, 0, 0)
            return query.first_line(self.name, total)
        return (query.offset or 1) - 1

    def lines(self, first: int, count: int, characters: int) -> tuple[list[str], int]:
        """Up to `count` lines from `first`, cut off after about `characters`; and the file's number of lines."""
        passed = 0
        kept = ""
        last_chunk = "\n"
        for chunk in self._chunks():
            newlines = chunk.count("\n")
            if passed + newlines >= first and len(kept) < characters:
                to_skip = max(0, first - passed)
                kept += chunk.split("\n", to_skip)[-1]
            passed += newlines
            last_chunk = chunk
        total = passed if last_chunk.endswith("\n") else passed + 1
        return kept.split("\n", count)[: min(count, total - first)], total

    def search(self, patterns: Sequence[Pattern], query: Query, page: Page) -> None:
        """Show each line with a hit."""
        first = self.first_line(query)
        stop = first + query.limit if query.limit and query.offset is not None else None
        page.note_what_fits(heading(self.name, page))
        found: set[Pattern] = set()
        with page.keeping(_LAST_NOTES_BYTES):
            stopped = self._show_hits(patterns, first, stop, page, found, most=query.limit or page.settings.page_lines)
        if stopped:
            page.note_what_fits(stopped)
        elif missed := [pattern.quoted for pattern in patterns if pattern not in found]:
            page.note_what_fits(f"[no {', '.join(missed)}{' in those lines' if query.offset is not None else ''}]")
        page.note_what_fits(self.encoding.note())

    def _show_hits(
        self, patterns: Sequence[Pattern], first: int, stop: int | None, page: Page, found: set[Pattern], most: int
    ) -> str:
        """Returns a note if the search stopped early."""
        deadline = time.monotonic() + tuning.SEARCH_SECONDS
        shown: list[int] = []
        for piece in self._pieces():
            if stop is not None and piece.first_line >= stop:
                break
            if piece.first_line + piece.text.count("\n") < first:
                continue
            try:
                hits = sorted(_hits_in(piece, patterns, deadline), key=lambda hit: hit.line)
            except TimeoutError:
                return f"[the search took too long, and stopped at line {piece.first_line + 1}]"
            for hit in hits:
                if hit.line < first or (stop is not None and hit.line >= stop):
                    continue
                found.add(hit.pattern)
                if shown and shown[-1] == hit.line:
                    continue
                is_full = len(shown) == most
                if is_full or not page.line(hit.line, hit.shown(page), None, is_whole=True, with_number=True):
                    return f"[more hits follow; next offset={hit.line + 1}]"
                shown.append(hit.line)
        return ""

    def _pieces(self) -> Iterator[_Piece]:
        line = column = 0
        unfinished = ""
        for chunk in self._chunks():
            text = unfinished + chunk
            end = text.rfind("\n") + 1
            if end:
                yield _Piece(text[:end], line, column)
                line += text.count("\n")
                column = 0
                unfinished = text[end:]
            elif len(text) > _CHUNK:
                yield _Piece(text, line, column)
                column += len(text) - _OVERLAP
                unfinished = text[-_OVERLAP:]
            else:
                unfinished = text
        if unfinished:
            yield _Piece(unfinished, line, column)

    def _chunks(self) -> Iterator[str]:
        self._file.seek(len(self.encoding.bom))
        text = io.TextIOWrapper(self._file, self.encoding.codec, "replace", newline=None)
        try:
            while chunk := text.read(_CHUNK):
                yield chunk
        finally:
            # Otherwise the wrapper would close the file.
            if not self._file.closed:
                text.detach()


class _Hit(NamedTuple):
    pattern: Pattern
    line: int
    # As much of the line as its piece holds, and where in that the hit is.
    text: str
    column: int
    # The characters of the line that came before the piece.
    skipped: int

    def shown(self, page: Page) -> str:
        if not self.skipped and len(self.text) <= tuning.ORDINARY_LINE and not page.overflows(self.text):
            return self.text
        return clipped(self.text, self.column, min(STRETCH, page.settings.page_bytes // 10), self.skipped)


def _hits_in(piece: _Piece, patterns: Sequence[Pattern], deadline: float) -> Iterator[_Hit]:
    """The first hit of each pattern in each line."""
    text = piece.text
    for pattern in patterns:
        position = 0
        line = piece.first_line
        while position < len(text):
            span = pattern.search(text, position, len(text), deadline)
            if span is None or (span.start == len(text) and text.endswith("\n")):
                break
            start = text.rfind("\n", 0, span.start) + 1
            end = text.find("\n", span.start)
            if end < 0:
                end = len(text)
            line += text.count("\n", position, start)
            yield _Hit(pattern, line, text[start:end], span.start - start, piece.column if start == 0 else 0)
            position = end + 1
            line += 1

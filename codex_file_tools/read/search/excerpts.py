"""The lines that a search has chosen of one file: what they cost, and how they are shown."""

from collections.abc import Iterable, Iterator

from codex_file_tools.page import STRETCH, Page, clipped, size_of
from codex_file_tools.read import tuning
from codex_file_tools.read.files.listing import heading
from codex_file_tools.read.pages.folding import folded
from codex_file_tools.read.search.hits import Hit, SearchedFile
from codex_file_tools.seen.guard import Knowledge

# Stands where lines are skipped, unless the numbers show that anyway.
_GAP = "…"
# What a run of lines may add to a reply: its first number, a gap, or its place in the note on lines shown above.
_RUN_BYTES = 20
_ABOVE_NOTE_BYTES = 20
_MORE_IN_LINE = " [more hits in this line; use a longer text]"


class Excerpts:
    def __init__(self, file: SearchedFile, hits: Iterable[Hit], knowledge: Knowledge, page: Page) -> None:
        self.file = file
        self.chosen: set[int] = set()
        # Notes that stand above a line, and notes that follow the file's lines.
        self.labels: dict[int, str] = {}
        self.notes: list[str] = []
        self._knowledge = knowledge
        self._shown_above = frozenset(knowledge.shown_in_script)
        self._page = page
        self._hits_by_line: dict[int, list[Hit]] = {}
        for hit in hits:
            self._hits_by_line.setdefault(hit.line, []).append(hit)
        self._texts: dict[int, str] = {}

    def new_among(self, lines: Iterable[int]) -> list[int]:
        """Those of `lines` that the reply would have to add."""
        return [line for line in lines if line not in self.chosen and line not in self._shown_above]

    def weight(self, lines: Iterable[int]) -> int:
        """What showing `lines` too would add, in ordinary lines."""
        return sum(1 + len(self._text(line)) // tuning.CHARACTERS_PER_LINE for line in self.new_among(lines))

    def cost(self, lines: Iterable[int]) -> int:
        """The most bytes that showing `lines` too would add."""
        lines = sorted(set(lines) - self.chosen)
        new = self.new_among(lines)
        above = [line for line in lines if line in self._shown_above]
        size = sum(size_of(self._page.numbered(line, self._text(line), self._has_number(line))) for line in new)
        size += _RUN_BYTES * (len(list(_runs(new))) + len(list(_runs(above))))
        if not self.chosen:
            size += size_of(self._heading()) + size_of(self.file.document.encoding.note()) + _ABOVE_NOTE_BYTES
        return size

    def show(self) -> None:
        page = self._page
        page.note_what_fits(self._heading())
        if above := sorted(self.chosen & self._shown_above):
            spans = (f"{run.start + 1}-{run.stop}" if len(run) > 1 else str(run.stop) for run in _runs(above))
            page.note_what_fits(f"[shown above: {', '.join(spans)}]")
        last_had_number = True
        for run in _runs(self._lines_to_show()):
            if not last_had_number:
                page.note_what_fits(_GAP)
            for line in run:
                page.note_what_fits(self.labels.get(line, ""))
                last_had_number = line == run.start or self._has_number(line)
                page.line(
                    line, self._text(line), self._knowledge, is_whole=self._is_whole(line), with_number=last_had_number
                )
        for note in (*self.notes, self.file.document.encoding.note()):
            page.note_what_fits(note)

    def _lines_to_show(self) -> list[int]:
        """An empty line between two runs costs less than a gap and a number."""
        lines = self.chosen - self._shown_above
        between = [line + 1 for line in lines if line + 2 in lines and line + 1 not in self._shown_above]
        return sorted(lines.union(line for line in between if not self.file.document.lines[line]))

    def _heading(self) -> str:
        return heading(self.file.document.name, self._page)

    def _has_number(self, line: int) -> bool:
        return line in self._hits_by_line or not self._is_whole(line)

    def _is_whole(self, line: int) -> bool:
        return self._text(line) == self.file.document.lines[line]

    def _text(self, line: int) -> str:
        if line not in self._texts:
            whole = self.file.document.lines[line]
            text = folded(whole)
            is_ordinary = len(text) <= tuning.ORDINARY_LINE and size_of(text) <= self._page.settings.page_bytes // 2
            self._texts[line] = text if is_ordinary else self._around_hits(line, whole)
        return self._texts[line]

    def _around_hits(self, line: int, whole: str) -> str:
        """Of a very long line, a part for the first hit of each pattern, and then for further hits."""
        page_bytes = self._page.settings.page_bytes
        # A character takes up to 4 bytes, and one line should not take over half of the page.
        width = min(STRETCH, page_bytes // 12)
        most = max(1, min(tuning.PARTS_OF_A_LINE, page_bytes // (12 * width)))
        hits = self._hits_by_line.get(line, [])
        in_turn = sorted((turn, span.start) for hit in hits for turn, span in enumerate(hit.spans))
        columns: list[int] = []
        for _, column in in_turn:
            if all(abs(column - other) > width // 3 for other in columns):
                columns.append(column)
        parts = [clipped(whole, column, width) for column in sorted(columns[:most]) or [0]]
        text = f"\n{line + 1}|".join(parts)
        return text + _MORE_IN_LINE if len(columns) > most else text


def _runs(lines: Iterable[int]) -> Iterator[range]:
    """Sorted lines, as runs without a gap."""
    run = range(0)
    for line in lines:
        if run and line == run.stop:
            run = range(run.start, line + 1)
            continue
        if run:
            yield run
        run = range(line, line + 1)
    if run:
        yield run

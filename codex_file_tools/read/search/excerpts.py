"""The lines that a search has chosen: what they cost, and how they are shown."""

from collections.abc import Iterable, Sequence

from codex_file_tools.page import STRETCH, Page, clipped, size_of
from codex_file_tools.read import tuning
from codex_file_tools.read.files.listing import heading
from codex_file_tools.read.generated import generated_note
from codex_file_tools.read.pages.folding import folded
from codex_file_tools.read.search.hits import Hit, SearchedFile
from codex_file_tools.read.search.labels import label_of
from codex_file_tools.read.search.ranks import Rank
from codex_file_tools.seen.guard import Knowledge

# Stands where lines are skipped, unless the numbers show that anyway.
_GAP = "…"
# What a run of lines may add to a reply: its first number and a gap, and a label if it has a hit.
_RUN_BYTES = 16
_LABEL_BYTES = 80


class Excerpts:
    """The chosen lines of one file."""

    def __init__(self, file: SearchedFile, hits: Iterable[Hit], page: Page) -> None:
        self.file = file
        self.chosen: set[int] = set()
        self._page = page
        self._hits_by_line: dict[int, list[Hit]] = {}
        for hit in hits:
            self._hits_by_line.setdefault(hit.line, []).append(hit)
        self._texts: dict[int, str] = {}

    def cost(self, new: set[int]) -> int:
        """The most bytes that showing these lines too would add."""
        size = sum(size_of(self._page.numbered(line, self._text(line), self._has_number(line))) for line in new)
        runs = sum(line - 1 not in new and line - 1 not in self.chosen for line in new)
        size += _RUN_BYTES * runs + _LABEL_BYTES * min(runs, len(new & self._hits_by_line.keys()))
        if not self.chosen:
            size += sum(map(size_of, self._head()))
        return size

    def show(self, knowledge: Knowledge) -> None:
        page = self._page
        for note in self._head():
            page.note_what_fits(note)
        labelled: set[range] = set()
        last_had_number = True
        for run in _runs(sorted(self.chosen)):
            first_hit = next((line for line in run if line in self._hits_by_line), None)
            label = ""
            if first_hit is not None:
                hit = self._hits_by_line[first_hit][0]
                label = label_of(hit, self.chosen, labelled)
            page.note_what_fits(label or ("" if last_had_number else _GAP))
            for line in run:
                last_had_number = line == run.start or self._has_number(line)
                page.line(line, self._text(line), knowledge, is_whole=self._is_whole(line), with_number=last_had_number)

    def _head(self) -> list[str]:
        document = self.file.document
        return [heading(document.name, self._page), generated_note(document, self.chosen), document.encoding.note()]

    def _has_number(self, line: int) -> bool:
        return line in self._hits_by_line or not self._is_whole(line)

    def _is_whole(self, line: int) -> bool:
        return self._text(line) == self.file.document.lines[line]

    def _text(self, line: int) -> str:
        if line not in self._texts:
            whole = self.file.document.lines[line]
            text = folded(whole)
            longest = STRETCH if self.file.rank is Rank.DATA else tuning.ORDINARY_LINE
            is_ordinary = len(text) <= longest and size_of(text) <= self._page.settings.page_bytes // 2
            self._texts[line] = text if is_ordinary else self._around_hits(line, whole)
        return self._texts[line]

    def _around_hits(self, line: int, whole: str) -> str:
        """Of a very long line, a part for the first match of each pattern."""
        # A character takes up to 4 bytes, and one line should not take over half of the page.
        columns = sorted({hit.spans[0].start for hit in self._hits_by_line.get(line, [])}) or [0]
        width = min(STRETCH // 2, self._page.settings.page_bytes // (12 * len(columns)))
        return f"\n{line + 1}|".join(clipped(whole, column, width) for column in columns)


class Selection:
    """The chosen lines of all files, within the bytes and lines of one reply."""

    def __init__(self, hits: Iterable[Hit], page: Page, most_lines: int | None) -> None:
        hits_by_file: dict[SearchedFile, list[Hit]] = {}
        for hit in hits:
            hits_by_file.setdefault(hit.file, []).append(hit)
        self._excerpts = {file: Excerpts(file, own, page) for file, own in hits_by_file.items()}
        self._bytes_left = page.bytes_left
        self._lines_left = page.bytes_left if most_lines is None else most_lines

    @property
    def excerpts(self) -> list[Excerpts]:
        chosen = (excerpts for excerpts in self._excerpts.values() if excerpts.chosen)
        return sorted(chosen, key=lambda excerpts: (excerpts.file.rank, excerpts.file.real))

    def has(self, hit: Hit) -> bool:
        return hit.line in self._excerpts[hit.file].chosen

    def take(self, file: SearchedFile, lines: Iterable[int]) -> bool:
        """Choose all of `lines` if they fit, and otherwise none."""
        excerpts = self._excerpts[file]
        new = {line for line in lines if line in file.window} - excerpts.chosen
        if len(new) > self._lines_left or (size := excerpts.cost(new)) > self._bytes_left:
            return False
        self._bytes_left -= size
        self._lines_left -= len(new)
        excerpts.chosen |= new
        return True

    def take_what_fits(self, file: SearchedFile, lines: Sequence[int], sharers: int) -> Sequence[int]:
        """Choose the first of `lines`, up to an even share of the room and a page's length. Returns the others."""
        bytes_kept = self._bytes_left - self._bytes_left // sharers
        most = min(self._lines_left // sharers + 1, tuning.WHOLE_CLASS_LINES)
        for count, line in enumerate(lines):
            if count == most or self._bytes_left <= bytes_kept or not self.take(file, [line]):
                return lines[count:]
        return []


def _runs(lines: Iterable[int]) -> list[range]:
    """Sorted lines, as runs without a gap."""
    runs: list[range] = []
    for line in lines:
        if runs and line == runs[-1].stop:
            runs[-1] = range(runs[-1].start, line + 1)
        else:
            runs.append(range(line, line + 1))
    return runs

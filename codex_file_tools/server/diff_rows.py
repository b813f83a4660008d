"""The rows of a diff, each with its line number."""

from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein, Postfix, Prefix

from codex_file_tools.text.diff import Gap, gaps, split_lines

ADDED, REMOVED, KEPT, SKIPPED = "+", "-", " ", "⋮"
_CONTEXT_LINES = 2
# A change of more lines than this may show as larger than it is.
MAX_ROWS = 10_000


class Row(NamedTuple):
    sign: str
    # From 1: in the old text for a removed line, and in the new text for any other.
    number: int = 0
    # With its line ending.
    text: str = ""
    # Where a changed line first differs from the one that it replaces.
    column: int = 0


def diff_rows(old_text: str, new_text: str) -> Iterator[Row]:
    first, old, new = _lines_around_changes(old_text, new_text)

    def kept(start: int, end: int) -> list[Row]:
        return [Row(KEPT, first + index, new[index]) for index in range(start, end)]

    found = list(_fine_gaps(old, new))
    # Rows have been given for the new lines before this one.
    done = 0
    for index, gap in enumerate(found):
        start = max(done, gap.new_start - _CONTEXT_LINES)
        if index and start > done:
            yield Row(SKIPPED)
        yield from kept(start, gap.new_start)

        removed, added = old[gap.old_start : gap.old_end], new[gap.new_start : gap.new_end]
        columns = dict(enumerate(Prefix.similarity(*pair) for pair in zip(removed[:MAX_ROWS], added, strict=False)))
        for offset, line in enumerate(removed):
            yield Row(REMOVED, first + gap.old_start + offset, line, columns.get(offset, 0))
        for offset, line in enumerate(added):
            yield Row(ADDED, first + gap.new_start + offset, line, columns.get(offset, 0))

        next_start = found[index + 1].new_start if index + 1 < len(found) else len(new)
        done = min(gap.new_end + _CONTEXT_LINES, next_start)
        yield from kept(gap.new_end, done)


def _lines_around_changes(old: str, new: str) -> tuple[int, list[str], list[str]]:
    """The first one's number, and the lines of each text. So a small change to a huge file costs little."""
    start = Prefix.similarity(old, new)
    end = len(old) - min(Postfix.similarity(old, new), len(old) - start, len(new) - start)
    for _ in range(_CONTEXT_LINES + 1):
        start = max(0, old.rfind("\n", 0, start))
        end = old.find("\n", end) + 1 or len(old)
    start += start > 0
    new_end = end + len(new) - len(old)
    return old.count("\n", 0, start) + 1, split_lines(old[start:end]), split_lines(new[start:new_end])


def _fine_gaps(old: list[str], new: list[str]) -> Iterator[Gap]:
    """`gaps` takes distant changes to a huge file for one. This alignment is quick at any size if they are few."""
    for gap in gaps(old, new):
        was, now = old[gap.old_start : gap.old_end], new[gap.new_start : gap.new_end]
        is_huge = min(len(was), len(now)) >= MAX_ROWS
        if not is_huge or Levenshtein.distance(was, now, score_cutoff=MAX_ROWS, score_hint=1) > MAX_ROWS:
            yield gap
            continue
        old_at, new_at = gap.old_start, gap.new_start
        for step in Levenshtein.opcodes(was, now, score_hint=1):
            if step.tag != "equal":
                yield Gap(
                    old_at + step.src_start, old_at + step.src_end, new_at + step.dest_start, new_at + step.dest_end
                )

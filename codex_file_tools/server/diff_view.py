"""A change as the person sees it: a numbered diff of bounded size. The model never gets it."""

import os
import re
import textwrap
import unicodedata
from collections.abc import Iterator
from itertools import islice

from codex_file_tools.paths import is_inside
from codex_file_tools.seen.caller import FileChange
from codex_file_tools.server.diff_rows import ADDED, MAX_ROWS, REMOVED, SKIPPED, Row, diff_rows
from codex_file_tools.wording import plural

# Codex never folds what a hook shows, so the diffs of one turn share these. After them, a change gets one line.
_DIFFS_IN_A_TURN = 5
_SCREEN_ROWS_IN_A_TURN = 200
# Codex drops a question's choices before it drops any of its text. These leave room for them in 80 by 24.
_SCREEN_ROWS_IN_A_QUESTION = 13
_SCREEN_COLUMNS = 76
_LINE_CHARACTERS = 400
# How much of a clipped line is shown before the place where it differs.
_LEAD_IN = 60
_COLOURS = {ADDED: "\x1b[32m", REMOVED: "\x1b[31m"}
_DIM, _RESET = "\x1b[2m", "\x1b[0m"
# What could move the cursor, end a line, reorder text or hide in it: controls, direction marks, separators,
# characters of no width, tags, and the surrogates that stand for bytes in a file's name.
_UNSAFE = re.compile(
    "[\x00-\x08\x0a-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff"
    "\ud800-\udfff\U000e0000-\U000e007f]"
)


class Diff:
    """One change, laid out in at most `room` rows of the screen. The title takes its share of them."""

    def __init__(self, change: FileChange, cwd: str, room: int) -> None:
        old = change.before.text if change.before else ""
        rows = list(islice(diff_rows(old, change.after.text), MAX_ROWS))
        at_least = "at least " if len(rows) == MAX_ROWS else ""
        changed = [row for row in rows if row.sign in (ADDED, REMOVED)]
        added = sum(row.sign == ADDED for row in changed)
        # The real path, since the name that the model gave may be a link to somewhere else.
        path = os.path.relpath(change.real, cwd) if is_inside(change.real, cwd) else change.real
        self.is_new = change.before is None
        self.title = f"{_harmless(path)} ({at_least}+{added:,} -{len(changed) - added:,})"
        if change.before and not rows:
            self.title += ", only in line endings or encoding"

        room -= _screen_rows(f"Created {self.title}")
        # Each line with its sign.
        self.lines = list(_fitting_lines(rows, room))
        if len(self.lines) < len(rows):
            # The lines around a change give way to the change itself.
            self.lines = list(_fitting_lines(changed, room))
            if hidden := len(changed) - len(self.lines):
                self.lines.append((SKIPPED, f"… {at_least}{plural(hidden, 'more changed line')} not shown"))


class TurnDiffs:
    """Shows the changes of one turn: the first few in colour, and the rest by their titles."""

    def __init__(self) -> None:
        self._count = 0
        self._room = _SCREEN_ROWS_IN_A_TURN

    def lay_out(self, change: FileChange, cwd: str) -> Diff:
        return Diff(change, cwd, self._room)

    def show(self, diff: Diff) -> str:
        """For a change that was saved."""
        title = f"{'Created' if diff.is_new else 'Edited'} {diff.title}"
        if self._room <= 0:
            return title
        self._count += 1
        self._room -= sum(map(_screen_rows, [title, *(text for _, text in diff.lines)]))
        if self._count >= _DIFFS_IN_A_TURN:
            self._room = 0
        return "\n".join([title, *(f"{_COLOURS.get(sign, _DIM)}{text}{_RESET}" for sign, text in diff.lines)])


def question_with_diff(change: FileChange, cwd: str) -> str:
    diff = Diff(change, cwd, _SCREEN_ROWS_IN_A_QUESTION)
    return "\n".join([f"{'Create' if diff.is_new else 'Edit'} {diff.title}?", *(text for _, text in diff.lines)])


def _fitting_lines(rows: list[Row], room: int) -> Iterator[tuple[str, str]]:
    width = len(str(max((row.number for row in rows[:room]), default=0)))
    for row in rows:
        if row.sign == SKIPPED:
            line = "⋮".rjust(width)
        else:
            line = f"{row.number:>{width}} {row.sign}{_harmless(_clipped(row, _LINE_CHARACTERS))}"
            if row.sign in (ADDED, REMOVED) and not row.text.endswith("\n"):
                line += " [no newline at the end]"
        room -= _screen_rows(line)
        if room < 0:
            return
        yield row.sign, line


def _screen_rows(line: str) -> int:
    """How many rows a line takes in a narrow window, where Codex wraps it between words."""
    if not line.isascii():
        line = "".join("xx" if unicodedata.east_asian_width(character) in "WF" else character for character in line)
    return 1 if len(line) <= _SCREEN_COLUMNS else max(1, len(textwrap.wrap(line, _SCREEN_COLUMNS)))


def _clipped(row: Row, width: int) -> str:
    text = row.text.removesuffix("\n")
    if len(text) <= width:
        return text
    start = max(0, min(row.column - _LEAD_IN, len(text) - width))
    return f"{text[start : start + width]} [characters {start + 1:,}-{start + width:,} of {len(text):,}]"


def _harmless(text: str) -> str:
    return _UNSAFE.sub(lambda found: f"<U+{ord(found[0]):04X}>", text).replace("\t", "    ")

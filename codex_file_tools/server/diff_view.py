"""A change as the person sees it: a numbered diff of bounded size. The model never gets it."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from codex_file_tools.paths import is_inside
from codex_file_tools.seen.caller import FileChange
from codex_file_tools.server.diff_rows import ADDED, REMOVED, SKIPPED, Row, diff_rows
from codex_file_tools.wording import plural


class _Bounds(NamedTuple):
    rows: int
    line_characters: int
    characters: int


_AFTER_A_CHANGE = _Bounds(rows=200, line_characters=400, characters=20_000)
# What is approved should be seen, so a question holds more.
_IN_A_QUESTION = _Bounds(rows=2_000, line_characters=2_000, characters=200_000)
_MAX_COUNTED_ROWS = 10_000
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


def coloured_diff(change: FileChange, cwd: str) -> str:
    title, lines = _layout(change, cwd, _AFTER_A_CHANGE)
    verb = "Edited" if change.before else "Created"
    body = [f"{_COLOURS.get(sign, _DIM)}{text}{_RESET}" for sign, text in lines]
    return "\n".join([f"{verb} {title}", *body])


def plain_diff(change: FileChange, cwd: str) -> str:
    title, lines = _layout(change, cwd, _IN_A_QUESTION)
    verb = "Edit" if change.before else "Create"
    return "\n".join([f"{verb} {title}", *(text for _, text in lines)])


def _layout(change: FileChange, cwd: str, bounds: _Bounds) -> tuple[str, list[tuple[str, str]]]:
    """The title, and each line with its sign."""
    old = change.before.text if change.before else ""
    rows = list(islice(diff_rows(old, change.after.text), _MAX_COUNTED_ROWS))
    at_least = "at least " if len(rows) == _MAX_COUNTED_ROWS else ""
    signs = [row.sign for row in rows]
    # The real path, since the name that the model gave may be a link to somewhere else.
    path = os.path.relpath(change.real, cwd) if is_inside(change.real, cwd) else change.real
    title = f"{_harmless(path)} ({at_least}+{signs.count(ADDED):,} -{signs.count(REMOVED):,})"

    lines = list(_fitting_lines(rows, bounds))
    left_out = signs[len(lines) :]
    if hidden := left_out.count(ADDED) + left_out.count(REMOVED):
        note = f"{at_least}{plural(hidden, 'more changed line')} not shown"
        title += f", {note}"
        lines.append((SKIPPED, f"… {note}"))
    if change.before and not rows:
        title += ", only in line endings or encoding"
    return title, lines


def _fitting_lines(rows: list[Row], bounds: _Bounds) -> Iterator[tuple[str, str]]:
    shown = rows[: bounds.rows]
    width = len(str(max((row.number for row in shown), default=0)))
    room = bounds.characters
    for row in shown:
        if row.sign == SKIPPED:
            line = "⋮".rjust(width)
        else:
            line = f"{row.number:>{width}} {row.sign}{_harmless(_clipped(row, bounds.line_characters))}"
            if row.sign in (ADDED, REMOVED) and not row.text.endswith("\n"):
                line += " [no newline at the end]"
        room -= len(line)
        if room < 0:
            return
        yield row.sign, line


def _clipped(row: Row, width: int) -> str:
    text = row.text.removesuffix("\n")
    if len(text) <= width:
        return text
    start = max(0, min(row.column - _LEAD_IN, len(text) - width))
    return f"{text[start : start + width]} [characters {start + 1:,}-{start + width:,} of {len(text):,}]"


def _harmless(text: str) -> str:
    return _UNSAFE.sub(lambda found: f"<U+{ord(found[0]):04X}>", text).replace("\t", "    ")

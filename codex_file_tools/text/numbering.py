"""The `12|` before a line of a reply: how it is printed, and how it is recognised."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_NUMBER = re.compile(r"(\d{1,9})\|")
# Numbering every line would cost a quarter more tokens.
_EVERY = 10


class Row(NamedTuple):
    """A line of a file, counted from 0, as a numbered row gives it."""

    line: int
    text: str


def numbered(line: int, text: str, always: bool = False) -> str:
    # A line that itself starts like a number gets one, so that its own cannot be mistaken for ours.
    if always or (line + 1) % _EVERY == 0 or _NUMBER.match(text):
        return f"{line + 1}|{text}"
    return text


def numbered_row(row: str, after_a_label: bool = False) -> Row | None:
    """What `row` says if it starts with a number. A script that prints a reply may put a label before it."""
    found = _NUMBER.search(row) if after_a_label else _NUMBER.match(row)
    return Row(int(found[1]) - 1, row[found.end() :]) if found else None


def numbered_rows(rows: Sequence[str]) -> dict[int, Row]:
    """Those of `rows` that start with a number, by their index."""
    return {index: row for index, row in enumerate(map(numbered_row, rows)) if row}

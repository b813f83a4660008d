"""The `12|` prefixes of a read, when a model copies them. Real rows, such as `1|alice`, look the same."""

import re
from typing import NamedTuple

from codex_file_tools.errors import Refusal
from codex_file_tools.text.document import Document
from codex_file_tools.wording import clip

NUMBER_PREFIX = re.compile(r"(\d{1,9})\|")
DROPPED = "copied line numbers were dropped"
_PREFIX = re.compile(f"^{NUMBER_PREFIX.pattern}", re.MULTILINE)
# A read numbers the first line that it shows, and then every tenth line.
_NUMBERED_EVERY = 10


class _Row(NamedTuple):
    """A line that starts like a numbered one. `position` is its line in the text that holds it."""

    position: int
    number: int
    rest: str


def number_of(text: str) -> int | None:
    prefix = NUMBER_PREFIX.match(text)
    return int(prefix[1]) if prefix else None


def dropped(text: str) -> str:
    return _PREFIX.sub("", text)


def dropped_like(new: str, quoted: str) -> str:
    """`new` without the prefixes that it shares with `quoted`, whose own are known to be copied."""
    new_rows, quoted_rows = _rows(new), _rows(quoted)
    if not new_rows:
        return new
    is_renumbered = len(new_rows) == _line_count(new) and len(quoted_rows) == _line_count(quoted)
    is_renumbered = is_renumbered and all(row.number - row.position == quoted_rows[0].number for row in new_rows)
    has_columns = any("|" in row.rest for row in quoted_rows)
    unused = {row.number: row.rest for row in quoted_rows}
    for row in new_rows:
        original = unused.pop(row.number, None)
        is_changed_copy = (original is not None or is_renumbered) and not has_columns
        if original != row.rest and not is_changed_copy:
            raise _unclear(row)
    return dropped(new)


def checked(text: str, document: Document | None, first_line: int = 0) -> str:
    """`text`, less the prefixes that are certainly copied. It is refused if some may be.

    `document` is the file as it is, and `first_line` the line at which `text` is to stand.
    """
    rows = _rows(text)
    if not rows:
        return text
    lines = document.lines if document else []
    own_rows = {_as_text(row) for row in _rows(document.text)} if document else set()
    rows = [row for row in rows if _as_text(row) not in own_rows]
    copies = [row for row in rows if 0 < row.number <= len(lines) and lines[row.number - 1] == row.rest]
    are_sparse = len(rows) * 2 <= _line_count(text)
    if copies:
        others = set(rows) - set(copies)
        if own_rows or not are_sparse or not all(_is_numbered_by_a_read(row) for row in others):
            raise _unclear(copies[0])
        return dropped(text)
    has_its_own_number = bool(lines) and _line_count(text) == 1 and [row.number for row in rows] == [first_line + 1]
    if (are_sparse or has_its_own_number) and not own_rows:
        # The lines may come from another file, or may have been changed, but the numbers stand where a read's do.
        offsets = {first_line + 1}
        for row in rows:
            offset = row.number - row.position
            if row.position == 0 or (_is_numbered_by_a_read(row) and offset in offsets):
                raise _unclear(row)
            offsets.add(offset)
    return text


def _is_numbered_by_a_read(row: _Row) -> bool:
    return row.position == 0 or row.number % _NUMBERED_EVERY == 0


def _rows(text: str) -> list[_Row]:
    if not _PREFIX.search(text):
        return []
    prefixes = ((index, line, NUMBER_PREFIX.match(line)) for index, line in enumerate(text.split("\n")))
    return [_Row(index, int(prefix[1]), line[prefix.end() :]) for index, line, prefix in prefixes if prefix]


def _as_text(row: _Row) -> str:
    return f"{row.number}|{row.rest}"


def _line_count(text: str) -> int:
    return text.removesuffix("\n").count("\n") + 1


def _unclear(row: _Row) -> Refusal:
    return Refusal(
        f'Nothing was written: in "{clip(_as_text(row), 60)}", the `{row.number}|` may be a line number copied from a '
        "read. Send the text without such numbers, or add `verbatim: true` if they belong in the file."
    )

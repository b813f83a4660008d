"""A page of one file: the lines that were asked for, or the start of a long file and its outline."""

from collections.abc import Sequence
from pathlib import PurePath

from codex_file_tools.page import Page, clipped, size_of
from codex_file_tools.read import tuning
from codex_file_tools.read.files.listing import heading
from codex_file_tools.read.generated import generated_note
from codex_file_tools.read.pages.folding import folded
from codex_file_tools.read.pages.large_file import LargeFile
from codex_file_tools.read.pages.outline import outline_text
from codex_file_tools.read.query import Query
from codex_file_tools.seen.guard import Knowledge
from codex_file_tools.syntax import structure
from codex_file_tools.text.document import Document
from codex_file_tools.wording import line_range

# Instructions are no use in part.
_INSTRUCTIONS = ("skill.md", "agents.md", "agents.override.md")
# For the notes on how to go on and on the encoding.
_LAST_NOTES_BYTES = 120
# What a clipped line takes beside its characters, and the most that one of those can take.
_CLIP_NOTE_BYTES = 110
_BYTES_PER_CHARACTER = 4


def show_page(document: Document, query: Query, page: Page, knowledge: Knowledge) -> None:
    lines, settings = document.lines, page.settings
    if not lines:
        page.note_what_fits(f"[{document.name} is empty]")
        return
    first = query.first_line(document.name, len(lines))
    count = query.page_length(settings)
    if not query.has_range and len(lines) <= min(count * tuning.WHOLE_FILE_SLACK, settings.page_lines):
        count = len(lines)
    if PurePath(document.name).name.lower() in _INSTRUCTIONS:
        count = query.limit or len(lines)
    with_outline = not query.has_range and len(lines) > count
    if with_outline:
        count = min(count, settings.first_page_lines)
    generated = generated_note(document, shown=range(first, first + count))
    with page.keeping(size_of(generated)):
        shown = _show_lines(document.name, lines[first : first + count], first, len(lines), query, page, knowledge)
    page.note(generated)
    page.note_what_fits(document.encoding.note())
    if with_outline:
        entries = structure(document).outline(range(shown.stop, len(lines)))
        page.note(outline_text(entries, page.bytes_left, tuning.OUTLINE_ENTRIES))


def show_large_page(file: LargeFile, query: Query, page: Page) -> None:
    first = file.first_line(query)
    count = query.page_length(page.settings) if query.has_range else page.settings.first_page_lines
    lines, total = file.lines(first, count, page.settings.page_bytes)
    _show_lines(file.name, lines, query.first_line(file.name, total), total, query, page, None)
    page.note_what_fits(file.encoding.note())


def _show_lines(
    name: str, lines: Sequence[str], first: int, total: int, query: Query, page: Page, knowledge: Knowledge | None
) -> range:
    """Show as many of `lines`, which start at line `first`, as fit. Returns those that did."""
    stop = first
    with page.keeping(_LAST_NOTES_BYTES):
        page.note_what_fits(heading(name, page))
        for index, line in enumerate(lines, first):
            is_first = index == first
            # A page that starts at a line shows all of it. Otherwise a file with base64 could never be overwritten.
            is_asked_for = is_first and query.offset is not None and not page.overflows(line)
            text = line if is_asked_for else folded(line)
            fits = size_of(page.numbered(index, text, always=is_first)) <= page.bytes_left
            # The first line is clipped to the room that there is, so that paging always moves on.
            if not fits and (is_first or page.overflows(text)):
                room = (page.bytes_left - _CLIP_NOTE_BYTES) // _BYTES_PER_CHARACTER
                if not is_first and room < tuning.ORDINARY_LINE:
                    break
                text = clipped(line, 0, width=max(1, min(tuning.ORDINARY_LINE, room)))
            if not page.line(index, text, knowledge, is_whole=text == line, with_number=is_first):
                break
            stop = index + 1
    shown = range(first, stop)
    # A range that came whole needs no word on how to go on.
    if stop < total and not (query.is_exact_range and len(shown) == query.limit):
        what = line_range(shown) if shown else "no room for a line"
        page.note_what_fits(f"[{what} of {total}; next offset={stop + 1}]")
    return shown

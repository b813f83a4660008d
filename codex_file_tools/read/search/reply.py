"""`find` and `regex` over files and folders: look, show what was chosen, and name all that is not shown."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace

from codex_file_tools.page import Page, fitted, size_of
from codex_file_tools.read import tuning
from codex_file_tools.read.patterns import Pattern
from codex_file_tools.read.query import Query
from codex_file_tools.read.search.choosing import Wanted, choose, wanted_of
from codex_file_tools.read.search.excerpts import Selection
from codex_file_tools.read.search.hits import Hit
from codex_file_tools.read.search.near_names import near_names
from codex_file_tools.read.search.results import Result, count, search
from codex_file_tools.read.search.scope import Scope
from codex_file_tools.seen.guard import Knowledge
from codex_file_tools.text.document import Document
from codex_file_tools.wording import clip, line_list, listed, plural

Viewer = Callable[[str, Document], AbstractContextManager[Knowledge]]

# The bytes that are kept for the notes on hits that are not shown.
_LEFT_OUT_BYTES = 1_200
_NAMES_IN_A_NOTE = 8
_MISSES_WITH_NEAR_NAMES = 10
_LAST_NOTE_BYTES = 60


def show_hits(scope: Scope, query: Query, viewing: Viewer, page: Page) -> None:
    results = search(scope)
    notes = fitted(_notes_on_what_was_not_found(scope, results), page.bytes_left // 3)
    wanted = [wanted_of(result, query) for result in results if result.hits]
    if query.offset is not None and not scope.folders:
        # Then `limit` said how many lines of a file to search.
        query = replace(query, limit=None)
    with page.keeping(size_of(notes)):
        with page.keeping(min(page.bytes_left // 5, _LEFT_OUT_BYTES)):
            selection = Selection((hit for one in wanted for hit in one.hits), page, query.limit)
            cut = choose(wanted, query, selection, _most_hits(query, page))
            for excerpts in selection.excerpts:
                with viewing(excerpts.file.real, excerpts.file.document) as knowledge:
                    excerpts.show(knowledge)
        has_more = any(result.has_more for result in results)
        page.note(fitted([*cut, *_notes_on_what_was_left_out(wanted, selection, has_more)], page.bytes_left))
    page.note(notes)


def show_files(scope: Scope, query: Query, page: Page) -> None:
    """For `files_with_matches`: each file with its number of matching lines."""
    results, counts = count(scope)
    notes = fitted(_notes_on_what_was_not_found(scope, results), page.bytes_left // 3)
    first = query.first_line("the list", len(counts))
    rows = [f"{name}:{count}" for name, count in counts.items()][first:][: query.limit]
    with page.keeping(size_of(notes)):
        shown = 0
        while shown < len(rows) and size_of(rows[shown]) + _LAST_NOTE_BYTES <= page.bytes_left:
            page.note(rows[shown])
            shown += 1
        if left_out := len(counts) - first - shown:
            page.note(f"[{plural(left_out, 'more file')}; next offset={first + shown + 1}]")
    page.note(notes)


def _most_hits(query: Query, page: Page) -> int:
    if query.limit:
        return query.limit
    lines_for_a_hit = 1 + sum(query.context or ())
    return max(1, min(tuning.SHOWN_HITS, page.settings.page_lines // lines_for_a_hit))


def _notes_on_what_was_not_found(scope: Scope, results: Sequence[Result]) -> list[str]:
    notes = []
    # Looking for near names opens other files.
    unopened = list(scope.unopened)
    if missed := [result.pattern for result in results if result.is_miss]:
        notes.append(_miss_note(scope, missed, is_all=len(missed) == len(results)))
    if others := [result.pattern.quoted for result in results if result.is_of_other_classes]:
        notes.append(f"[no {', '.join(others)}; shown is that name in other classes]")
    if slow := [result.pattern.quoted for result in results if result.timed_out]:
        notes.append(f"[{', '.join(slow)} took too long and was stopped; use a simpler regex]")
    if secrets := dict.fromkeys(clip(name) for result in results for name in result.secrets):
        names = listed(list(secrets), _NAMES_IN_A_NOTE)
        notes.append(f"[also in {names}: may hold secrets, so shown only when named in `path`]")
    if unopened:
        names = listed([clip(name) for name in unopened], _NAMES_IN_A_NOTE)
        notes.append(f"[may match too, but too large or too many to search: {names}]")
    return notes


def _miss_note(scope: Scope, missed: Sequence[Pattern], is_all: bool) -> str:
    note = f"no {', '.join(pattern.quoted for pattern in missed)}"
    if scope.is_confined:
        note += " in those lines"
    elif is_all:
        places = [file.document.name for file in scope.named_files] + [folder.name for folder in scope.folders]
        note += f" in {listed(list(dict.fromkeys(places)), 3)}"
    if is_all and scope.folders:
        note += " (ignored and binary files and links are skipped)"
    # An alternative of a regex is often a mere guess, and its miss no surprise.
    surprising = [pattern.typed for pattern in missed if pattern.is_find or is_all][:_MISSES_WITH_NEAR_NAMES]
    if near := near_names(surprising, scope):
        note += f"; near names: {', '.join(near)}"
    return f"[{note}]"


def _notes_on_what_was_left_out(wanted: Sequence[Wanted], selection: Selection, has_more: bool) -> list[str]:
    notes = []
    left_out = {(hit.file, hit.line): hit for one in wanted for hit in one.hits if not selection.has(hit)}
    if left_out:
        lines = f"{'over ' if has_more else ''}{plural(len(left_out), 'more matching line')}"
        notes.append(f"[{lines} {_places(list(left_out.values()))}; narrow the search or raise `limit`]")
    elif has_more:
        notes.append("[more lines match; narrow the search]")
    if longer := Counter(word for one in wanted for word in one.longer_names):
        notes.append(f"[longer names: {listed([clip(word) for word, _ in longer.most_common()], _NAMES_IN_A_NOTE)}]")
    return notes


def _places(hits: Sequence[Hit]) -> str:
    """For example: at a.py lines 3, 8; or: in a.py (2), b.py (1)."""
    hits = sorted(hits, key=lambda hit: (hit.file.rank, hit.file.real, hit.line))
    counts = Counter(hit.file for hit in hits)
    if len(counts) == 1:
        return f"at {clip(hits[0].file.document.name)} {line_list([hit.line for hit in hits])}"
    files = sorted(counts, key=lambda file: (file.rank, -counts[file]))
    return f"in {listed([f'{clip(file.document.name)} ({counts[file]})' for file in files], _NAMES_IN_A_NOTE)}"

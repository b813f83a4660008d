"""`find` and `regex` over files and folders: look, choose what to show, and name all that is not shown."""

import contextlib
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from codex_file_tools.page import Page, fitted, shortened, size_of
from codex_file_tools.read import patterns as readings
from codex_file_tools.read.patterns import Pattern
from codex_file_tools.read.query import Query
from codex_file_tools.read.search.choosing import Chooser, Wanted
from codex_file_tools.read.search.excerpts import Excerpts
from codex_file_tools.read.search.hits import Hit, Role, SearchedFile
from codex_file_tools.read.search.near_names import halves_of, names_in, near_names
from codex_file_tools.read.search.scope import Result, Scope
from codex_file_tools.seen.guard import Knowledge
from codex_file_tools.syntax import Kind
from codex_file_tools.text.document import Document
from codex_file_tools.wording import clip, line_list, listed, plural

Viewer = Callable[[str, Document], AbstractContextManager[Knowledge]]

# The bytes that are kept for each pattern's note on hits that are not shown.
_LEFT_OUT_BYTES = 300
_NAMES_IN_A_NOTE = 8
_MISSES_WITH_NEAR_NAMES = 10


class Search:
    def __init__(self, scope: Scope, query: Query) -> None:
        self._scope = scope
        self._query = query
        self._notes: list[str] = []
        # Over folders, `limit` can only mean how many lines to show.
        self._most_lines = query.limit if scope.folders else None
        self._is_confined = query.has_range and not scope.folders

    def show(self, patterns: Sequence[Pattern], page: Page, viewing: Viewer) -> None:
        results = self._scope.search(patterns)
        if self._is_confined:
            results = self._with_hits_outside_the_range(results)
        # The model may have meant `limit` for the reply's length, and would take the first lines for the whole file.
        is_cut = any(file.window.stop < len(file.document.lines) for file in self._scope.named_files)
        if is_cut and self._query.offset is None:
            self._notes.append(f"[searched up to line {self._query.limit}]")
        results = self._with_second_readings(results)
        self._note_what_was_not_found(results)
        notes = fitted(self._notes, page.bytes_left // 3)
        wanted = [Wanted(result) for result in results if result.hits]
        room_for_left_out = min(page.bytes_left // 5, _LEFT_OUT_BYTES * len(wanted))
        with page.keeping(size_of(notes)):
            with page.keeping(room_for_left_out):
                chooser = self._show_hits(wanted, page, viewing)
            page.note(_left_out_notes(wanted, chooser, page.bytes_left))
        page.note(notes)

    def _show_hits(self, wanted: Sequence[Wanted], page: Page, viewing: Viewer) -> Chooser:
        hits_by_file: dict[SearchedFile, list[Hit]] = {}
        for one in wanted:
            for hit in one.result.hits:
                hits_by_file.setdefault(hit.file, []).append(hit)
        excerpts: dict[SearchedFile, Excerpts] = {}
        with contextlib.ExitStack() as views:

            def excerpts_of(file: SearchedFile) -> Excerpts:
                if file not in excerpts:
                    knowledge = views.enter_context(viewing(file.real, file.document))
                    excerpts[file] = Excerpts(file, hits_by_file[file], knowledge, page)
                return excerpts[file]

            chooser = Chooser(page, self._query, self._most_lines, excerpts_of)
            chooser.choose(wanted)
            with_definitions = {hit.file for one in wanted for hit in one.definitions}
            for file in sorted(chooser.files, key=lambda file: (file not in with_definitions, file.real)):
                excerpts[file].show()
        return chooser

    def _with_hits_outside_the_range(self, results: list[Result]) -> list[Result]:
        missed = [result.pattern for result in results if result.is_miss]
        if not missed:
            return results
        windows = {file: file.window for file in self._scope.named_files}
        for file in windows:
            file.window = range(len(file.document.lines))
        if self._query.offset is None and len(missed) == len(results):
            # With no `offset` and no hit in the first lines, `limit` was meant for the reply's length.
            self._most_lines = self._query.limit
            self._is_confined = False
            return self._scope.search(missed)
        elsewhere = {result.pattern: result.hits for result in self._scope.search(missed) if result.hits}
        for file, window in windows.items():
            file.window = window
        for pattern, hits in elsewhere.items():
            self._notes.append(f"[no {pattern.quoted} in that range; it is {_places(hits)}]")
        return [result for result in results if result.pattern not in elsewhere]

    def _with_second_readings(self, results: list[Result]) -> list[Result]:
        """A pattern that misses costs a turn, so what it may have meant is tried now."""
        without_definition = [result for result in results if result.pattern.is_find and not result.definitions]
        for result, found in self._tried(without_definition, readings.as_definition):
            # "function urn" means urnParse and urnSerialize, and not `const urn`.
            if _kinds_of(result.hits) and _kinds_of(result.hits).isdisjoint(_kinds_of(found[0].hits)):
                continue
            if not result.pattern.parents:
                self._notes.append(f"[no definition is written as {result.pattern.quoted}; this one has that name]")
            defining = {(hit.file, hit.line) for hit in found[0].hits}
            result.hits = found[0].hits + [hit for hit in result.hits if (hit.file, hit.line) not in defining]
        attempts: list[tuple[Callable[[Pattern], list[Pattern]], str]] = [
            (readings.as_definition_elsewhere, "this is that name in other containers"),
            (lambda pattern: readings.as_regexes(pattern, self._query), "it was taken as a regex"),
            (lambda pattern: readings.as_alternatives(pattern, self._query), r"\| was taken as |"),
            (readings.with_other_blanks, "this is it with other whitespace"),
            (readings.in_any_case, "this is it in another case"),
        ]
        for reading, explanation in attempts:
            missed = [result for result in results if result.is_miss]
            for result, found in self._tried(missed, reading):
                self._notes.append(f"[no {result.pattern.quoted} as written; {explanation}]")
                results.remove(result)
                results += found
        return results

    def _tried(
        self, results: Sequence[Result], reading: Callable[[Pattern], list[Pattern]]
    ) -> list[tuple[Result, list[Result]]]:
        """Each of `results` for which the reading has hits, with what it found."""
        patterns = {result: reading(result.pattern) for result in results}
        found = self._scope.search([pattern for several in patterns.values() for pattern in several])
        by_pattern = {result.pattern: result for result in found}
        pairs = [(result, [by_pattern[pattern] for pattern in several]) for result, several in patterns.items()]
        return [(result, others) for result, others in pairs if any(other.hits for other in others)]

    def _note_what_was_not_found(self, results: Sequence[Result]) -> None:
        scope = self._scope
        if missed := [result.pattern for result in results if result.is_miss]:
            self._notes.append(self._miss_note(missed, is_all=len(missed) == len(results)))
        if slow := [result.pattern.quoted for result in results if result.timed_out]:
            self._notes.append(f"[{', '.join(slow)} took too long and was stopped; use a simpler regex]")
        if secrets := dict.fromkeys(clip(name) for result in results for name in result.secrets):
            names = listed(list(secrets), _NAMES_IN_A_NOTE)
            self._notes.append(f"[also in {names}: may hold secrets, so shown only when named in `path`]")
        if scope.unopened:
            names = listed([clip(name) for name in scope.unopened], _NAMES_IN_A_NOTE)
            self._notes.append(f"[may match too, but too large or too many to search: {names}]")

    def _miss_note(self, missed: Sequence[Pattern], is_all: bool) -> str:
        scope = self._scope
        places = [file.document.name for file in scope.named_files] + [folder.name for folder in scope.folders]
        note = f"no {', '.join(pattern.quoted for pattern in missed)} in {listed(list(dict.fromkeys(places)), 3)}"
        if is_all and scope.folders:
            note += " (ignored and binary files and links are skipped)"
        # An alternative of a regex is often a mere guess, and its miss no surprise.
        surprising = [pattern.typed for pattern in missed if pattern.is_find or is_all][:_MISSES_WITH_NEAR_NAMES]
        if surprising:
            names = names_in(scope.texts_holding([half for text in surprising for half in halves_of(text)]))
            if near := dict.fromkeys(name for text in surprising for name in near_names(text, names)):
                note += f"; near names: {', '.join(near)}"
        return f"[{note}]"


def _kinds_of(hits: Sequence[Hit]) -> set[Kind]:
    """Of the definitions in whose names the hits lie."""
    return {hit.header.kind for hit in hits if hit.role is not Role.MENTION and hit.header}


def _left_out_notes(wanted: Sequence[Wanted], chooser: Chooser, room: int) -> str:
    notes = []
    counts = []
    for one in wanted:
        quoted = one.result.pattern.quoted
        hits = [hit for hit in (*one.definitions, *one.others, *one.longer_names) if not chooser.is_shown(hit)]
        if hits or one.result.has_more:
            count = f"at least {len(hits) + 1:,}" if one.result.has_more else f"{len(hits):,}"
            notes.append(f"[not shown: {count} more of {quoted}, {_places(hits) if hits else 'further down'}]")
            counts.append(f"{quoted} ({count})")
        if cut := [hit for hit in one.definitions + one.others if hit in chooser.cut_definitions]:
            notes.append(f"[no room for the whole of {quoted} {_places(cut)}]")
            counts.append(f"the whole of {quoted}")
        if one.longer_words:
            words = [clip(word) for word, _ in one.longer_words.most_common()]
            notes.append(f"[longer names, not shown: {listed(words, _NAMES_IN_A_NOTE)}]")
    if narrowed := [
        one.result.pattern.quoted for one in wanted if one.is_narrowed and all(map(chooser.is_shown, one.others))
    ]:
        notes.append(f"[hits of {', '.join(narrowed)} are not all with their whole definition]")
    in_full = "\n".join(notes)
    if size_of(in_full) <= room or not counts:
        return shortened(in_full, room)
    return shortened(f"[not shown: {', '.join(counts)}]", room)


def _places(hits: Sequence[Hit]) -> str:
    """For example: at a.py lines 3, 8; or: in 2 files: a.py (2), b.py (1)."""
    counts = Counter(hit.file.document.name for hit in hits)
    if len(counts) == 1:
        return f"at {clip(hits[0].file.document.name)} {line_list([hit.line for hit in hits])}"
    files = [f"{clip(name)} ({count})" for name, count in counts.most_common()]
    return f"in {plural(len(counts), 'file')}: {listed(files, _NAMES_IN_A_NOTE)}"

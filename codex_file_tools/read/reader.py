"""read_file: find out what the paths stand for, and share one reply between them."""

import dataclasses
import functools
import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from codex_file_tools.disk.failures import explained
from codex_file_tools.errors import Refusal
from codex_file_tools.page import Page, fitted, size_of
from codex_file_tools.read import tuning
from codex_file_tools.read.files.listing import list_folder, list_matches, shown_name
from codex_file_tools.read.files.places import File, Folder, places_of
from codex_file_tools.read.files.secret_files import holds_secrets
from codex_file_tools.read.pages.large_file import LargeFile
from codex_file_tools.read.pages.paging import show_large_page, show_page
from codex_file_tools.read.patterns import Pattern, patterns_of
from codex_file_tools.read.query import Query
from codex_file_tools.read.search.hits import SearchedFile
from codex_file_tools.read.search.reply import show_files, show_hits
from codex_file_tools.read.search.scope import Scope
from codex_file_tools.seen.caller import Caller
from codex_file_tools.seen.guard import Guard
from codex_file_tools.settings import Settings
from codex_file_tools.text.document import Document
from codex_file_tools.wording import clip, listed

# A part of a reply needs this much for a name, a few lines and a note.
_LEAST_PART_BYTES = 300
_NOTE_BYTES = 200


class _Part(NamedTuple):
    """A part of a reply, which gets its own share of the bytes."""

    name: str
    # About how many bytes it could fill.
    size: int
    show: Callable[[Page], None]


def read(caller: Caller, guard: Guard, settings: Settings, query: Query) -> str:
    return _Reader(caller, guard, settings, query).reply()


class _Reader:
    def __init__(self, caller: Caller, guard: Guard, settings: Settings, query: Query) -> None:
        self._access = caller.access
        self._viewing = functools.partial(guard.viewing, caller)
        self._settings = settings
        self._query = query
        self._faults: list[str] = []
        self._ignored = list(query.ignored)
        self._has_served = False

    def reply(self) -> str:
        query = self._query
        patterns, bad_patterns = patterns_of(query) if query.is_search else ([], [])
        places = places_of(query.paths, self._access, query.is_search)
        self._faults += bad_patterns + places.faults
        reals = {place.real for place in places.found if isinstance(place, File)}
        everything = [*places.found, *(file for file in places.guessed if file.real not in reals)]
        parts = self._search_parts(everything, patterns) if patterns else self._page_parts(everything)

        page = Page(self._settings)
        if self._ignored:
            self._faults.append(f"[ignored: {listed([clip(name, 40) for name in self._ignored])}]")
        page.note(fitted(self._faults, page.bytes_left // 3 if parts else page.bytes_left))
        self._show(parts, page)
        if not (places.found and self._has_served):
            raise Refusal(str(page))
        return str(page)

    def _show(self, parts: Sequence[_Part], page: Page) -> None:
        """The smallest part goes first and gets an even share. What it leaves is shared by the larger ones."""
        room = page.bytes_left
        left_out: Sequence[_Part] = ()
        if len(parts) > max(1, room // _LEAST_PART_BYTES):
            room -= _NOTE_BYTES
            count = max(1, room // _LEAST_PART_BYTES)
            parts, left_out = parts[:count], parts[count:]
        texts = {}
        for done, number in enumerate(sorted(range(len(parts)), key=lambda number: parts[number].size)):
            own = Page(self._settings, room // (len(parts) - done))
            try:
                parts[number].show(own)
                self._has_served = True
            except Refusal as refusal:
                own.note_what_fits(str(refusal))
            texts[number] = str(own)
            room -= size_of(texts[number])
        for number in sorted(texts):
            page.note(texts[number])
        if left_out:
            page.note_what_fits(f"[no room for {len(left_out)} more: {', '.join(part.name for part in left_out)}]")

    def _page_parts(self, places: Sequence[File | Folder]) -> list[_Part]:
        parts = []
        for place in places:
            if isinstance(place, File):
                parts.append(self._file_part(place))
            elif place.matches is not None and self._are_few_files(place.matches):
                parts += [self._matched_file_part(real) for real in place.matches]
            else:
                parts.append(_Part(place.name, 0, functools.partial(self._list, place)))
        return parts

    def _are_few_files(self, paths: Sequence[str]) -> bool:
        lines = len(paths) * self._query.page_length(self._settings)
        has_folder = any(path.endswith(os.sep) for path in paths)
        return not has_folder and (len(paths) == 1 or lines <= tuning.GLOB_LINES)

    def _file_part(self, file: File) -> _Part:
        return _Part(file.name, file.size, functools.partial(self._show_file, file))

    def _matched_file_part(self, real: str) -> _Part:
        name = shown_name(real, self._access)
        if not holds_secrets(real):
            return self._file_part(File(real, name))
        note = f"[{name} may hold secrets, so it is shown only when named in `path`]"
        return _Part(name, 0, lambda page: page.note_what_fits(note))

    def _list(self, folder: Folder, page: Page) -> None:
        if folder.matches is not None:
            list_matches(folder.matches, folder.name, self._access, self._query, page)
            return
        with explained(folder.name, write=False):
            list_folder(folder.tree.real, folder.name, self._access, self._query, page)

    def _query_for(self, file: File) -> Query:
        if not (file.line and file.last_line):
            return self._query
        count = file.last_line - file.line + 1
        return dataclasses.replace(self._query, offset=file.line, limit=count, is_exact_range=True)

    def _show_file(self, file: File, page: Page) -> None:
        query = self._query_for(file)
        if file.line and query.offset is None:
            # A place such as a.py:12 comes with the lines that lead up to it, unless `limit` counts from it.
            offset = file.line if query.limit else max(1, file.line - tuning.LEAD_IN)
            query = dataclasses.replace(query, offset=offset, limit=query.limit or self._settings.first_page_lines)
        with file.opened(self._access) as (opened, size):
            if file.size > self._settings.max_edit_bytes:
                show_large_page(LargeFile(opened, file.name, self._settings.encodings), query, page)
                return
            document = Document.load(opened.read(size), file.name, self._settings.encodings)
        with self._viewing(file.real, document) as knowledge:
            show_page(document, query, page, knowledge)

    def _search_parts(self, places: Sequence[File | Folder], patterns: Sequence[Pattern]) -> list[_Part]:
        """One part for all that fits in memory, and one for each file that does not."""
        folders = [place for place in places if isinstance(place, Folder)]
        if folders and self._query.offset not in (None, 0, 1) and not self._query.files_with_matches:
            self._ignored.append("offset, which is for files")
        parts = []
        files = []
        room = max(self._settings.max_edit_bytes, tuning.MAX_SEARCHED_BYTES)
        once: dict[tuple[str, int | None, int | None], File] = {}
        for place in places:
            if isinstance(place, File):
                once.setdefault((place.real, place.line, place.last_line), place)
        for file in once.values():
            if file.size > min(self._settings.max_edit_bytes, room):
                if self._query.context or self._query.files_with_matches:
                    self._faults.append(f"[{file.name} is so large that it gives only matching lines]")
                parts.append(_Part(file.name, 0, functools.partial(self._search_large_file, file, patterns)))
                continue
            room -= file.size
            try:
                files.append(self._searched_file(file, is_confined=not folders))
            except Refusal as refusal:
                self._faults.append(str(refusal))
        if files or folders:
            scope = Scope(files, folders, patterns, self._query.globs, self._access, self._settings.encodings)
            show = functools.partial(show_hits, scope, self._query, self._viewing)
            if self._query.files_with_matches:
                show = functools.partial(show_files, scope, self._query)
            parts.insert(0, _Part("the search", self._settings.page_bytes, show))
        return parts

    def _searched_file(self, file: File, is_confined: bool) -> SearchedFile:
        with file.opened(self._access) as (opened, size):
            document = Document.load(opened.read(size), file.name, self._settings.encodings)
        window = range(len(document.lines))
        if file.line and file.last_line:
            window = window[file.line - 1 : file.last_line]
        elif is_confined and self._query.offset is not None and not self._query.files_with_matches:
            window = window[self._query.first_line(file.name, len(window)) :][: self._query.limit]
        return SearchedFile(file.real, document, is_named=True, window=window)

    def _search_large_file(self, file: File, patterns: Sequence[Pattern], page: Page) -> None:
        with file.opened(self._access) as (opened, _):
            LargeFile(opened, file.name, self._settings.encodings).search(patterns, self._query_for(file), page)

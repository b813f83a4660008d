"""The files that a search covers."""

import time
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace

from codex_file_tools.disk.access import Access
from codex_file_tools.disk.opening import open_file
from codex_file_tools.errors import Refusal
from codex_file_tools.read import tuning
from codex_file_tools.read.dialect import Regex
from codex_file_tools.read.files import ripgrep
from codex_file_tools.read.files.globs import FileFilter
from codex_file_tools.read.files.listing import names_below, shown_name
from codex_file_tools.read.files.places import Folder
from codex_file_tools.read.patterns import Pattern
from codex_file_tools.read.search.hits import SearchedFile
from codex_file_tools.read.search.ranks import rank_of
from codex_file_tools.text.document import Document


class Scope:
    def __init__(
        self,
        files: Sequence[SearchedFile],
        folders: Sequence[Folder],
        patterns: Sequence[Pattern],
        globs: Sequence[str],
        access: Access,
        encodings: Sequence[str],
    ) -> None:
        self.patterns = patterns
        self.deadline = time.monotonic() + tuning.SEARCH_SECONDS
        self.folders = folders
        # The names of files that may match, but that a limit kept from being searched.
        self.unopened: dict[str, None] = {}
        self.named_files = [replace(file, document=self._unfolded(file.document)) for file in files]
        self._filter = FileFilter(globs) if globs else None
        self._access = access
        self._encodings = encodings
        self._kept: dict[str, SearchedFile] = {}
        self._bytes_kept = 0

    @property
    def is_confined(self) -> bool:
        return any(len(file.window) < len(file.document.lines) for file in self.named_files)

    def files(self, matchers: Sequence[str | Regex], done: Container[str] = ()) -> Iterator[SearchedFile]:
        """The named files, and then those of the folders in which `rg` expects a hit, source first."""
        yield from [file for file in self.named_files if file.real not in done]
        paths: set[str] = set()
        for folder in self.folders:
            seconds = max(1.0, self.deadline - time.monotonic())
            proposed = ripgrep.files_matching(matchers, folder.tree, self._access, self._encodings, seconds)
            paths.update(self._chosen_by_globs(proposed, folder))
        paths -= {file.real for file in self.named_files}
        for real in sorted(paths, key=lambda real: (rank_of(shown_name(real, self._access)), real)):
            if real not in done and (file := self._kept.get(real) or self._open(real)):
                yield file

    def keep(self, file: SearchedFile) -> None:
        """For a file whose hits are held. Its bytes count against the limit of a search."""
        if not file.is_named and file.real not in self._kept:
            self._kept[file.real] = file
            self._bytes_kept += len(file.document.data)

    def _chosen_by_globs(self, paths: Iterable[str], folder: Folder) -> Iterator[str]:
        for real in paths if folder.matches is None else set(paths).intersection(folder.matches):
            if self._filter is None or self._filter.allows(
                names_below(folder.tree.real, real), names_below(self._access.cwd, real)
            ):
                yield real

    def _open(self, real: str) -> SearchedFile | None:
        """By the same safe route as any read, whatever `rg` made of the file."""
        name = shown_name(real, self._access)
        room = min(tuning.MAX_FOUND_FILE_BYTES, tuning.MAX_SEARCHED_BYTES - self._bytes_kept)
        try:
            with open_file(real, name) as (file, size):
                if size > room or time.monotonic() > self.deadline:
                    self.unopened[name] = None
                    return None
                document = Document.load(file.read(size), name, self._encodings)
        except (OSError, Refusal):
            # It is binary, or it has gone.
            return None
        return SearchedFile(real, self._unfolded(document), is_named=False, window=range(len(document.lines)))

    def _unfolded(self, document: Document) -> Document:
        """With those lines of a notebook's outputs that have a hit."""

        def has_hit(line: str) -> bool:
            return any(pattern.search(line, 0, len(line), self.deadline) for pattern in self.patterns)

        try:
            return document.revealing(has_hit)
        except TimeoutError:
            self.unopened[document.name] = None
            return document

"""The files that a search covers, and the hits of patterns in them."""

import contextlib
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, zip_longest

from codex_file_tools.disk.access import Access
from codex_file_tools.disk.opening import open_file
from codex_file_tools.errors import Refusal
from codex_file_tools.read import tuning
from codex_file_tools.read.dialect import Regex
from codex_file_tools.read.files import ripgrep
from codex_file_tools.read.files.globs import FileFilter
from codex_file_tools.read.files.listing import names_below, shown_name
from codex_file_tools.read.files.places import File, Folder
from codex_file_tools.read.files.secret_files import holds_secrets
from codex_file_tools.read.patterns import Pattern, likely_definition
from codex_file_tools.read.search.hits import Hit, Role, SearchedFile, hits_in
from codex_file_tools.read.search.ranks import rank_of
from codex_file_tools.text.document import Document

_FILES_FOR_NEAR_NAMES = 100


@dataclass(eq=False)
class Result:
    pattern: Pattern
    hits: list[Hit] = field(default_factory=list)
    # It has hits that were counted and not kept.
    is_found: bool = False
    # There are more hits than were counted.
    has_more: bool = False
    timed_out: bool = False
    # The names of the files of secrets that it has hits in.
    secrets: list[str] = field(default_factory=list)

    @property
    def definitions(self) -> list[Hit]:
        return [hit for hit in self.hits if hit.role is Role.NAME]

    @property
    def is_miss(self) -> bool:
        return not (self.is_found or self.hits or self.secrets or self.timed_out)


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
        self._patterns = patterns
        self._deadline = time.monotonic() + tuning.SEARCH_SECONDS
        self.folders = folders
        # The names of files that may match, but that a limit kept from being searched.
        self.unopened: dict[str, None] = {}
        self.named_files = [replace(file, document=self._unfolded(file.document)) for file in files]
        self._filter = FileFilter(globs) if globs else None
        self._access = access
        self._encodings = encodings
        self._with_hits: dict[str, SearchedFile] = {}
        self._bytes_kept = 0
        self._parsed: set[SearchedFile] = set(self.named_files)
        self._bytes_parsed = 0

    @property
    def is_confined(self) -> bool:
        return any(len(file.window) < len(file.document.lines) for file in self.named_files)

    def search(self) -> list[Result]:
        """A text that names a definition finds it, however the definition is written."""
        results = self._search(self._patterns)
        unresolved = [result for result in results if result.pattern.name and not result.definitions]
        unresolved = [result for result in unresolved if result.pattern.name != result.pattern.typed]
        by_name = self._search([result.pattern.name_alone for result in unresolved])
        for result, found in zip(unresolved, by_name, strict=True):
            definitions = [hit for hit in found.definitions if hit.is_within(result.pattern.parents)]
            if not definitions and not result.hits:
                # The class may only inherit the method. The reply names the class that has it.
                definitions = found.definitions
            defining = {(hit.file, hit.line) for hit in definitions}
            result.hits = definitions + [hit for hit in result.hits if (hit.file, hit.line) not in defining]
        return results

    def count(self) -> tuple[list[Result], dict[str, int]]:
        """The number of matching lines in each file. No file is kept, so any number of them can be searched."""
        results = [Result(pattern) for pattern in self._patterns]
        counts = {}
        proposed = self._proposed([pattern.matcher for pattern in self._patterns])
        for file in chain(self.named_files, filter(None, map(self._open, proposed))):
            lines: set[int] = set()
            for result in results:
                hits, _ = self._hits_in(file, result, most=len(file.window))
                result.is_found = result.is_found or bool(hits)
                lines.update(hit.line for hit in hits)
            if lines:
                counts[file.document.name] = len(lines)
        return results, counts

    def _search(self, patterns: Sequence[Pattern]) -> list[Result]:
        results = [Result(pattern) for pattern in patterns]
        if not patterns:
            return results
        for file in self.named_files:
            self._search_file(file, results)
        matching_files = 0
        for real in self._candidates(patterns):
            if matching_files >= tuning.MAX_MATCHING_FILES:
                self.unopened[shown_name(real, self._access)] = None
            elif (found := self._open(real)) and self._search_file(found, results):
                matching_files += 1
                if real not in self._with_hits:
                    self._with_hits[real] = found
                    self._bytes_kept += len(found.document.data)
        for result in results:
            # Of the patterns that files were left unopened for, only the common ones can have been cut short.
            if self.unopened and len(result.hits) >= tuning.MAX_MATCHING_FILES // len(results):
                result.has_more = True
            result.hits.sort(key=lambda hit: (not hit.file.is_named, hit.file.rank, hit.file.real))
        self._find_definitions([result for result in results if result.pattern.is_find])
        return results

    def texts_holding(self, words: Sequence[str]) -> Iterator[str]:
        """Where to look for names that resemble a missed one."""
        for file in self.named_files:
            yield file.document.text
        if not words:
            return
        for real in self._proposed([Regex("|".join(words), ignore_case=True)])[:_FILES_FOR_NEAR_NAMES]:
            if not holds_secrets(real):
                with contextlib.suppress(OSError, Refusal):
                    if document := self._load(real):
                        yield document.text

    def _search_file(self, file: SearchedFile, results: Sequence[Result]) -> bool:
        """Whether it has a hit."""
        has_hit = False
        for result in results:
            most = tuning.MAX_HITS_IN_NAMED_FILE if file.is_named else tuning.MAX_HITS_IN_FOUND_FILE
            if len(result.hits) >= tuning.MAX_HITS:
                most = 1
            hits, has_more = self._hits_in(file, result, most)
            if not hits:
                continue
            has_hit = True
            if file.is_named or not holds_secrets(file.real):
                result.hits += hits
                result.has_more = result.has_more or has_more
            else:
                result.secrets.append(file.document.name)
        return has_hit

    def _hits_in(self, file: SearchedFile, result: Result, most: int) -> tuple[list[Hit], bool]:
        if not result.timed_out:
            try:
                return hits_in(file, result.pattern, most, self._deadline)
            except TimeoutError:
                result.timed_out = True
        return [], False

    def _candidates(self, patterns: Sequence[Pattern]) -> list[str]:
        """The files to open. If they are too many, the patterns take turns, so that a rare one is not crowded out."""
        together = self._proposed([pattern.matcher for pattern in patterns])
        if self._can_all_be_kept(together):
            return together
        lists = []
        if names := [likely_definition(pattern.name) for pattern in patterns if pattern.name]:
            lists += [self._proposed_in_time(Regex(name)) for name in names if len(name) < tuning.MAX_REGEX_CHARACTERS]
        if len(patterns) > 1:
            lists += [self._proposed_in_time(pattern.matcher) for pattern in patterns]
        in_turn = chain.from_iterable(zip_longest(*lists))
        wanted = set(together)
        return [real for real in dict.fromkeys(chain(in_turn, together)) if real in wanted]

    def _can_all_be_kept(self, paths: Sequence[str]) -> bool:
        if len(paths) > tuning.MAX_MATCHING_FILES:
            return False
        return sum(File(real, "").size for real in paths) <= tuning.MAX_SEARCHED_BYTES - self._bytes_kept

    def _proposed_in_time(self, matcher: str | Regex) -> list[str]:
        """Ordering the files may take up to half of the time."""
        if self._deadline - time.monotonic() < tuning.SEARCH_SECONDS / 2:
            return []
        return self._proposed([matcher])

    def _proposed(self, matchers: Sequence[str | Regex]) -> list[str]:
        paths: list[str] = []
        for folder in self.folders:
            seconds = max(1.0, self._deadline - time.monotonic())
            found = ripgrep.files_matching(matchers, folder.tree, self._access, self._encodings, seconds)
            paths += self._chosen_by_globs(found, folder)
        named = {file.real for file in self.named_files}
        others = (real for real in dict.fromkeys(paths) if real not in named)
        return sorted(others, key=lambda real: rank_of(shown_name(real, self._access)))

    def _chosen_by_globs(self, paths: Iterable[str], folder: Folder) -> Iterator[str]:
        matches = None if folder.matches is None else set(folder.matches)
        for real in paths:
            if matches is not None and real not in matches:
                continue
            if self._filter is None or self._filter.allows(
                names_below(folder.tree.real, real), names_below(self._access.cwd, real)
            ):
                yield real

    def _open(self, real: str) -> SearchedFile | None:
        if real in self._with_hits:
            return self._with_hits[real]
        try:
            document = self._load(real) if time.monotonic() < self._deadline else None
        except (OSError, Refusal):
            # It is binary, or it has gone.
            return None
        if document is None:
            self.unopened[shown_name(real, self._access)] = None
            return None
        return SearchedFile(real, self._unfolded(document), is_named=False, window=range(len(document.lines)))

    def _unfolded(self, document: Document) -> Document:
        """With those lines of a notebook's outputs that have a hit."""

        def has_hit(line: str) -> bool:
            return any(pattern.search(line, 0, len(line), self._deadline) for pattern in self._patterns)

        try:
            return document.revealing(has_hit)
        except TimeoutError:
            self.unopened[document.name] = None
            return document

    def _load(self, real: str) -> Document | None:
        """By the same safe route as any read, whatever `rg` made of the file. None if it is too large."""
        name = shown_name(real, self._access)
        with open_file(real, name) as (file, size):
            if size > min(tuning.MAX_FOUND_FILE_BYTES, tuning.MAX_SEARCHED_BYTES - self._bytes_kept):
                return None
            return Document.load(file.read(size), name, self._encodings)

    def _find_definitions(self, results: Sequence[Result]) -> None:
        """Parsing is slow, so it starts with the hits that look like one, and may not reach all the others."""
        rarest_first = sorted(results, key=lambda result: len(result.hits))
        for result in rarest_first:
            # The few hits of a rare text are shown with their definitions in any case.
            is_rare = len(result.hits) <= tuning.BLOCK_HITS
            for hit in result.hits:
                if is_rare or hit.file.is_named or result.pattern.may_be_defined_by(hit.text):
                    self._find_role(hit, tuning.PARSED_BYTES_IF_LIKELY)
        for result in rarest_first:
            for hit in result.hits[: tuning.UNLIKELY_HITS_PARSED]:
                self._find_role(hit, tuning.PARSED_BYTES_OTHERWISE)

    def _find_role(self, hit: Hit, most_bytes_parsed: int) -> None:
        if hit.file not in self._parsed:
            size = len(hit.file.document.data)
            if self._bytes_parsed + size > most_bytes_parsed:
                return
            self._parsed.add(hit.file)
            self._bytes_parsed += size
        hit.find_role()

"""The hits of each pattern in the files of a search."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

from codex_file_tools.read import tuning
from codex_file_tools.read.files.secret_files import holds_secrets
from codex_file_tools.read.patterns import Pattern
from codex_file_tools.read.search.hits import Hit, Role, SearchedFile, hits_in
from codex_file_tools.read.search.scope import Scope


@dataclass(eq=False)
class Result:
    pattern: Pattern
    hits: list[Hit] = field(default_factory=list)
    files: int = 0
    # There are more hits than are held.
    has_more: bool = False
    timed_out: bool = False
    # The text names a class that has no such method.
    is_of_other_classes: bool = False
    # The names of the files of secrets that it has hits in.
    secrets: list[str] = field(default_factory=list)

    @property
    def definitions(self) -> list[Hit]:
        return [hit for hit in self.hits if hit.role is Role.NAME]

    @property
    def is_miss(self) -> bool:
        return not (self.hits or self.files or self.timed_out)

    @property
    def is_over(self) -> bool:
        return self.timed_out or self.files >= tuning.MAX_FILES or len(self.hits) >= tuning.MAX_HITS

    def look_in(self, file: SearchedFile, most: int, deadline: float) -> list[Hit]:
        try:
            hits = [] if self.timed_out else list(islice(hits_in(file, self.pattern, deadline), most + 1))
        except TimeoutError:
            self.timed_out = True
            return []
        self.files += bool(hits)
        self.has_more = self.has_more or len(hits) > most
        return hits[:most]


def search(scope: Scope) -> list[Result]:
    results = _results(scope, scope.patterns)
    # A definition may be written in another way than the text that names it, or lie beyond the hits that are held.
    unsure = [one for one in results if one.pattern.name and (one.has_more or one.pattern.name != one.pattern.typed)]
    _add_definitions(scope, unsure, in_any_class=False)
    # A class may only inherit the method.
    missed = [one for one in unsure if one.pattern.parents and one.is_miss]
    _add_definitions(scope, missed, in_any_class=True)
    for result in missed:
        result.is_of_other_classes = bool(result.hits)
    return results


def count(scope: Scope) -> tuple[list[Result], dict[str, int]]:
    """The number of matching lines in each file. No file is kept, so any number of them can be searched."""
    results = [Result(pattern) for pattern in scope.patterns]
    counts: Counter[str] = Counter()
    for file in scope.files([pattern.matcher for pattern in scope.patterns]):
        if lines := {hit.line for one in results for hit in one.look_in(file, len(file.window), scope.deadline)}:
            counts[file.document.name] += len(lines)
    return results, counts


def _add_definitions(scope: Scope, results: Sequence[Result], in_any_class: bool) -> None:
    patterns = [one.pattern.for_definitions(one.has_more or bool(one.definitions), in_any_class) for one in results]
    for result, found in zip(results, _results(scope, patterns), strict=True):
        definitions = [hit for hit in found.definitions if hit.defines(found.pattern.name, found.pattern.parents)]
        if result.definitions:
            # `func Use` also means `func (e *Engine) Use`, but no variable of that name.
            keywords = result.pattern.typed.split()[:-1]
            definitions = [hit for hit in definitions if all(word in hit.text for word in keywords)]
        defining = {(hit.file, hit.line) for hit in definitions}
        result.hits = definitions + [hit for hit in result.hits if (hit.file, hit.line) not in defining]


def _results(scope: Scope, patterns: Sequence[Pattern]) -> list[Result]:
    """A pattern that has enough hits drops out, so that a common one cannot use up the time of a rare one."""
    results = [Result(pattern) for pattern in patterns]
    done: set[str] = set()
    while going := [result for result in results if not result.is_over]:
        for file in scope.files([result.pattern.matcher for result in going], done):
            done.add(file.real)
            for result in going:
                _add_hits(result, file, scope)
            if not file.is_named and any(result.is_over for result in going):
                break
        else:
            break
    for result in results:
        result.has_more = result.has_more or (result.is_over and not result.timed_out)
        if result.pattern.is_find:
            _find_roles(result, scope.deadline)
    return results


def _add_hits(result: Result, file: SearchedFile, scope: Scope) -> None:
    if not all(name in file.real or name in file.document.text for name in result.pattern.needs):
        return
    hits = result.look_in(file, tuning.MAX_HITS_IN_A_FILE, scope.deadline)
    if hits and not file.is_named and holds_secrets(file.real):
        result.secrets.append(file.document.name)
    elif hits:
        result.hits += hits
        scope.keep(file)


def _find_roles(result: Result, deadline: float) -> None:
    """Parsing is slow, so of many hits in a folder only the first and those that look like a definition are asked."""
    pattern = result.pattern
    likely = [hit for hit in result.hits if hit.file.is_named or pattern.needs or pattern.may_be_defined_by(hit.text)]
    for hit in (*likely, *result.hits[: tuning.HITS_PARSED]):
        if time.monotonic() < deadline:
            hit.find_role()

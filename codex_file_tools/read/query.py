"""What a read_file call asks for."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from codex_file_tools.errors import Refusal
from codex_file_tools.settings import Settings
from codex_file_tools.wording import plural


@dataclass(frozen=True)
class Query:
    path: str | Sequence[str]
    offset: int | None = None
    limit: int | None = None
    find: Sequence[str] = field(default_factory=list)
    regex: Sequence[str] = field(default_factory=list)
    # The lines to show before and after each hit.
    context: tuple[int, int] | None = None
    files_with_matches: bool = False
    # The lines come from a path such as a.py:10-40.
    is_exact_range: bool = False
    # The rest is in no schema. Models send it from their habits with `rg`.
    ignore_case: bool = False
    whole_words: bool = False
    multiline: bool = False
    # These choose among the files of a folder. One that starts with ! excludes.
    globs: Sequence[str] = field(default_factory=list)
    # The names of arguments that have no effect.
    ignored: Sequence[str] = field(default_factory=list)

    @property
    def paths(self) -> Sequence[str]:
        return [self.path] if isinstance(self.path, str) else self.path

    @property
    def is_search(self) -> bool:
        return bool(self.find or self.regex)

    @property
    def has_range(self) -> bool:
        return self.offset is not None or self.limit is not None

    @property
    def is_from_the_end(self) -> bool:
        return self.offset is not None and self.offset < 0

    def first_line(self, name: str, total: int) -> int:
        offset = self.offset or 1
        if offset > max(total, 1):
            raise Refusal(f"offset {offset} is past the end: {name} has {plural(total, 'line')}.")
        if offset < 0:
            return max(0, total + offset)
        return offset - 1

    def page_length(self, settings: Settings) -> int:
        if self.limit:
            wanted = self.limit
        elif self.offset and self.is_from_the_end:
            wanted = -self.offset
        else:
            wanted = settings.default_lines
        return min(wanted, settings.page_lines)

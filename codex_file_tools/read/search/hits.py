"""The hits of a pattern in one file, and which of them are the names of definitions."""

from __future__ import annotations

import enum
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

from codex_file_tools.read.patterns import Pattern
from codex_file_tools.read.search.ranks import Rank, rank_of
from codex_file_tools.syntax import Header, Structure, structure
from codex_file_tools.text.document import Document

_MATCHES_IN_A_LINE = 8
_WITHIN_A_WORD = re.compile(r"(?<=\w)(?=\w)")
_LONGEST_WORD = 60
# What stands between the parts of a name: Cart.total, Cart::total
_NOT_IN_A_NAME = re.compile(r"[^\w$?!]+")


class Role(enum.Enum):
    # The hit is the whole name of a definition, a part of such a name, or neither.
    NAME = enum.auto()
    PART_OF_NAME = enum.auto()
    MENTION = enum.auto()


@dataclass(eq=False)
class SearchedFile:
    real: str
    document: Document
    # The call named it, as opposed to a folder that holds it.
    is_named: bool
    # The lines to which `offset` and `limit` confine the search.
    window: range

    @cached_property
    def structure(self) -> Structure:
        return structure(self.document)

    @cached_property
    def rank(self) -> Rank:
        return Rank.SOURCE if self.is_named else rank_of(self.document.name)


@dataclass(eq=False)
class Hit:
    """A line with one or more matches of a pattern."""

    file: SearchedFile
    # More than one if a match crosses lines.
    lines: range
    # The columns of the matches.
    spans: list[range]
    role: Role = Role.MENTION

    @property
    def line(self) -> int:
        return self.lines.start

    @property
    def text(self) -> str:
        return self.file.document.lines[self.line]

    @property
    def header(self) -> Header | None:
        return self.file.structure.header(self.line)

    def longer_word(self) -> str | None:
        """The word that the match is only a part of, unless some match in this line stands by itself."""
        text, words = self.text, []
        for span in self.spans:
            start, stop = span.start, min(span.stop, len(text))
            while start > max(0, span.start - _LONGEST_WORD) and _WITHIN_A_WORD.match(text, start):
                start -= 1
            while stop < span.stop + _LONGEST_WORD and _WITHIN_A_WORD.match(text, stop):
                stop += 1
            if stop - start <= len(span):
                return None
            words.append(text[start:stop])
        return words[0]

    def find_role(self) -> None:
        """This parses the file."""
        header = self.header
        if header is None:
            return
        name = header.name
        text = self.text
        for span in self.spans:
            if span.stop <= name.start or name.stop <= span.start:
                continue
            # `total` is also the whole name of `exports.total`.
            starts_a_part = span.start <= name.start or text[span.start - 1] in ".:"
            if starts_a_part and name.stop <= span.stop:
                self.role = Role.NAME
                return
            self.role = Role.PART_OF_NAME

    def defines(self, name: str, parents: tuple[str, ...]) -> bool:
        """Whether its line defines `name`, in containers of those names. Its file and folders count, as modules."""
        header = self.header
        if header is None:
            return False
        own_name = self.text[header.name.start : header.name.stop]
        *outer, last = _NOT_IN_A_NAME.split(" ".join([*header.parents, own_name]))
        is_within = set(parents) <= {*PurePath(self.file.real).with_suffix("").parts, *outer}
        return is_within and last == name.lstrip("#")


def hits_in(file: SearchedFile, pattern: Pattern, deadline: float) -> Iterator[Hit]:
    """Raises TimeoutError if a regex takes too long."""
    document, text = file.document, file.document.text
    if not file.window:
        return
    start, stop = document.starts[file.window.start], min(len(text), document.starts[file.window.stop])
    while start < stop and (match := pattern.search(text, start, stop, deadline)):
        if match.start == stop and text[stop - 1] == "\n":
            # An empty match after the last newline is on no line.
            return
        # A text that starts with a newline is about the line after it.
        first = match.start
        while first < match.stop - 1 and text[first] == "\n":
            first += 1
        lines = document.lines_of(first, match.stop)
        line_start, start = document.starts[lines.start], document.starts[lines.start + 1]
        hit = Hit(file, lines, [range(first - line_start, match.stop - line_start)])
        # The name of a definition need not be the first match in its line.
        while pattern.is_find and len(hit.spans) < _MATCHES_IN_A_LINE:
            if not (match := pattern.search(text, line_start + hit.spans[-1].stop, start - 1, deadline)):
                break
            hit.spans.append(range(match.start - line_start, match.stop - line_start))
        yield hit

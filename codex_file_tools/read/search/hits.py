"""The hits of a pattern in one file, and which of them are the names of definitions."""

from __future__ import annotations

import enum
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath

from codex_file_tools.page import STRETCH
from codex_file_tools.read import tuning
from codex_file_tools.read.dialect import Match
from codex_file_tools.read.patterns import Pattern
from codex_file_tools.read.search.ranks import Rank, rank_of
from codex_file_tools.syntax import Header, Structure, structure
from codex_file_tools.text.document import Document

# The name of a definition is among the first matches of its line.
_MATCHES_IN_A_LINE = 8
_LINES_SCANNED_FOR_DEFINITIONS = 20_000
# The letters up to the end of the searched span, and those from its start.
_WORD_START = re.compile(r"\w*$")
_WORD_END = re.compile(r"\w*")
_LONGEST_WORD = 60
# What stands between the parts of a name: Cart.total, Cart::total
_NOT_IN_A_NAME = re.compile(r"[^\w$]+")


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
    spans: list[range] = field(default_factory=list)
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
        text = self.text
        longer = None
        for span in self.spans:
            match = text[span.start : span.stop]
            before = after = ""
            if _is_word(match[:1]) and (
                found := _WORD_START.search(text, max(0, span.start - _LONGEST_WORD), span.start)
            ):
                before = found[0]
            if _is_word(match[-1:]) and (found := _WORD_END.match(text, span.stop, span.stop + _LONGEST_WORD)):
                after = found[0]
            if not before and not after:
                return None
            longer = longer or before + match + after
        return longer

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

    def is_within(self, parents: tuple[str, ...]) -> bool:
        """Whether its definition lies in containers of these names. Its file and folders count, as modules."""
        header = self.header
        if header is None:
            return False
        own_name = self.text[header.name.start : header.name.stop]
        outer = _NOT_IN_A_NAME.split(" ".join([*header.parents, own_name]))[:-1]
        return set(parents) <= {*PurePath(self.file.real).with_suffix("").parts, *outer}


def hits_in(file: SearchedFile, pattern: Pattern, most: int, deadline: float) -> tuple[list[Hit], bool]:
    """The hits, and whether there are more. Raises TimeoutError if a regex takes too long."""
    document = file.document
    start, stop = _bounds(file)
    hits: list[Hit] = []
    while start < stop and (span := pattern.search(document.text, start, stop, deadline)):
        if span.start == stop and document.text[stop - 1] == "\n":
            # An empty match after the last newline is on no line.
            break
        if len(hits) == most:
            return hits + _likely_definitions(file, pattern, start, stop, deadline), True
        hit = _hit_at(file, pattern, span, deadline)
        hits.append(hit)
        start = document.starts[hit.line + 1]
    return hits, False


def _bounds(file: SearchedFile) -> tuple[int, int]:
    document = file.document
    if len(file.window) == len(document.lines):
        return 0, len(document.text)
    return document.starts[file.window.start], min(len(document.text), document.starts[file.window.stop])


def _hit_at(file: SearchedFile, pattern: Pattern, match: Match, deadline: float) -> Hit:
    document = file.document
    # A text that starts with a newline is about the line after it.
    start = match.start
    while start < match.stop - 1 and document.text[start] == "\n":
        start += 1
    hit = Hit(file, document.lines_of(start, match.stop))
    line_start = document.starts[hit.line]
    line_end = document.starts[hit.line + 1] - 1
    # In a line that will be clipped, matches that lie close together are shown together.
    step = STRETCH // 4 if line_end - line_start > tuning.ORDINARY_LINE else 1
    found: Match | None = Match(start, match.stop)
    while found and len(hit.spans) < _MATCHES_IN_A_LINE:
        hit.spans.append(range(found.start - line_start, found.stop - line_start))
        position = max(found.stop, found.start + step)
        if position >= line_end:
            break
        found = pattern.search(document.text, position, line_end, deadline)
    return hit


def _likely_definitions(file: SearchedFile, pattern: Pattern, start: int, stop: int, deadline: float) -> list[Hit]:
    """So that a definition is found even after more mentions than are counted."""
    hits: list[Hit] = []
    document = file.document
    for _ in range(_LINES_SCANNED_FOR_DEFINITIONS if pattern.name else 0):
        match = pattern.search(document.text, start, stop, deadline)
        if match is None or len(hits) == tuning.BLOCK_HITS:
            break
        line = document.line_at(match.stop - 1)
        if pattern.may_be_defined_by(document.lines[line]):
            hits.append(_hit_at(file, pattern, match, deadline))
        start = document.starts[line + 1]
    return hits


def _is_word(character: str) -> bool:
    return character.isalnum() or character == "_"

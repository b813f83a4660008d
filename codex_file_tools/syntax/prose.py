"""The structure of Markdown, reStructuredText and changelogs, where a definition is a section."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from codex_file_tools.syntax.languages import file_name
from codex_file_tools.syntax.model import HEADER_WIDTH, SMALL_BLOCK, Block, Header, Kind, Structure
from codex_file_tools.text.document import Document
from codex_file_tools.text.lines import depth_of

_MARKDOWN = (".md", ".markdown", ".mdx", ".mdc")
_PLAIN_NAMES = ("readme", "changelog", "changes", "history", "news", "contributing")
# Larger files are data.
_MAX_CHARACTERS = 4_000_000
_MAX_LINES = 100_000

# `## Title`
_HASH_HEADING = re.compile(r" {0,3}(?P<hashes>#{1,6})[ \t]+(?=\S)")
# The line under a title: `=====`, or in reStructuredText any other mark repeated.
_UNDERLINE = re.compile(r"""([-=~^"'`#*+_:.])\1+""")
# The start of a block of code, also as the first thing in a list item.
_FENCE = re.compile(r"\s*(?:[-*+] +|\d+[.)] +)?(?P<fence>`{3,}(?!.*`)|~{3,})")
_LIST_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")


def is_prose(document: Document) -> bool:
    name = file_name(document)
    is_named_so = name.suffix in (*_MARKDOWN, ".rst") or (name.stem in _PLAIN_NAMES and name.suffix in ("", ".txt"))
    return is_named_so and len(document.text) <= _MAX_CHARACTERS and document.text.count("\n") <= _MAX_LINES


class _Heading(NamedTuple):
    # The line above the title, if the title is also overlined.
    start: int
    line: int
    level: int
    name: range


class _Layout(NamedTuple):
    headings: list[_Heading]
    code_blocks: list[range]


class Prose(Structure):
    has_grammar = False

    def __init__(self, document: Document) -> None:
        self._lines = document.lines
        self._suffix = file_name(document).suffix

    def header(self, line: int) -> Header | None:
        index = self._section_of(line)
        if index < 0 or self._layout.headings[index].line != line:
            return None
        return Header(self._layout.headings[index].name, Kind.CONTAINER)

    def around(self, line: int) -> Block:
        """A heading's whole section; for other lines the section if it is short, or else the paragraph or item."""
        headings, index = self._layout.headings, self._section_of(line)
        is_heading = index >= 0 and headings[index].line == line
        following = index + 1
        while is_heading and following < len(headings) and headings[following].level > headings[index].level:
            following += 1
        start = headings[index].start if index >= 0 else 0
        stop = headings[following].start if following < len(headings) else len(self._lines)
        while stop > line + 1 and self._is_blank(stop - 1):
            stop -= 1
        if is_heading or stop - start <= SMALL_BLOCK:
            return Block(range(start, stop))
        return Block(self._code_block(line) or self._paragraph(line, range(start, stop)))

    def defined_on(self, line: int) -> Block:
        return self.around(line)

    def outline(self, lines: range) -> Iterator[tuple[int, int, str]]:
        for heading in self._layout.headings:
            if heading.line in lines:
                yield heading.line, heading.level, self._lines[heading.line].strip()

    def inside_string(self, line: int) -> bool:
        return False

    def _is_blank(self, line: int) -> bool:
        return not self._lines[line].strip()

    def _section_of(self, line: int) -> int:
        return bisect_right(self._layout.headings, line, key=lambda heading: heading.start) - 1

    def _code_block(self, line: int) -> range | None:
        blocks = self._layout.code_blocks
        index = bisect_right(blocks, line, key=lambda block: block.start) - 1
        return blocks[index] if index >= 0 and line in blocks[index] and len(blocks[index]) <= SMALL_BLOCK else None

    def _paragraph(self, line: int, section: range) -> range:
        """The paragraph, or the list item with all that is indented under it."""
        start = line
        while start > max(section.start, line - SMALL_BLOCK):
            if _LIST_ITEM.match(self._lines[start]) or self._is_blank(start - 1):
                break
            start -= 1
        is_item, depth = _LIST_ITEM.match(self._lines[start]), depth_of(self._lines[start])
        last = line
        for below in range(line + 1, min(section.stop, line + SMALL_BLOCK)):
            if self._is_blank(below):
                continue
            is_under_item = is_item and depth_of(self._lines[below]) > depth
            if not is_under_item and (below > last + 1 or _LIST_ITEM.match(self._lines[below])):
                break
            last = below
        return range(start, last + 1)

    @cached_property
    def _layout(self) -> _Layout:
        layout = _Layout([], [])
        # reStructuredText ranks its kinds of underline in the order of their first use.
        styles = ["=", "-"] if self._suffix in _MARKDOWN else []
        line = self._after_front_matter()
        while line < len(self._lines):
            text = self._lines[line][:HEADER_WIDTH]
            if heading := self._underlined_heading(line, styles):
                layout.headings.append(heading)
                line += 1
            elif self._suffix == ".rst":
                pass
            elif fence := _FENCE.match(text):
                layout.code_blocks.append(range(line, self._after_fence(line, fence["fence"])))
                line = layout.code_blocks[-1][-1]
            elif found := _HASH_HEADING.match(text):
                name = range(found.end(), len(text.rstrip()))
                layout.headings.append(_Heading(line, line, len(found["hashes"]), name))
            line += 1
        return layout

    def _after_front_matter(self) -> int:
        if self._suffix not in _MARKDOWN or not self._lines or self._lines[0] != "---":
            return 0
        return next((line + 1 for line in range(1, len(self._lines)) if self._lines[line] == "---"), 0)

    def _after_fence(self, line: int, fence: str) -> int:
        for below in range(line + 1, len(self._lines)):
            text = self._lines[below].strip()
            if text.startswith(fence) and not text.strip(fence[0]):
                return below + 1
        return len(self._lines)

    def _underlined_heading(self, line: int, styles: list[str]) -> _Heading | None:
        underline = self._lines[line + 1].rstrip() if line + 1 < len(self._lines) else ""
        if not _UNDERLINE.fullmatch(underline[:HEADER_WIDTH]):
            return None
        title = self._lines[line].rstrip()
        if not title or _UNDERLINE.fullmatch(title[:HEADER_WIDTH]):
            return None
        is_overlined = self._suffix not in _MARKDOWN and line > 0 and self._lines[line - 1].rstrip() == underline
        if self._suffix in _MARKDOWN:
            if underline[0] not in styles or _HASH_HEADING.match(title) or _LIST_ITEM.match(title):
                return None
            if _FENCE.match(title) or title[0] in " \t>|<":
                return None
        elif len(underline) < min(len(title), 4) or (title[0].isspace() and not is_overlined):
            return None
        start = line - 1 if is_overlined else line
        if start > 0 and not self._is_blank(start - 1):
            return None
        style = underline[:2] if is_overlined else underline[0]
        if style not in styles:
            styles.append(style)
        return _Heading(start, line, styles.index(style) + 1, range(len(title) - len(title.lstrip()), len(title)))

"""The structure of a file that has no grammar, guessed from its indentation."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from codex_file_tools.syntax.branches import CONFLICT_MARKER
from codex_file_tools.syntax.model import (
    HEADER_WIDTH,
    MAX_OUTLINED_LINES,
    SMALL_BLOCK,
    SMALL_PARAGRAPH,
    Block,
    Header,
    Kind,
    Structure,
)
from codex_file_tools.text.document import Document
from codex_file_tools.text.lines import closes_a_block, depth_of

# Larger files are data, and each hit is shown alone.
_MAX_CHARACTERS = 8_000_000
# A block's first and last lines are looked for this far from a hit.
_MAX_BLOCK = 3_000
# The lines that one file may cost in all, so that thousands of hits in a flat file stay quick.
_MAX_STEPS = 200_000

# `pub fn name`, `defmodule Name`, `export default class Name`
_BY_KEYWORD = re.compile(
    r"\s*(?:[a-z]+ ){0,3}?(?:(?P<container>class|struct|enum|trait|interface|(?:def)?module|namespace|message|service)"
    r"|defp?|defmacro|fn|func?|function|sub|proc|rpc) +(?P<name>[\w$.-]+)"
)
# `static int name(int a) {`, but not `} else if (a) {`
_BY_SIGNATURE = re.compile(
    r"\s*(?:[\w<>\[\]?,:*&]+ +){0,8}[*&]*(?!(?:if|for|foreach|while|switch|catch|return)\b)(?P<name>[\w:~]+) ?"
    r"\([^;]*\)[\w ]*\{\s*$"
)
# `name = ...`, `target: ...` or `[section]`, at the left margin
_BY_BINDING = re.compile(r"(?P<section>\[)?(?P<name>(?(section)[^\[\]]+|[\w$.-]+))(?(section)\]\s*$| *(?:[:=]|<-))")
# A case of a data-driven test, as in mypy. It holds sections and code of its own, up to the next case.
_CASE = "[case "
_COMMENT_OR_DECORATOR = re.compile(r"//|/\*|\*(?:[ /]|$)|--|;|#(?![!\w])|%|@")
_CONTINUATION = re.compile(r"\{$|where\b")
# A triple quote, or the `<<END` of a here-document.
_STRING_OPENER = re.compile(r"""(?P<quote>"{3}|'{3})|<<[-~]?["']?(?P<word>[A-Z_]{2,40})\b""")
_MAX_STRING_CHARACTERS = 20_000
_MAX_STRINGS = 5_000


def paragraph(lines: Sequence[str], line: int, is_lone: Callable[[int], bool]) -> range:
    """A lone line, such as an import, with the lone lines next to it if they are few."""

    def belongs(other: int) -> bool:
        if not 0 <= other < len(lines) or not lines[other].strip():
            return False
        return depth_of(lines[other]) == depth_of(lines[line]) and is_lone(other)

    start, stop = line, line + 1
    while stop - start <= SMALL_PARAGRAPH and belongs(start - 1):
        start -= 1
    while stop - start <= SMALL_PARAGRAPH and belongs(stop):
        stop += 1
    return range(start, stop) if stop - start <= SMALL_PARAGRAPH else range(line, line + 1)


class IndentedText(Structure):
    has_grammar = False

    def __init__(self, document: Document) -> None:
        self._document = document
        self._lines = document.lines
        self._is_data = len(document.text) > _MAX_CHARACTERS
        self._steps_left = _MAX_STEPS
        self._blocks: dict[int, Block] = {}
        self._parents: dict[int, int | None] = {}

    def header(self, line: int) -> Header | None:
        text = self._lines[line][:HEADER_WIDTH]
        if found := _BY_KEYWORD.match(text):
            kind = Kind.CONTAINER if found["container"] else Kind.FUNCTION
        elif found := _BY_SIGNATURE.match(text):
            kind = Kind.FUNCTION
        elif found := _BY_BINDING.match(text):
            kind = Kind.CONTAINER
        else:
            return None
        return None if self.inside_string(line) else Header(range(*found.span("name")), kind)

    def around(self, line: int) -> Block:
        best = Block(range(line, line + 1))
        if self._is_data or self._steps_left <= 0:
            return Block(best.lines, is_sure=False)
        if (case := self._case_holding(line)) is not None:
            return self._block(case)
        own = self._statement(line)
        start: int | None = own
        is_in_container = is_part = False
        while start is not None:
            block, header = self._block(start), self.header(start)
            if line in block.lines:
                if header and (start == own or header.kind is Kind.FUNCTION):
                    return block
                if len(block.lines) > SMALL_BLOCK:
                    # This may be a function of a shape that is not known here.
                    is_part = is_part or not (header or is_in_container)
                elif not is_in_container:
                    best = block
                is_in_container = is_in_container or header is not None
            start = self._parent(start)
        lines = paragraph(self._lines, line, self._is_lone_line) if len(best.lines) == 1 else best.lines
        return Block(lines, best.is_sure and not is_part)

    def defined_on(self, line: int) -> Block:
        if self._is_data or self._steps_left <= 0:
            return Block(range(line, line + 1), is_sure=False)
        return self._block(self._statement(line))

    def outline(self, lines: range) -> Iterator[tuple[int, int, str]]:
        if self._is_data or len(lines) > MAX_OUTLINED_LINES:
            return
        resume = 0
        for line in lines:
            if line >= resume and (header := self.header(line)):
                text = self._lines[line]
                yield line, depth_of(text), (text if text[0] == "[" else text[: header.name.stop]).strip()
                if header.kind is Kind.FUNCTION:
                    resume = self._block(line).lines.stop

    def inside_string(self, line: int) -> bool:
        # An odd number of edges lie at or before a line in a string.
        return bisect_right(self._string_edges, line) % 2 == 1

    @cached_property
    def _string_edges(self) -> list[int]:
        """For each string of several lines, its second line and the line after its last."""
        text, position = self._document.text, 0
        edges: list[int] = []
        for _ in range(0 if self._is_data else _MAX_STRINGS):
            opener = _STRING_OPENER.search(text, position)
            if not opener:
                break
            position = opener.end()
            closer = re.compile(opener["quote"] or rf"\n[ \t]*{opener['word']}\b")
            if closed := closer.search(text, position, position + _MAX_STRING_CHARACTERS):
                lines = self._document.lines_of(opener.start(), closed.end())
                edges += (lines.start + 1, lines.stop)
                position = closed.end()
        return edges

    def _case_holding(self, line: int) -> int | None:
        text, end = self._document.text, self._document.starts[line] + len(_CASE)
        start = text.rfind("\n" + _CASE, self._document.starts[max(0, line - _MAX_BLOCK)], end) + 1
        case = self._document.line_at(start)
        return case if text.startswith(_CASE, start) and line in self._block(case).lines else None

    def _code(self, line: int) -> str:
        """The line without its margins, or nothing if its indentation has no meaning."""
        self._steps_left -= 1
        text = self._lines[line][:HEADER_WIDTH]
        return "" if self.inside_string(line) or CONFLICT_MARKER.match(text) else text.strip()

    def _starts_statement(self, line: int) -> bool:
        code = self._code(line)
        if not code or _COMMENT_OR_DECORATOR.match(code) or closes_a_block(code) or _CONTINUATION.match(code):
            return False
        return not self._is_aside(line, code)

    def _is_aside(self, line: int, code: str) -> bool:
        """Whether the line may stand at the left margin in the middle of a body: `#ifdef`, or a label."""
        is_label = code.endswith(":") and code[:-1].isidentifier() and self._uses_braces
        return is_label or code.startswith("#")

    @cached_property
    def _uses_braces(self) -> bool:
        return self._document.text.count("{\n") > self._document.text.count(":\n")

    def _is_lone_line(self, line: int) -> bool:
        return not self.header(line) and self._block(line).lines.stop == line + 1

    def _statement(self, line: int) -> int:
        """The line that this line is a comment for, or closes, or else the line itself."""
        below = line
        while below < min(len(self._lines) - 1, line + SMALL_BLOCK) and _COMMENT_OR_DECORATOR.match(self._code(below)):
            below += 1
        if self._starts_statement(below):
            return below
        depth = depth_of(self._lines[line]) if self._code(line) else HEADER_WIDTH
        above = self._statement_above(line, depth + 1)
        return line if above is None else above

    def _parent(self, line: int) -> int | None:
        if line not in self._parents:
            self._parents[line] = self._statement_above(line, depth_of(self._lines[line]))
        return self._parents[line]

    def _statement_above(self, line: int, depth: int) -> int | None:
        """The nearest statement above the line that is indented less than `depth`."""
        above = range(line - 1, max(-1, line - _MAX_BLOCK), -1) if depth else ()
        return next((n for n in above if self._starts_statement(n) and depth_of(self._lines[n]) < depth), None)

    def _block(self, line: int) -> Block:
        """The statement on this line, with the comments above it and all that is indented under it."""
        if line not in self._blocks:
            start, depth = line, depth_of(self._lines[line])
            while start > max(0, line - SMALL_BLOCK) and _COMMENT_OR_DECORATOR.match(self._code(start - 1)):
                if depth_of(self._lines[start - 1]) > depth + 1:
                    break
                start -= 1
            stop = self._end(line)
            self._blocks[line] = Block(range(start, stop), stop - line < _MAX_BLOCK and self._is_balanced(line, stop))
        return self._blocks[line]

    def _end(self, line: int) -> int:
        depth, last = depth_of(self._lines[line]), line
        is_section, is_case = self._is_section(line), self._lines[line].startswith(_CASE)
        for below in range(line + 1, min(len(self._lines), line + _MAX_BLOCK)):
            code, indent = self._code(below), depth_of(self._lines[below])
            if is_case:
                if self._lines[below].startswith(_CASE):
                    break
                last = below if code and not code.startswith("--") else last
            elif self.inside_string(below) or (code and indent > depth):
                last = below
            elif not code or self._is_aside(below, code) or code.startswith(("//", "/*", "--", ";")):
                continue
            elif is_section and not self._is_section(below):
                last = below
            elif indent == depth and (closes_a_block(code) or _CONTINUATION.match(code)):
                last = below
                if code.rstrip(";,") in ("}", "end") and not self._continues(below + 1):
                    break
            else:
                break
        return last + 1

    def _continues(self, line: int) -> bool:
        return line < len(self._lines) and self._code(line).startswith(("else", "catch", "finally"))

    def _is_section(self, line: int) -> bool:
        found = _BY_BINDING.match(self._lines[line][:HEADER_WIDTH])
        return bool(found and found["section"])

    def _is_balanced(self, start: int, stop: int) -> bool:
        starts, text = self._document.starts, self._document.text
        span = starts[start], starts[stop]
        return all(text.count(opener, *span) == text.count(closer, *span) for opener, closer in ("()", "[]", "{}"))

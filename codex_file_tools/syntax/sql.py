"""The structure of SQL, where a definition is a statement.

No grammar knows every dialect, or the procedural languages in function bodies, but all end statements alike.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from codex_file_tools.syntax.indentation import paragraph
from codex_file_tools.syntax.model import HEADER_WIDTH, Block, Header, Kind, Structure, SyntaxProblem
from codex_file_tools.text.document import Document

_TOKEN = re.compile(
    r"""
      (?P<comment> --.* | /\*(?s:.*?)(?:\*/|\Z) | ^\#\ .* )
    | (?P<separator> ^(?:GO|/|DELIMITER\ .*|\\.*)[ \t]*$ )      # of SQL Server, Oracle, MySQL and psql
    | (?P<string> \bE'(?:[^'\\]|\\(?s:.))*+' | '(?:[^'\\]|\\'(?=\w)|\\)*+' | "[^"]*+" | `[^`]*+` )
    | (?P<body> (?<![\w$])(?P<tag>\$(?:[a-z_]\w*)?\$) (?s:.*?) (?:(?P=tag)|(?P<unclosed>\Z)) )
    | (?P<neutral> \bEND\s+(?:IF|LOOP|WHILE|REPEAT)\b | \bBEGIN\s*(?=;|TRAN|WORK\b) )
    | (?P<closer> \bEND\b(?:\s+CASE\b)? )
    | (?P<opener> \b(?:BEGIN|CASE)\b )
    | \w+ | \S
    """,
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)
# `CREATE OR REPLACE FUNCTION schema.name`
_CREATE = re.compile(
    r"\s*CREATE\s+(?:\S+\s+){0,6}?(?:(?P<routine>FUNCTION|PROC(?:EDURE)?|TRIGGER)|TABLE|VIEW|INDEX|TYPE|SEQUENCE|SCHEMA"
    r"|DOMAIN|POLICY|AGGREGATE)\s+(?:CONCURRENTLY\s+)?(?:IF\s+NOT\s+EXISTS\s+)?"
    r"""(?:["`\[]?(?P<schema>[\w@]+)["`\]]?\.)?["`\[]?(?P<name>[\w$]+)""",
    re.IGNORECASE,
)
# With `AS` or `IS` and no quoted body, declarations that end in semicolons may come before BEGIN.
_BODY_FOLLOWS = ("AS", "IS")
# The lines of comment that are shown above a statement.
_MAX_COMMENT = 200
# A statement of more lines that defines nothing is rows of data.
_MAX_QUERY = 400


class _Statement(NamedTuple):
    lines: range
    definition: re.Match[str] | None
    is_sure: bool


class _Script(NamedTuple):
    statements: list[_Statement]
    comment_lines: set[int]
    # For each string of several lines, its second line and the line after its last.
    string_edges: list[int]
    problems: list[SyntaxProblem]


class _Reader:
    """Splits a script into statements, token by token."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.script = _Script([], set(), [], [])
        self._start: int | None = None
        self._end = 0
        self._definition: re.Match[str] | None = None
        self._open_blocks = 0
        self._open_brackets: list[int] = []
        self._awaits_body = False
        # MySQL's `DELIMITER $$` makes a terminator of what would start a quoted body.
        text = document.text
        if re.search(r"(?im)^DELIMITER \$\$", text):
            text = text.replace("$$", "; ")
        for token in _TOKEN.finditer(text):
            self._read(token)
        self._finish()

    def _read(self, token: re.Match[str]) -> None:
        if token["comment"]:
            self.script.comment_lines.update(self._document.lines_of(*token.span()))
            return
        # A CREATE at the left margin starts a statement even if the last one lacks its end.
        is_new = token[0].upper() == "CREATE" and self._document.text[token.start() - 1] == "\n"
        if token["separator"] or (is_new and not self._open_blocks):
            self._finish()
        if token["separator"]:
            return
        if self._start is None:
            self._start = token.start()
            self._definition = _CREATE.match(self._document.text, token.start(), token.start() + HEADER_WIDTH)
        self._end = token.end()
        self._pair_marks(token)
        if self._definition and self._definition["routine"]:
            self._follow_routine(token)
        if token[0] == ";" and not self._open_blocks and not self._awaits_body:
            self._finish()

    def _pair_marks(self, token: re.Match[str]) -> None:
        if token["string"] and "\n" in token[0]:
            lines = self._document.lines_of(*token.span())
            self.script.string_edges.extend((lines.start + 1, lines.stop))
        elif token[0] in "'\"" or token["unclosed"] is not None:
            self._object(token.start(), "unterminated string")
        elif token[0] == "(":
            self._open_brackets.append(token.start())
        elif token[0] == ")" and self._open_brackets:
            self._open_brackets.pop()
        elif token[0] == ")":
            self._object(token.start(), "`)` without `(`")

    def _follow_routine(self, token: re.Match[str]) -> None:
        if token["opener"]:
            self._open_blocks += 1
        elif token["closer"] and self._open_blocks:
            self._open_blocks -= 1
        if token["opener"] or token["body"] or token["string"]:
            self._awaits_body = self._awaits_body and bool(token["string"]) and not self._follows_as(token)
        elif token[0].upper() in _BODY_FOLLOWS and not self._open_blocks and not self._open_brackets:
            self._awaits_body = True

    def _follows_as(self, token: re.Match[str]) -> bool:
        return self._document.text[max(0, token.start() - 40) : token.start()].rstrip().upper().endswith("AS")

    def _object(self, position: int, description: str) -> None:
        self.script.problems.append(SyntaxProblem(self._document.line_at(position), description))

    def _finish(self) -> None:
        if self._open_brackets:
            self._object(self._open_brackets[0], "`(` without `)`")
        if self._start is not None:
            lines = self._document.lines_of(self._start, self._end)
            is_sure = not self._open_blocks and not self._open_brackets
            self.script.statements.append(_Statement(lines, self._definition, is_sure))
        self._start, self._open_blocks, self._open_brackets, self._awaits_body = None, 0, [], False


def sql_errors(document: Document) -> list[SyntaxProblem]:
    """Brackets and quotes that do not pair up."""
    return _Reader(document).script.problems


class Statements(Structure):
    has_grammar = False

    def __init__(self, document: Document) -> None:
        self._document = document

    @cached_property
    def _script(self) -> _Script:
        return _Reader(self._document).script

    def header(self, line: int) -> Header | None:
        statement = self._statement_from(line)
        found = statement.definition if statement else None
        if not found or self._document.line_at(found.start("name")) != line:
            return None
        margin = self._document.starts[line]
        name = range(found.start("name") - margin, found.end("name") - margin)
        return Header(name, Kind.FUNCTION, (found["schema"],) if found["schema"] else ())

    def around(self, line: int) -> Block:
        statement = self._statement_from(line)
        if statement:
            start = statement.lines.start
            for above in range(start - 1, start - 1 - _MAX_COMMENT, -1):
                if above not in self._script.comment_lines or self._statement_from(above) is not statement:
                    break
                start = above
            is_data = not statement.definition and len(statement.lines) > _MAX_QUERY
            if start <= line and not is_data:
                return Block(range(start, statement.lines.stop), statement.is_sure)
        return Block(paragraph(self._document.lines, line, self._script.comment_lines.__contains__))

    def defined_on(self, line: int) -> Block:
        return self.around(line)

    def outline(self, lines: range) -> Iterator[tuple[int, int, str]]:
        for found in filter(None, (statement.definition for statement in self._script.statements)):
            if (line := self._document.line_at(found.start("name"))) in lines:
                yield line, 0, " ".join(found[0].split())

    def inside_string(self, line: int) -> bool:
        return bisect_right(self._script.string_edges, line) % 2 == 1

    def _statement_from(self, line: int) -> _Statement | None:
        """The statement that holds the line, or else the next one."""
        statements = self._script.statements
        index = bisect_left(statements, line, key=lambda statement: statement.lines[-1])
        return statements[index] if index < len(statements) else None

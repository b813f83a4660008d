"""Where definitions start and end, in any language: by indentation, closing brackets and a few keywords."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from codex_file_tools.files.document import Document

# A hit that lies in no function is shown with the largest enclosing block of at most this many lines.
SMALL_BLOCK = 40
# Larger files are data, and each hit is shown alone.
_MAX_CHARACTERS = 8_000_000
_HEADER_WIDTH = 240

_MODIFIERS = (
    r"(?:(?:pub(?:\([\w: ]+\))?|export|default|declare|async|public|private|protected|internal|static|abstract|final"
    r'|unsafe|const|extern(?: "\w+")?|sealed|partial|open|override|data|local|typedef|inline|readonly|suspend)\s+)*'
)
_CONTAINERS = "class|struct|enum|trait|impl|interface|type|module|mod|namespace|record|object|union|protocol|extension"
_BY_KEYWORD = re.compile(
    rf"{_MODIFIERS}(?:(?P<container>@?(?:{_CONTAINERS}))|defp?|fn|func?|function\*?|sub|macro_rules!)"
    r"(?:<.*?>)?\s+(?:\([^)]*\)\s*)?(?!(?:in|is|if|and|or|as)\s)(?P<name>[\w$.]+)"
)
_NOT_A_NAME = (
    r"(?!(?:if|else|elif|for|foreach|while|switch|match|case|catch|try|do|return|new|throw|await|yield|with|using"
    r"|lock|go|defer|select|func|function|loop|when|unless|until|fixed|assert|let|var)\b|synchronized\s*\()"
)
_BY_SIGNATURE = re.compile(
    rf"{_NOT_A_NAME}(?:[\w$<>\[\]?,.:&*@]+\s+){{0,12}}[*&]*(?P<name>[\w$#~:]+)\??(?:<.*>)?\s*[(<]"
)
_BY_BINDING = re.compile(
    rf"{_NOT_A_NAME.replace('|let|var', '')}{_MODIFIERS}(?:let |var |val )?(?P<name>[\w$#.]+)\s*[:=](?!=)"
)
_BY_CALLBACK = re.compile(
    r"""(?:(?P<container>describe|suite)|[\w$]+)[\w$.]*\(['"`](?P<name>.+?)['"`],.*(?:=>|\)) \{$"""
)
_FUNCTION_VALUE = re.compile(
    r"=\s*(?:async\s*)?(?:function\b|func\(|[(<]$|(?:[(<].*|\w+ )=>)|:\s*(?:async\s*)?\(.*=> \{$"
)
_BODY_OPENS = re.compile(r"\)[^;=()]*\{[^{]*$|\)\s*:.*\{$|\)\s*\{")
_COMMENT = ("//", "#", "/*", "--", ";;")
_DECORATION = (*_COMMENT, "@", "template")
_CLOSER = re.compile(r"[)\]}>]|</|(?:end|fi|done|esac)\b(?!\s*[=:.(\[])")
_CONTINUATION = re.compile(r"(?:where|else|elif|elsif|except|finally|rescue|ensure|catch)\b")
_HEADING = re.compile(r"(#{1,6})\s+(?P<name>\S.*)")
_OPENER = re.compile(r""""{3}|'{3}|(?<![\w*."/])/\*|(?<![:\\])//|(?<!\S)#(?![\[\w])|\br#+"|\\.|["'`]""")
_REST_OF_STRING = {quote: re.compile(rf"(?:[^\\{quote}\n]|\\.)*+{quote}") for quote in "\"'`"}
_REST_OF_LONG_STRING = {
    quote: re.compile(rf"(?s)(?:[^\\{quote}]|\\.){{0,20000}}+{quote}(?=[\s;,).\]}}]|$)") for quote in '"`'
}


class Header(NamedTuple):
    """The first line of a definition. `name` is the span of the defined name within that line."""

    name: range
    is_container: bool


class Code:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.lines = document.lines
        self._ends: dict[int, int] = {}

    def header(self, index: int) -> Header | None:
        line = self.lines[index][:_HEADER_WIDTH]
        code = line.strip()
        found = _BY_KEYWORD.match(code) or _BY_CALLBACK.match(code) or self._unmarked_header(index, code)
        if not found or self._inside[index]:
            return None
        margin = len(line) - len(line.lstrip())
        name = range(margin + found.start("name"), margin + found.end("name"))
        holds_a_value = found.re is _BY_BINDING and not _FUNCTION_VALUE.search(code)
        return Header(name, holds_a_value or bool(found.groupdict().get("container")))

    def around(self, index: int) -> range:
        """The definition that holds line `index`, with its decorators and leading comment."""
        if len(self.document.text) > _MAX_CHARACTERS:
            return range(index, index + 1)
        own = self._statement(index)
        best = range(index, index + 1)
        for start in self._ancestors(own):
            block = range(self._start(start), self._end(start))
            if index not in block:
                continue
            header = self.header(start)
            if header and (start == own or not header.is_container):
                return block
            if len(block) > SMALL_BLOCK:
                break
            best = block
            if header:
                break
        else:
            return best
        # A long `if` or loop lies between the hit and its function.
        for outer in self._ancestors(start):
            if (header := self.header(outer)) and not header.is_container and index < self._end(outer):
                return range(self._start(outer), self._end(outer))
        return best

    def outline(self, lines: range) -> Iterator[tuple[int, int, str]]:
        """The line, depth and title of each definition that is not local to a function."""
        if len(self.document.text) > _MAX_CHARACTERS:
            return
        resume = 0
        for index in lines:
            if index >= resume and (header := self.header(index)):
                line = self.lines[index]
                whole = line[: header.name.stop].lstrip().startswith("impl")
                yield index, self._indent(index), (line.rstrip(" {") if whole else line[: header.name.stop]).strip()
                if not header.is_container:
                    resume = self._end(index)

    def _unmarked_header(self, index: int, code: str) -> re.Match[str] | None:
        """A definition without a keyword: a C-style signature, a named function value, or a top-level value."""
        if (found := _BY_BINDING.match(code)) and "::" not in code[: found.end() + 1]:
            if not self._indent(index):
                return found
            return found if _FUNCTION_VALUE.search(code) and self._has_body(index, arrow=True) else None
        found = _BY_SIGNATURE.match(code)
        return found if found and self._has_body(index, arrow=False) else None

    def _has_body(self, index: int, arrow: bool) -> bool:
        """Whether a body follows the parameters that start on this line."""
        depth = 0
        for offset, line in enumerate(self.lines[index : index + 30]):
            code = line[: _HEADER_WIDTH * 2].partition(" //")[0].strip()
            depth += code.count("(") - code.count(")")
            if depth > 0 or (not offset and code.endswith("<")):
                continue
            if arrow:
                return code.endswith(("{", "=>")) or (offset > 0 and "=>" in code)
            following = "".join(self.lines[index + offset + 1 : index + offset + 2]).strip()
            if following.startswith(("{", "throws ")) and not code.endswith((";", ",", "}")):
                return True
            return bool(_BODY_OPENS.search(code))
        return False

    def _indent(self, index: int) -> int:
        line = self.lines[index]
        margin = line[: len(line) - len(line.lstrip())]
        return len(margin.expandtabs(8))

    def _starts_statement(self, index: int) -> bool:
        code = self.lines[index].strip()
        return bool(code) and not (
            self._inside[index]
            or code == "{"
            or code.startswith(_COMMENT)
            or _CLOSER.match(code)
            or _CONTINUATION.match(code)
            or self._is_label(code)
        )

    def _statement(self, index: int) -> int:
        """The line that line `index` belongs to: what it decorates, closes or continues, or else itself."""
        for below in range(index, min(index + 200, len(self.lines))):
            if not self.lines[below].strip() and not self._inside[below]:
                break
            if self.header(below):
                if self._start(below) <= index:
                    return below
                break
        if self._starts_statement(index):
            return index
        depth = self._indent(index) if self.lines[index].strip() and not self._inside[index] else 1_000
        above = (n for n in range(index, -1, -1) if self._starts_statement(n) and self._indent(n) <= depth)
        return next(above, index)

    def _ancestors(self, index: int) -> Iterator[int]:
        yield index
        depth = self._indent(index)
        while depth and index:
            index -= 1
            if self._indent(index) < depth and self._starts_statement(index):
                depth = self._indent(index)
                yield index

    def _start(self, index: int) -> int:
        depth, start = self._indent(index), index
        for above in range(index - 1, max(index - 300, -1), -1):
            code = self.lines[above].strip()
            if self._inside[above]:
                continue
            if not code:
                break
            # These may be the arguments of a decorator further up.
            if self._indent(above) > depth or code[0] in ")]}":
                continue
            if self._indent(above) < depth or not (code.startswith(_DECORATION) or code[0] + code[-1] == "[]"):
                break
            if code.startswith(("#!", "#include")) or (code[0] == "@" and self.header(above)):
                break
            start = above
        return start

    def _end(self, index: int) -> int:
        if index in self._ends:
            return self._ends[index]
        depth, last, stray = self._indent(index), index, -1
        finished = self.lines[index].rstrip().endswith((";", "}", "},"))
        for below in range(index + 1, len(self.lines)):
            code = self.lines[below].strip()
            if not code:
                continue
            if self._inside[below]:
                last = below if last > stray else last
            elif self._indent(below) > depth:
                last = below
            elif code.startswith(_COMMENT) or self._is_label(code):
                stray = below
            elif self._indent(below) < depth:
                break
            elif _CLOSER.match(code) or _CONTINUATION.match(code) or (code[0] == "{" and not finished):
                last, finished = below, code[0] == "}" or code.endswith(";")
            else:
                break
        self._ends[index] = last + 1
        return last + 1

    def _is_label(self, code: str) -> bool:
        """Go's `retry:` and C++'s `public:` are outdented without ending anything."""
        return code[-1] == ":" and code[:-1].isidentifier() and self._uses_braces

    @cached_property
    def _uses_braces(self) -> bool:
        return self.document.text.count("{\n") > self.document.text.count(":\n")

    @cached_property
    def _inside(self) -> bytearray:
        """Marks the lines that start inside a string or comment, where indentation means nothing."""
        text, inside = self.document.text, bytearray(len(self.lines))
        never_closed: set[str] = set()
        position = 0
        while len(text) <= _MAX_CHARACTERS and (found := _OPENER.search(text, position)):
            opener, position = found[0], found.end()
            if opener[0] == "\\" or opener in never_closed:
                continue
            if opener in _REST_OF_STRING:
                rest = _REST_OF_STRING[opener].match(text, position)
                if not rest and opener in _REST_OF_LONG_STRING:
                    rest = _REST_OF_LONG_STRING[opener].match(text, position)
                end = rest.end() if rest else position
            else:
                closer = {"/*": "*/", "//": "\n", "#": "\n"}.get(opener) or opener.lstrip("r")[::-1]
                end = text.find(closer, position) + len(closer)
                if end < position:
                    never_closed.add(opener)
                    continue
            if text.find("\n", position, end - 1) >= 0:
                span = self.document.lines_of(position - 1, end)
                inside[span.start + 1 : span.stop] = b"\1" * (len(span) - 1)
            position = end
        return inside


class Markdown:
    """The same questions for prose, where a definition is a section."""

    def __init__(self, document: Document) -> None:
        self.lines = document.lines
        self._levels: dict[int, int] = {}
        fence = ""
        for index, line in enumerate(self.lines):
            if fence:
                fence = "" if line.lstrip().startswith(fence) else fence
            elif opened := re.match(r"\s*(`{3,}(?!.*`)|~{3,})", line):
                fence = opened[1]
            elif heading := _HEADING.match(line):
                self._levels[index] = len(heading[1])
            elif self._underlines(index):
                self._levels[index - 1] = 1 if line[0] == "=" else 2

    def _underlines(self, index: int) -> bool:
        title_stands_alone = (
            index > 0 and self.lines[index - 1][:1].isalnum() and (index < 2 or not self.lines[index - 2])
        )
        return title_stands_alone and re.fullmatch(r"={3,}|-{3,}", self.lines[index].rstrip()) is not None

    def header(self, index: int) -> Header | None:
        if index not in self._levels:
            return None
        line = self.lines[index]
        return Header(range(len(line) - len(line.lstrip("# ")), len(line)), is_container=True)

    def around(self, index: int) -> range:
        """A heading's whole section; for other lines the section if it is short, or else the paragraph."""
        level = self._levels.get(index, 6)
        start = max((line for line in self._levels if line <= index), default=0)
        stop = next((line for line, its in self._levels.items() if line > index and its <= level), len(self.lines))
        if index not in self._levels and stop - start > SMALL_BLOCK:
            start = next((line + 1 for line in range(index, start, -1) if not self.lines[line].strip()), start)
            stop = next((line for line in range(index + 1, stop) if not self.lines[line].strip()), stop)
        while stop > index + 1 and not self.lines[stop - 1].strip():
            stop -= 1
        return range(min(start, index), stop)

    def outline(self, lines: range) -> Iterator[tuple[int, int, str]]:
        return ((index, level, self.lines[index]) for index, level in self._levels.items() if index in lines)


def structure(document: Document) -> Code | Markdown:
    return Markdown(document) if document.name.lower().endswith((".md", ".markdown", ".mdx")) else Code(document)

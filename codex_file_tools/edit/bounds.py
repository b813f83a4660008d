"""A definition that an anchor names bounds the edit. One wrong character must not carry it into the next."""

import re
from typing import NamedTuple

from rapidfuzz import fuzz

from codex_file_tools.edit.request import Edit, Span
from codex_file_tools.syntax import Header, Kind, structure
from codex_file_tools.text.document import Document

# A name is looked for in this many lines of an anchor.
_LINES_NAMING = 20
# The definition that holds a match is looked for this far above it.
_LINES_SEARCHED = 2_000
# Similarity is quadratic, so it looks at no more than this of a quote, and of a definition.
_QUOTE_COMPARED, _TEXT_COMPARED = 200, 20_000
# A misquote has a character or two wrong, and at most one in five.
_WRONG_CHARACTERS, _WRONG_SHARE = 2, 0.2
_WORD = re.compile(r"\w+")


class Named(NamedTuple):
    """A definition with its decorators and comment, as positions in the text."""

    start: int
    end: int
    # Its line up to the end of its name, as in "def total".
    title: str
    header: Header
    is_sure: bool


def named_by(document: Document, span: Span) -> Named | None:
    """The definition that holds the end of `span`, and whose name is a part of it."""
    code, last = structure(document), span.start + len(document.text[span.start : span.end].rstrip())
    for line in document.lines_of(*span)[:_LINES_NAMING]:
        header, offset = code.header(line), document.starts[line]
        if header and span.start < offset + header.name.stop and offset + header.name.start < span.end:
            lines, is_sure = code.defined_on(line)
            # A value on one line has no inside, so it only marks a place.
            is_a_mark = header.kind is Kind.CONTAINER and lines.stop == line + 1
            if not is_a_mark and last <= document.starts[lines.stop]:
                title = document.lines[line][: header.name.stop].strip()
                return Named(document.starts[lines.start], document.starts[lines.stop], title, header, is_sure)
    return None


def strays(document: Document, named: Named, match: Span, quote: str) -> bool:
    """Whether a match past the definition that `start_at` names lies in another, or stands for a misquoted one."""
    if _is_misquoted(quote, document.text[named.start : named.end].replace(named.title, "", 1)):
        return True
    code, line = structure(document), document.line_at(match.end - len(document.text[slice(*match)].lstrip()))
    for other in range(max(document.line_at(named.end), line - _LINES_SEARCHED), line):
        header = code.header(other)
        if header and _is_a_peer(header, named.header) and line in code.defined_on(other).lines:
            return True
    return False


def _is_a_peer(other: Header, named: Header) -> bool:
    """Past a declaration, expressions are just the code that follows it. Past a function, so are types and modules."""
    if other.is_expression:
        return named.is_expression
    return other.kind is not Kind.CONTAINER or named.kind is Kind.CONTAINER


def overruns(document: Document, old: Span, through: Span, edit: Edit, around: Named | None) -> bool:
    """Whether `through` lies past the definition that the edit starts in, though no run of definitions is meant."""
    code, named = structure(document), named_by(document, old) or around
    end = named.end if named else document.starts[code.around(document.line_at(old.end - 1)).lines.stop]
    if not document.text[end : through.end].strip() or named_by(document, through):
        return False
    headers = {line: header for line in document.lines_of(end, through.end) if (header := code.header(line))}
    if any(_defines(edit.new, document.lines[line][: header.name.stop]) for line, header in headers.items()):
        return False
    # One function is written, under the old name or another, and several would go.
    keywords = named.title.rpartition(" ")[0] if named and named.header.kind is Kind.FUNCTION else ""
    if named and (_defines(edit.new, named.title) or (keywords and _defines(edit.new, keywords) == 1)):
        return True
    is_bounded = named or any(header.kind is Kind.FUNCTION for header in headers.values())
    return bool(is_bounded) and through.start >= end and _is_misquoted(edit.through, document.text[old.end : end])


def _defines(text: str, title: str) -> int:
    """How many lines of `text` start with `title`."""
    return len(re.findall(rf"(?m)^[ \t]*{re.escape(title.strip())}(?!\w)", text))


def _is_misquoted(quote: str, text: str) -> bool:
    """Whether `text` has something like `quote`. That can stop an edit, but never places one."""
    quote, text = quote.strip()[-_QUOTE_COMPARED:], text[-_TEXT_COMPARED:]
    words, all_words = (" ".join(_WORD.findall(one.lower())) for one in (quote, text))
    has_its_words = bool(words) and f" {words} " in f" {all_words} "
    least_score = 100 * (1 - min(_WRONG_SHARE, _WRONG_CHARACTERS / max(1, len(quote))))
    return has_its_words or fuzz.partial_ratio(quote, text.ljust(len(quote))) >= least_score

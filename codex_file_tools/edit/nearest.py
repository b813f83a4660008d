"""Explaining a miss: the nearest text and how it differs. Nothing here ever chooses a match."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from rapidfuzz import fuzz

from codex_file_tools.text.diff import gaps
from codex_file_tools.text.document import Document, describe, occurrences
from codex_file_tools.wording import clip

# Similarity is quadratic, so it looks at no more than this of a probe, a line, a quote and a file.
_PROBE_WIDTH, _LINE_WIDTH, _QUOTE_LINES, _SEARCHED = 64, 400, 40, 4_000_000
# How many of the model's lines are looked for, and in how many places each.
_PROBES = _PLACES = 5
_LEFT_OUT = 5
# Out of 100.
_LEAST_SCORE = 55
_TOKEN = re.compile(r"\s+|[A-Za-z0-9_]+|.")


class Nearest(NamedTuple):
    lines: range
    # Where to look, in case the line is too long to show.
    column: int


def nearest_text(document: Document, wanted: str, start: int, end: int | None) -> Nearest | None:
    """The likeliest of the places where one of the longest lines of `wanted` stands, or something like it."""
    typed, text, scores = _stripped_lines(wanted), document.text[start:end], {}
    for offset in sorted(range(len(typed)), key=lambda index: -len(typed[index]))[:_PROBES] if text else ():
        probe = typed[offset][:_PROBE_WIDTH]
        positions = list(islice(occurrences(text, probe), _PLACES)) if probe else []
        if not positions and (fit := fuzz.partial_ratio_alignment(probe, text[:_SEARCHED])):
            positions = [(fit.dest_start + fit.dest_end) // 2]
        for position in positions:
            line = document.line_at(start + position)
            first = max(line - offset, document.line_at(start))
            lines = range(first, min(first + len(typed), len(document.lines)))
            near = Nearest(lines, column=start + position - document.starts[line])
            quote, actual = "\n".join(typed[:_QUOTE_LINES]), "\n".join(_actual(document, near)[:_QUOTE_LINES])
            is_a_part = len(typed) == 1 and len(actual) > len(quote)
            scores[near] = fuzz.partial_ratio(quote, actual) if is_a_part else fuzz.ratio(quote, actual)
    best = max(scores, key=scores.__getitem__, default=None)
    if best is None or scores[best] < _LEAST_SCORE:
        return None
    # Lines that the model left out make the text in the file longer.
    above = range(best.lines.start, max(best.lines.start - _LEFT_OUT, -1), -1)
    first = next((line for line in above if document.lines[line].strip() == typed[0]), best.lines.start)
    return best._replace(lines=range(first, best.lines.stop))


def differences(document: Document, near: Nearest, wanted: str) -> Iterator[tuple[int, str]]:
    """The lines at which the file departs from `wanted`, each with a description."""
    typed, actual = _stripped_lines(wanted), _actual(document, near)
    for gap in gaps(typed, actual):
        if gap.old_start == gap.old_end and 0 < gap.old_start < len(typed):
            yield near.lines[gap.new_start], f'has "{clip(actual[gap.new_start])}", which you left out'
        for yours, its in zip(range(gap.old_start, gap.old_end), range(gap.new_start, gap.new_end), strict=False):
            for how in _within_line(typed[yours], actual[its], yours == 0, yours == len(typed) - 1):
                yield near.lines[its], how


def _stripped_lines(text: str) -> list[str]:
    return [line.strip()[:_LINE_WIDTH] for line in text.strip("\n").split("\n")]


def _actual(document: Document, near: Nearest) -> Sequence[str]:
    start = max(0, near.column - _LINE_WIDTH // 2)
    return [document.lines[line][start : start + _LINE_WIDTH].strip() for line in near.lines]


def _within_line(typed: str, actual: str, may_start_late: bool, may_end_early: bool) -> Iterator[str]:
    if len(actual) > len(typed) + _PROBE_WIDTH and (fit := fuzz.partial_ratio_alignment(typed, actual)):
        actual = actual[fit.dest_start : fit.dest_end]
    typed_tokens, actual_tokens = _TOKEN.findall(typed), _TOKEN.findall(actual)
    for gap in gaps(typed_tokens, actual_tokens):
        yours = "".join(typed_tokens[gap.old_start : gap.old_end])
        its = "".join(actual_tokens[gap.new_start : gap.new_end])
        # A quotation need not cover its first and last lines whole.
        is_outside = (may_start_late and gap.old_end == 0) or (may_end_early and gap.old_start == len(typed_tokens))
        if (yours + its).strip() and not is_outside:
            yield f"has {_quoted(its, yours)} where you wrote {_quoted(yours, its)}"


def _quoted(text: str, other: str) -> str:
    """`text` in quotes, with the code points of characters that may only look like those of `other`."""
    odd = [c for c in dict.fromkeys(text) if c not in other and not (c.isascii() and c.isprintable())]
    names = f" ({', '.join(map(describe, odd[:3]))})" if odd else ""
    return f'"{clip(text, 60)}"{names}' if text else "nothing"

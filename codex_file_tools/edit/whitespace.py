"""Finding text that differs from the file's in whitespace alone."""

import re
from collections.abc import Iterator

from codex_file_tools.edit.request import Span
from codex_file_tools.text.lines import indent_of

_BLANK = r"[^\S\n]"
# An indent of one blank may also be the gap between two words. A longer one must start its line.
_AFTER_A_WORD = rf"(?<!{_BLANK}){_BLANK}++"
# U+3000 is the last character that counts as whitespace.
_DROP_WHITESPACE = dict.fromkeys(code for code in range(0x3001) if chr(code).isspace())
# ASCII only, since Chinese and Japanese put no blanks between words.
_INSIDE_A_NAME = re.compile(r"\w\w", re.ASCII)


def loose_spans(text: str, wanted: str, start: int = 0, stop: int | None = None) -> Iterator[Span]:
    """Where `wanted` occurs if any run of blanks equals any other, and indents and trailing blanks are free.

    Matches may overlap. One that starts a line takes in the line's indent, if `wanted` has one or has several lines.
    """
    words = wanted.split()
    stop = len(text) if stop is None else stop
    if not words or text.find(max(words, key=len), start, stop) < 0:
        return
    # The pattern below is slow where many lines are alike, and this rules out most texts in one pass.
    if "\n" in wanted.strip() and "".join(words) not in text[start:stop].translate(_DROP_WHITESPACE):
        return
    pattern = _pattern(wanted)
    # The indent of the line at `start` may lie before `start`.
    line_start = text.rfind("\n", 0, start) + 1
    position = line_start if text[line_start:start].isspace() else start
    last_end = -1
    while found := pattern.search(text, position, stop):
        # The same words are found again, less their indent.
        if found.end() != last_end:
            yield Span(*found.span())
        position, last_end = found.start() + 1, found.end()


def _pattern(wanted: str) -> re.Pattern[str]:
    lines = wanted.split("\n")
    first, last = lines[0], lines[-1]
    if not first.strip():
        opening = rf"(?<!{_BLANK})"
        first_indent = ""
    elif indent_of(first) == " " and len(lines) == 1:
        opening, first_indent = "", rf"(?:^{_BLANK}*+|{_AFTER_A_WORD})"
    elif indent_of(first):
        opening, first_indent = "^", rf"{_BLANK}*+"
    else:
        opening, first_indent = "", rf"(?:^{_BLANK}++)?" if len(lines) > 1 else ""

    parts = [opening + first_indent + _words(first)]
    for line in lines[1:-1]:
        parts.append(rf"{_BLANK}*+{_words(line)}")
    if len(lines) > 1:
        parts.append(rf"{_BLANK}*+{_words(last)}" if last else "")
    # A blank at the very end must be one in the file too, or the end of the line.
    closing = rf"(?:{_BLANK}++|$)" if last.strip() and last[-1].isspace() else ""
    return re.compile(rf"{_BLANK}*+\n".join(parts) + closing, re.MULTILINE)


def _words(line: str) -> str:
    return rf"{_BLANK}++".join(map(re.escape, line.split()))


def has_its_indents(wanted: str, found: str) -> bool:
    """Whether a loose match has the depths of `wanted`. A first line that was quoted without one does not count."""
    pairs = list(zip(wanted.split("\n"), found.split("\n"), strict=True))[0 if indent_of(wanted) else 1 :]
    return all(indent_of(typed) == indent_of(real) for typed, real in pairs if typed.strip())


def cuts_a_word(text: str, *positions: int) -> bool:
    """Whether any of `positions` lies inside a name, as the end of "result" does in "result_cache"."""
    return any(position > 0 and _INSIDE_A_NAME.match(text, position - 1) for position in positions)

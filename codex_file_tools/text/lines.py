"""The lines of a text, cut out on demand. A list of short lines would take many times the text's memory."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import overload

_CHUNK = 1 << 16
# A closing bracket or tag, or a keyword such as `end`, but not a variable of that name: `end = 5`, `done.set()`.
_CLOSER = re.compile(
    r"[)\]}]|</|/?>(?:$|[(,;]| [={])|(?:else|elif|elsif|except|finally|rescue|ensure|catch)\b(?! *[-+]?[=.])"
    r"|(?:end|fi|done|esac)\b(?! *[-+]?[=:.(\[])"
)
# An indent is measured this far. Beyond it lies data.
_DEEPEST = 500


class Lines(Sequence[str]):
    """Each line without its ending. A final newline starts no further line."""

    def __init__(self, text: str) -> None:
        self._text = text
        lacks_final_newline = text[-1:] not in ("", "\n")
        self._count = text.count("\n") + int(lacks_final_newline)

    @cached_property
    def starts(self) -> array[int]:
        """Where each line starts in the text, and where one more would."""
        starts, done = array("I", [0]) * (self._count + 1), 0
        for lines in self._chunks():
            sizes = [len(line) + 1 for line in lines]
            starts[done : done + len(lines) + 1] = array("I", accumulate(sizes, initial=starts[done]))
            done += len(lines)
        return starts

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[str]:
        for lines in self._chunks():
            yield from lines

    @overload
    def __getitem__(self, index: int) -> str: ...

    @overload
    def __getitem__(self, index: slice) -> list[str]: ...

    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            wanted = range(self._count)[index]
            if wanted.step != 1 or not wanted:
                return [self[line] for line in wanted]
            return self._text[self.starts[wanted.start] : self.starts[wanted.stop] - 1].split("\n")
        if index < 0:
            index = range(self._count)[index]
        return self._text[self.starts[index] : self.starts[index + 1] - 1]

    def _chunks(self) -> Iterator[list[str]]:
        text, start = self._text, 0
        while start < len(text):
            end = text.find("\n", start + _CHUNK)
            if end < 0:
                end = len(text) - 1 if text.endswith("\n") else len(text)
            yield text[start:end].split("\n")
            start = end + 1


def first_filled(text: str) -> str:
    """The first line that is not blank."""
    return next((line for line in text.split("\n") if line.strip()), "")


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def depth_of(line: str) -> int:
    return len(indent_of(line[:_DEEPEST]).expandtabs())


def opens_a_block(line: str) -> bool:
    return line.rstrip().endswith((":", "{", "(", "["))


def closes_a_block(line: str) -> bool:
    """Whether the line ends a block that began above it, or goes on with it as `else` does."""
    return _CLOSER.match(line.lstrip()) is not None

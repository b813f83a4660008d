"""One change to a file, typed both ways: as a call of our tools and as a patch for Codex's."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from codex_file_tools.text.diff import split_lines

_USUAL_CONTEXT = 3


@dataclass(frozen=True)
class Hunk:
    first_number: int
    # As in a diff, each starts with a space, + or -.
    lines: list[str]

    @property
    def numbers(self) -> range:
        """Of the old lines that it quotes."""
        return range(self.first_number, self.first_number + sum(line[0] != "+" for line in self.lines))

    @property
    def old(self) -> str:
        return "".join(line[1:] for line in self.lines if line[0] != "+")

    @property
    def new(self) -> str:
        return "".join(line[1:] for line in self.lines if line[0] != "-")


@dataclass(frozen=True)
class FileChange:
    """`before` is None for a new file. Both texts end their lines with \\n."""

    path: str
    before: str | None
    after: str

    @cached_property
    def hunks(self) -> list[Hunk]:
        """With so much context that each has only one place to land."""
        if not self.before:
            return []
        context = _USUAL_CONTEXT
        while not _are_unambiguous(hunks := _hunks(self.before, self.after, context), self.before):
            context *= 2
        return hunks

    def as_tool_call(self) -> tuple[str, dict[str, Any]]:
        if not self.before:
            return "write_file", {"path": self.path, "content": self.after}
        edits = [{"old_string": hunk.old, "new_string": hunk.new} for hunk in self.hunks]
        return "edit_file", {"path": self.path, "edits": edits}

    def patch_section(self) -> str:
        if not self.before:
            return f"*** Add File: {self.path}\n" + "".join(f"+{line}" for line in split_lines(self.after))
        return f"*** Update File: {self.path}\n" + "".join("@@\n" + "".join(hunk.lines) for hunk in self.hunks)


def patch_of(changes: Sequence[FileChange]) -> str:
    return "*** Begin Patch\n" + "".join(change.patch_section() for change in changes) + "*** End Patch"


def _hunks(before: str, after: str, context: int) -> list[Hunk]:
    hunks: list[Hunk] = []
    _old_name, _new_name, *lines = difflib.unified_diff(split_lines(before), split_lines(after), n=context)
    for line in lines:
        if line.startswith("@@"):
            # As in "@@ -12,7 +12,8 @@".
            hunks.append(Hunk(int(line.split()[1][1:].partition(",")[0]), []))
        else:
            hunks[-1].lines.append(line)
    return hunks


def _are_unambiguous(hunks: Sequence[Hunk], text: str) -> bool:
    for hunk in hunks:
        if text.find(hunk.old) != text.rfind(hunk.old):
            return False
        text = text.replace(hunk.old, hunk.new)
    return True

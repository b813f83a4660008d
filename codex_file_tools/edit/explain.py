"""The refusal of an edit: why, and the lines of the file that the retry needs. Showing them counts as a read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from codex_file_tools.edit.nearest import Nearest, differences, nearest_text
from codex_file_tools.edit.problems import NoMatch, SeveralMatches, Unclear
from codex_file_tools.edit.request import Edit
from codex_file_tools.errors import Refusal
from codex_file_tools.page import STRETCH, Page
from codex_file_tools.seen.guard import Knowledge, Lacking
from codex_file_tools.settings import Settings
from codex_file_tools.text.document import Document
from codex_file_tools.text.line_changes import LineHistory
from codex_file_tools.wording import line_list

_CONTEXT = 2
_MATCHES_SHOWN = 10
# Shorter text may well be in the file by chance.
_DISTINCTIVE_LENGTH = 8


@dataclass(frozen=True)
class Explainer:
    """Problems come in terms of a half-edited `document`. Refusals speak of `original`, which is on disk."""

    original: Document
    history: LineHistory
    knowledge: Knowledge
    settings: Settings

    def unclear(self, document: Document, problem: Unclear) -> Refusal:
        columns = self._columns(document, problem.positions)
        lines = f" {line_list(sorted(columns))}" if problem.names_the_lines else ""
        return self._showing(f"{problem.message}{lines}:", columns)

    def several(self, document: Document, problem: SeveralMatches) -> Refusal:
        columns = self._columns(document, problem.starts)
        lines = sorted(columns)
        count = f"{len(problem.starts):,} or more" if problem.there_are_more else f"{len(problem.starts):,}"
        how = "" if problem.is_exact else " if whitespace is ignored"
        remedy = "Add neighbouring text to make it unique"
        if problem.argument != "start_at":
            remedy += ", or give start_at, or set replace_all" if problem.is_exact else ", or give start_at"
        message = f"{problem.argument} matches {count} times{how}, at {line_list(lines)}. {remedy}."
        return self._showing(message, {line: columns[line] for line in lines[:_MATCHES_SHOWN]})

    def miss(self, document: Document, problem: NoMatch, edit: Edit) -> Refusal:
        if problem.argument == "through":
            said = ["through was not found after old_string."]
        elif edit.start_at and problem.argument != "start_at":
            said = [f"{problem.argument} was not found after start_at."]
        else:
            said = [f"{problem.argument} was not found in {document.name}."]
        if self.knowledge.changed:
            said.append("The file changed since it was read.")
        if problem.text in self.original.text and problem.text not in document.text:
            said.append("An earlier edit in this call changed that text.")

        near = nearest_text(document, problem.text, document.line_at(problem.start)) if document.lines else None
        applied = _applied_at(document, edit, near) if edit.place == "old_string" else None
        if applied is not None:
            said.append(f"The edit seems to be applied already: new_string is at line {self._number(applied)}.")
        if near is None:
            if applied is None:
                said.append("Nothing there is close to it; look with read_file and `find`.")
            return self._showing(" ".join(said), {})
        said.append(f"The nearest text is at line {self._number(near.lines.start)}.")
        said += [f"Line {self._number(line)} {how}." for line, how in differences(document, near, problem.text)]
        return self._showing(" ".join(said), {self.history.original(line): near.column for line in near.lines})

    def unseen(self, reason: str, lacking: Sequence[Lacking]) -> Refusal:
        """`lacking` holds lines of the original."""
        page = Page(self.settings)
        for one in lacking:
            if one.must_be_whole and page.overflows(self.original.lines[one.line]):
                return Refusal(
                    f"Line {one.line + 1} is too long to be shown whole, so `through` cannot cut it. Use the shell."
                )
        message = f"Not edited: {reason}. Check these lines, then retry; no read_file call is needed:"
        return self._showing(message, {one.line: one.column for one in lacking})

    def _number(self, line: int) -> int:
        return self.history.original(line) + 1

    def _columns(self, document: Document, positions: Iterable[int]) -> dict[int, int]:
        """For each line of the original that holds one of `positions`, the column of the first."""
        columns: dict[int, int] = {}
        for position in positions:
            line = document.line_at(position)
            columns.setdefault(self.history.original(line), position - document.starts[line])
        return columns

    def _showing(self, message: str, columns: Mapping[int, int]) -> Refusal:
        page, lines = Page(self.settings), self.original.lines
        page.note(message)
        wanted = {line for line in columns if line < len(lines)}
        for line in columns:
            context = range(max(0, line - _CONTEXT), min(line + _CONTEXT + 1, len(lines)))
            wanted.update(near for near in context if len(lines[near]) <= STRETCH)
        stopped = page.scattered(lines, sorted(wanted), self.knowledge, columns)
        if stopped is not None:
            page.note(f"[the page is full; call read_file with offset={stopped + 1} for the rest]")
        return Refusal(str(page))


def _applied_at(document: Document, edit: Edit, near: Nearest | None) -> int | None:
    """The line where new_string already stands, if that is more than chance."""
    new = edit.new.strip()
    if not new or new in edit.anchor:
        return None
    if near and len(new) >= min(_DISTINCTIVE_LENGTH, len(edit.anchor.strip()) // 2):
        start = document.starts[max(0, near.lines.start - new.count("\n"))]
        position = document.text.find(new, start, document.starts[near.lines.stop] + len(new))
        if position >= 0:
            return document.line_at(position)
    is_distinctive = document.text.count(new) == 1 and (len(new) >= _DISTINCTIVE_LENGTH or new in document.lines)
    return document.line_at(document.text.find(new)) if is_distinctive else None

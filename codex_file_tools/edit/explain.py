"""The refusal of edits: why, and the lines of the file that the retry needs. Showing them counts as a read."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from codex_file_tools.edit.nearest import differences, nearest_text
from codex_file_tools.edit.problems import NoMatch, Unclear
from codex_file_tools.edit.request import Edit
from codex_file_tools.errors import Refusal
from codex_file_tools.page import STRETCH, Page
from codex_file_tools.seen.guard import Knowledge, Lacking
from codex_file_tools.settings import Settings
from codex_file_tools.text.document import Document
from codex_file_tools.text.line_changes import LineHistory
from codex_file_tools.wording import line_list, listed

_CONTEXT = 2
_PLACES_SHOWN = 10
_DIFFERENCES_NAMED = 3
_FAILURES_EXPLAINED = 10
# Shorter text may well be in the file by chance.
_DISTINCTIVE_LENGTH = 8


class _Part(NamedTuple):
    message: str
    # The lines to show, each with the column that matters if it is too long to show whole.
    columns: Mapping[int, int]


class Failures:
    """Problems come in terms of a half-edited `document`. The refusal speaks of `original`, which is on disk."""

    def __init__(self, original: Document, history: LineHistory, knowledge: Knowledge, settings: Settings) -> None:
        self.numbers: set[int] = set()
        self._original = original
        self._history = history
        self._knowledge = knowledge
        self._page = Page(settings)
        self._parts: list[tuple[list[int], _Part]] = []

    def add(self, number: int, edit: Edit, document: Document, problem: NoMatch | Unclear | Refusal) -> None:
        self.numbers.add(number)
        if len(self._parts) >= _FAILURES_EXPLAINED:
            return
        if isinstance(problem, NoMatch):
            part = self._miss(document, problem, edit)
        elif isinstance(problem, Unclear):
            columns = self._columns(document, sorted(problem.positions))
            message = problem.message.replace("{lines}", line_list(list(columns)))
            part = _Part(message, dict(islice(columns.items(), _PLACES_SHOWN)))
        else:
            part = _Part(str(problem), {})
        self._parts.append(([number], part))

    def add_unseen(self, numbers: list[int], reason: str, lacking: Sequence[Lacking]) -> None:
        """`lacking` holds lines of the original."""
        self.numbers.update(numbers)
        message = f"Not edited: {reason}. Check these lines, then retry; no read_file call is needed:"
        part = _Part(message, {one.line: one.column for one in lacking})
        for one in lacking:
            if one.must_be_whole and self._page.overflows(self._original.lines[one.line]):
                part = _Part(f"Line {one.line + 1} is too long to be shown, so `through` cannot cut it.", {})
        self._parts.append((numbers, part))

    def refusal(self, edit_count: int) -> Refusal:
        page, lines = self._page, self._original.lines
        if edit_count > 1:
            page.note(f"{_edits(sorted(self.numbers))} of {edit_count} failed, so none was applied.")
        for numbers, (message, columns) in self._parts:
            page.note(f"{_edits(numbers)}: {message}" if len(self._parts) > 1 else message)
            wanted = {line for line in columns if line < len(lines)}
            for line in columns:
                context = range(max(0, line - _CONTEXT), min(line + _CONTEXT + 1, len(lines)))
                wanted.update(near for near in context if len(lines[near]) <= STRETCH)
            stopped = page.scattered(lines, sorted(wanted), self._knowledge, columns)
            if stopped is not None:
                page.note(f"[the page is full; call read_file with offset={stopped + 1} for the rest]")
                break
        return Refusal(str(page))

    def _miss(self, document: Document, problem: NoMatch, edit: Edit) -> _Part:
        where = f"in {document.name}"
        if problem.elsewhere is not None:
            where = (
                f"in the definition that start_at names. If you mean the match at line "
                f"{self._number(document.line_at(problem.elsewhere))}, move start_at or add `verbatim: true`"
            )
        elif problem.start:
            where = "after old_string" if problem.argument == "through" else "after start_at"
        said = [f"{problem.argument} was not found {where}."]
        if self._knowledge.changed:
            said.append("The file changed since it was read.")
        if problem.text in self._original.text and problem.text not in document.text:
            said.append("An earlier edit in this call changed that text.")
        new = edit.new.strip()
        if len(new) >= _DISTINCTIVE_LENGTH and new not in edit.anchor and self._original.text.count(new) == 1:
            line = self._original.line_at(self._original.text.find(new))
            said.append(f"The edit may be applied already: new_string is at line {line + 1}.")

        near = nearest_text(document, problem.text, problem.start, problem.end)
        if near is None:
            said.append("Nothing there is close to it; look with read_file and `find`.")
            return _Part(" ".join(said), {})
        said.append(f"The nearest text is at line {self._number(near.lines.start)}.")
        for line, how in islice(differences(document, near, problem.text), _DIFFERENCES_NAMED):
            said.append(f"Line {self._number(line)} {how}.")
        return _Part(" ".join(said), {self._history.original(line): near.column for line in near.lines})

    def _number(self, line: int) -> int:
        return self._history.original(line) + 1

    def _columns(self, document: Document, positions: Iterable[int]) -> dict[int, int]:
        """For each line of the original that holds one of `positions`, the column of the first."""
        columns: dict[int, int] = {}
        for position in positions:
            line = document.line_at(position)
            columns.setdefault(self._history.original(line), position - document.starts[line])
        return columns


def _edits(numbers: Sequence[int]) -> str:
    return f"Edit{'s' if len(numbers) > 1 else ''} {listed(numbers, most=100)}"

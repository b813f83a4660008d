"""The edits of one call, applied in order to a copy of the file: all, or none."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from codex_file_tools.edit.copied_numbers import DROPPED, CopiedNumbers
from codex_file_tools.edit.explain import Failures
from codex_file_tools.edit.match import Locator, Match
from codex_file_tools.edit.placeholders import refuse_stand_ins
from codex_file_tools.edit.problems import NoMatch, Unclear
from codex_file_tools.edit.report import Report
from codex_file_tools.edit.request import Edit
from codex_file_tools.edit.result import in_declared_encoding, repeat_note, syntax_note
from codex_file_tools.errors import Refusal
from codex_file_tools.seen.guard import EditCheck, Knowledge, Lacking
from codex_file_tools.settings import Settings
from codex_file_tools.text.diff import minimal_changes
from codex_file_tools.text.document import Change, Document
from codex_file_tools.text.line_changes import LineHistory, line_changes


class Batch:
    """After `apply`, `document` is the edited file. Nothing is saved here."""

    def __init__(self, original: Document, knowledge: Knowledge, numbers: CopiedNumbers, settings: Settings) -> None:
        self.document = original
        self.check = EditCheck(knowledge)
        self._numbers = numbers
        self._settings = settings
        self._history = LineHistory(len(original.lines))
        self.failures = Failures(original, self._history, knowledge, settings)
        self._report = Report()
        self._lacking: dict[int, list[Lacking]] = {}
        self._needs_to_parse = False

    def apply(self, edits: Sequence[Edit]) -> str:
        """The reply, or a Refusal."""
        original = self.document
        for number, edit in enumerate(edits, 1):
            try:
                self._apply(number, edit, label=f"edit {number}: " if len(edits) > 1 else "")
            except (NoMatch, Unclear, Refusal) as problem:
                self.failures.add(number, edit, self.document, problem)
        if lacking := [one for lines in self._lacking.values() for one in lines]:
            self.failures.add_unseen(list(self._lacking), self.check.reason(original.name, lacking), lacking)
        if self.failures.numbers:
            raise self.failures.refusal(len(edits))
        if self.check.knowledge.changed:
            self._report.note("the file had changed since it was read")
        self.document, encoding_note = in_declared_encoding(original, self.document)
        needs_to_parse = self._needs_to_parse and not any(edit.verbatim for edit in edits)
        self._report.note(encoding_note, syntax_note(original, self.document, needs_to_parse))
        self._report.note(repeat_note(original, self.document))
        return self._report.text(original.name)

    def _apply(self, number: int, typed: Edit, label: str) -> None:
        before = self.document
        edit = self._numbers.dropped_from_edit(typed, before)
        match = Locator(before, edit, self.check).locate()
        if edit != typed:
            match.notes.append(DROPPED)
        if sum(len(new) - (end - start) for start, end, new in match.changes) > self._settings.max_edit_bytes:
            raise Refusal(f"The result would pass the limit of {self._settings.max_edit_megabytes} MB.")
        if not edit.verbatim:
            start, end, new = match.changes[0]
            refuse_stand_ins(before.text[start:end].split("\n"), new.split("\n"))
        if lacking := list(self._unseen(edit, match)):
            self._lacking[number] = lacking
        self.document = before.changed(_narrowed(before, match.changes))
        self._needs_to_parse = self._needs_to_parse or match.needs_to_parse or bool(match.notes)

        for span in match.anchors if edit.through else ():
            lines = before.lines_of(*span)
            self._report.add_through(range(self._history.original(lines[0]), self._history.original(lines[-1]) + 1))
        changed_lines = list(line_changes(before, match.changes))
        self.check.follow(changed_lines)
        self._history.add(changed_lines)
        self._report.add_edit(len(match.changes), self._history)
        self._report.note(*(label + note for note in match.notes))
        # Where the model's picture of the text was wrong, the reply shows what was written.
        with_diff = edit != typed or not match.is_exact or self._settings.always_diff
        for change in changed_lines:
            self._report.add_change(before, self.document, change, with_diff)

    def _unseen(self, edit: Edit, match: Match) -> Iterator[Lacking]:
        quoted = (edit.anchor, edit.through) if edit.through else None
        for span in match.anchors:
            start, end = span.past_line_break(self.document.text)
            for one in self.check.lacking(self.document, start, end, is_unique=match.is_unique, quoted=quoted):
                yield replace(one, line=self._history.original(one.line))


def _narrowed(document: Document, changes: Sequence[Change]) -> Iterator[Change]:
    """Only the characters that differ, so that all others keep their bytes."""
    parts = cache(lambda old, new: list(minimal_changes(old, new)))
    for start, end, new in changes:
        for part in parts(document.text[start:end], new):
            yield Change(start + part.start, start + part.end, part.new)

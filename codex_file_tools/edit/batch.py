"""The edits of one call, applied in order to a copy of the file: all, or none."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from codex_file_tools.edit.declaration import in_declared_encoding
from codex_file_tools.edit.explain import Explainer
from codex_file_tools.edit.match import Match, locate
from codex_file_tools.edit.placeholders import refuse_stand_ins
from codex_file_tools.edit.problems import NoMatch, SeveralMatches, Unclear
from codex_file_tools.edit.report import Report
from codex_file_tools.edit.request import Edit
from codex_file_tools.edit.syntax_check import syntax_note
from codex_file_tools.errors import Refusal
from codex_file_tools.seen.guard import EditCheck, Knowledge, Lacking
from codex_file_tools.settings import Settings
from codex_file_tools.text.diff import minimal_changes
from codex_file_tools.text.document import Change, Document
from codex_file_tools.text.line_changes import LineHistory, line_changes


class Batch:
    """After `apply`, `document` is the edited file. Nothing is saved here."""

    def __init__(self, original: Document, knowledge: Knowledge, settings: Settings) -> None:
        self.document = original
        self.check = EditCheck(knowledge)
        self._settings = settings
        self._history = LineHistory(len(original.lines))
        self._explainer = Explainer(original, self._history, knowledge, settings)
        self._report = Report()

    def apply(self, edits: Sequence[Edit]) -> str:
        """The reply, or a Refusal."""
        original, was_inferred = self.document, False
        lacking: list[Lacking] = []
        for number, edit in enumerate(edits, 1):
            try:
                match = self._locate(edit)
                lacking += self._lacking(edit, match)
                self._change(edit, match)
            except Refusal as refusal:
                if len(edits) == 1:
                    raise
                raise Refusal(f"Edit {number} of {len(edits)} failed, so none was applied. {refusal}") from None
            if match.inferred or edit.through:
                was_inferred = True
        # The guard speaks last, so that one refusal shows what all the edits lack.
        if lacking:
            raise self._explainer.unseen(self.check.reason(original.name, lacking), lacking)
        if self.check.knowledge.changed:
            self._report.note("the file had changed since it was read")
        self.document, encoding_note = in_declared_encoding(original, self.document)
        self._report.note(encoding_note, syntax_note(original, self.document, was_inferred))
        return self._report.text(original.name)

    def _locate(self, edit: Edit) -> Match:
        try:
            match = locate(self.document, edit)
        except NoMatch as problem:
            raise self._explainer.miss(self.document, problem, edit) from None
        except SeveralMatches as problem:
            raise self._explainer.several(self.document, problem) from None
        except Unclear as problem:
            raise self._explainer.unclear(self.document, problem) from None
        growth = sum(len(new) - (end - start) for start, end, new in match.changes)
        if growth > self._settings.max_edit_bytes:
            raise Refusal(f"The result would pass the limit of {self._settings.max_edit_megabytes} MB.")
        if not edit.verbatim:
            start, end, new = match.changes[0]
            refuse_stand_ins(self.document.text[start:end].split("\n"), new.split("\n"))
        return match

    def _lacking(self, edit: Edit, match: Match) -> Iterator[Lacking]:
        quoted = (edit.anchor, edit.through) if edit.through else None
        for start, end in match.anchors:
            for one in self.check.lacking(self.document, start, end, is_unique=not edit.start_at, quoted=quoted):
                yield replace(one, line=self._history.original(one.line))

    def _change(self, edit: Edit, match: Match) -> None:
        before = self.document
        self.document = before.changed(_narrowed(before, match.changes))
        for start, end, _ in match.changes if edit.through else ():
            lines = before.lines_of(start, end)
            self._report.add_through(range(self._history.original(lines[0]), self._history.original(lines[-1]) + 1))

        changed_lines = list(line_changes(before, match.changes))
        self.check.follow(changed_lines)
        self._history.add(changed_lines)
        self._report.add_edit(len(match.changes), self._history)
        self._report.note(*match.inferred)
        for change in changed_lines:
            self._report.add_change(before, self.document, change, match.was_misquoted or self._settings.always_diff)


def _narrowed(document: Document, changes: Sequence[Change]) -> Iterator[Change]:
    """Only the characters that differ, so that all others keep their bytes."""
    known: dict[tuple[str, str], list[Change]] = {}
    for start, end, new in changes:
        texts = (document.text[start:end], new)
        if texts not in known:
            known[texts] = list(minimal_changes(*texts))
        for part in known[texts]:
            yield Change(start + part.start, start + part.end, part.new)

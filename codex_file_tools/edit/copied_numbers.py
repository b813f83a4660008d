"""Line numbers that a model copies from a reply. Rows of data look the same, so only what we printed counts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from codex_file_tools.edit.request import Edit
from codex_file_tools.errors import Refusal
from codex_file_tools.seen.numbers import PrintedNumbers
from codex_file_tools.text.document import Document
from codex_file_tools.text.numbering import Row, numbered, numbered_row, numbered_rows
from codex_file_tools.wording import clip

DROPPED = "copied line numbers were dropped"


@dataclass(frozen=True)
class CopiedNumbers:
    printed: PrintedNumbers
    conversation: str
    # The file as it is on disk, if there is one.
    original: Document | None

    def dropped_from_edit(self, edit: Edit, document: Document) -> Edit:
        quoted = self._in_quote(edit.anchor, document)
        return replace(
            edit,
            anchor=_without(edit.anchor, quoted),
            through=_without(edit.through, self._in_quote(edit.through, document)),
            start_at=_without(edit.start_at, self._in_quote(edit.start_at, document)),
            new=edit.new if edit.verbatim else self.dropped_from_new(edit.new, quoted),
        )

    def dropped_from_new(self, text: str, quoted: Mapping[int, Row]) -> str:
        """`quoted` holds the copied rows of the text that this one replaces. It is refused if a row may be data."""
        rows = text.split("\n")
        suspects = numbered_rows(rows)
        intact = {index for index, row in suspects.items() if self._is_ours(rows[index], row)}
        # The number stands where the model quoted it, or where we printed it, though the text may have changed.
        requoted = {index for index, row in suspects.items() if index in quoted and quoted[index].line == row.line}
        placed = {i for i, row in suspects.items() if self.printed.has_place(self.conversation, rows, i, row)}
        doubtful = intact | requoted | placed
        if doubtful and self.original:
            own = set(filter(numbered_row, self.original.lines))
            doubtful = {index for index in doubtful if rows[index] not in own}
        if not doubtful:
            return text
        # Where the lines have columns, a changed row may be a new record.
        copied = (intact & (placed | requoted)) | {index for index in requoted if "|" not in quoted[index].text}
        if copied and (copied | intact) & doubtful == suspects.keys():
            return _without(text, suspects)
        raise Refusal(
            f'Nothing was written: "{clip(rows[min(doubtful)], 60)}" may start with a line number copied from a read. '
            "Send the text without such numbers, or add `verbatim: true` if they belong in the file."
        )

    def _in_quote(self, text: str, document: Document) -> dict[int, Row]:
        rows = text.split("\n")
        copied = {index: row for index, row in numbered_rows(rows).items() if self._is_ours(rows[index], row)}
        return copied if copied and text not in document.text and _without(text, copied) else {}

    def _is_ours(self, typed: str, row: Row) -> bool:
        if self.printed.has_row(self.conversation, row):
            return True
        # After a resume the replies are forgotten, but every read prints some lines with their numbers.
        lines = self.original.lines if self.original else ()
        return 0 <= row.line < len(lines) and numbered(row.line, lines[row.line]) == typed != lines[row.line]


def _without(text: str, copied: Mapping[int, Row]) -> str:
    return "\n".join(copied[index].text if index in copied else row for index, row in enumerate(text.split("\n")))

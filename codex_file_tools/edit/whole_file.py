"""What write_file makes of its content: a new file, or an old one's new text in the old one's form."""

import re

from codex_file_tools.edit.copied_numbers import DROPPED, CopiedNumbers
from codex_file_tools.edit.placeholders import refuse_stand_ins
from codex_file_tools.edit.request import Write
from codex_file_tools.edit.result import in_declared_encoding, syntax_note
from codex_file_tools.errors import Refusal
from codex_file_tools.text.diff import minimal_changes
from codex_file_tools.text.document import Change, Document, with_newlines
from codex_file_tools.text.lines import Lines
from codex_file_tools.wording import plural

_ENDING = re.compile(r"\r\n?|\n")
_ENDING_NAMES = {"\n": "LF", "\r\n": "CRLF", "\r": "CR"}


def written(before: Document | None, name: str, request: Write, numbers: CopiedNumbers) -> tuple[Document, str]:
    """The file after the write, and the reply."""
    content = request.content
    if before is not None and before.encoding.bom:
        content = content.removeprefix("\ufeff")
    notes: list[str] = []
    if not request.verbatim:
        refuse_stand_ins(before.lines if before else (), Lines(with_newlines(content)))
        if (bare := numbers.dropped_from_new(content, quoted={})) != content:
            # A read that is pasted back starts with the file's name.
            content = bare.removeprefix(f"[{name}]\n")
            notes.append(DROPPED)
    needs_to_parse = bool(notes)

    if before is None or not before.data:
        after = Document.from_utf8(content.encode(), name)
    else:
        after = _in_the_form_of(before, content, notes)
    after, encoding_note = in_declared_encoding(before, after)
    notes += filter(None, [encoding_note, syntax_note(before, after, needs_to_parse)])
    head = f"{'Created' if before is None else 'Wrote'} {name}: {plural(len(after.lines), 'line')}"
    return after, "; ".join([head, *notes])


def _in_the_form_of(before: Document, content: str, notes: list[str]) -> Document:
    if "\n" not in before.text and "\r" in content:
        # A file without a line ending has no style to keep.
        emptied = before.changed([Change(0, len(before.text), "")])
        return Document(emptied.data + before.encode(content), before.encoding, before.name)
    given = set(_ENDING.findall(content))
    if "\r" in given and len(given) > 1:
        raise Refusal(
            "Nothing was written: `content` holds a carriage return that ends no CRLF, which an overwrite would turn "
            "into a line break. Write it as an escape, or use the shell."
        )
    after = before.changed(minimal_changes(before.text, with_newlines(content)))
    # The model may have meant to convert the endings, and must learn that this did not happen.
    if (kept := after.line_endings()) != given:
        names = " and ".join(sorted(_ENDING_NAMES[ending] for ending in kept))
        notes.append(f"the file's {names} line endings were kept")
    return after

"""`before`, `after` and `append`. Text goes right beside the anchor, but lines at a line's edge go between lines."""

import re
from collections.abc import Sequence

from codex_file_tools.edit.neighbours import Neighbours
from codex_file_tools.edit.problems import Unclear
from codex_file_tools.edit.request import Edit, Span
from codex_file_tools.edit.whitespace import has_its_indents
from codex_file_tools.syntax import indent_is_syntax
from codex_file_tools.text.document import Change, Document
from codex_file_tools.text.lines import closes_a_block, depth_of, first_filled, indent_of, opens_a_block

# How far along a line its edge is looked for.
_WIDTH = 500
_NO_INDENT = "The line is indented and new_string is not. Give every new line its indent"
_WHOLE_LINES = "inserted as whole lines"
# At a line's edge, text without a line break may have been meant for a line. These shapes cannot have been:
# ", sys" after "import os", " + 1", "  # why" or ".strip()"; and "async " before "def", "print(" or "self.".
_CONTINUES_A_LINE = re.compile(r"[,;:)\]}]| \S|  (?:#|//)|\.\w+\(")
_LEADS_INTO_A_LINE = re.compile(r"(?:[ \t(\[{]|^[\w.]+\.)\Z")


def appended(document: Document, edit: Edit) -> tuple[list[Change], list[str]]:
    end = len(document.text)
    if document.text[-1:] in ("", "\n") or edit.new.startswith("\n") or edit.verbatim:
        return [_at(end, edit.new)], []
    return [_at(end, f"\n{edit.new}")], ["started a new line"]


def beside(document: Document, anchors: Sequence[Span], edit: Edit, is_exact: bool) -> tuple[list[Change], list[str]]:
    """The insertions, and how they depart from the letter."""
    changes, notes, neighbours = set(), set(), Neighbours(document, edit)
    for start, end in anchors:
        if not is_exact and not has_its_indents(edit.anchor, document.text[start:end]):
            raise Unclear(
                f"`{edit.place}` matches only with other indentation, so that of new_string is unclear. "
                "Retry with the whitespace of these lines:",
                [start, end - 1],
            )
        position = start if edit.place == "before" else end
        change = _at(position, edit.new)
        if not edit.verbatim:
            if (fitted := _fitted(document, position, edit)) != change:
                notes.add(_WHOLE_LINES)
                change = fitted
            if (moved := neighbours.checked(change)) != change:
                notes.add("inserted above the definition's decorators or doc comment")
                change = moved
        changes.add(change)
    return sorted(changes), sorted(notes)


def splits_a_line(document: Document, change: Change) -> bool:
    return "\n" in change.new and all(part.strip() for part in _sides(document, change.start))


def _sides(document: Document, position: int) -> tuple[str, str]:
    """What the line has before `position`, and after it."""
    text, start = document.text, max(0, position - _WIDTH)
    return text[start:position].rpartition("\n")[2], text[position : position + _WIDTH].partition("\n")[0]


def _fitted(document: Document, position: int, edit: Edit) -> Change:
    new, literal = edit.new, _at(position, edit.new)
    starts_a_line, ends_a_line = new.startswith("\n"), new.endswith("\n")
    lead, rest = _sides(document, position)
    if lead.strip() and rest.strip():
        # Lines were meant to go beside this one, not into it. But an empty body or list may be opened up.
        opens_up = starts_a_line and rest.lstrip().startswith((")", "]", "}", "</"))
        if (starts_a_line or ends_a_line) and not opens_up:
            raise _unclear(f"new_string would split the line. Let `{edit.place}` reach the line's edge", position)
        return literal
    if lead.strip():
        first = new.removeprefix("\n").partition("\n")[0] if starts_a_line or ends_a_line else ""
        is_bare = indent_of(lead) and edit.anchor == edit.anchor.lstrip() and "\n" not in edit.anchor
        if is_bare and first[:1].isalpha() and not opens_a_block(first) and indent_is_syntax(document):
            raise _unclear(_NO_INDENT, position)
        if ends_a_line and not new.startswith(("\n", ",\n", ";\n")):
            end = position + len(rest)
            return _at(end, f"\n{new}") if end == len(document.text) else _at(end + 1, new)
        if starts_a_line or _CONTINUES_A_LINE.match(new):
            return literal
    elif ends_a_line:
        if lead and rest and not depth_of(first_filled(new) or " ") and not closes_a_block(first_filled(new)):
            raise _unclear(_NO_INDENT, position)
        return _at(position - len(lead), new)
    else:
        leads_into_it = _LEADS_INTO_A_LINE.search(new) and not (lead and indent_of(new))
        if leads_into_it or position == len(document.text) or (starts_a_line and not rest):
            return literal
    raise _unclear("new_string would join this line. If it is whole lines, end it with \\n", position)


def _unclear(message: str, position: int) -> Unclear:
    return Unclear(f"{message}, or add `verbatim: true` to insert it just there:", [position])


def _at(position: int, new: str) -> Change:
    return Change(position, position, new)

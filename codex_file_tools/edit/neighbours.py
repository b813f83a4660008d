"""Keeping inserted lines from coming between a definition and its decorators, or between a line and its body."""

import re

from codex_file_tools.edit.problems import Unclear
from codex_file_tools.edit.request import Edit
from codex_file_tools.syntax import Kind, Structure, structure
from codex_file_tools.text.document import Change, Document
from codex_file_tools.text.lines import closes_a_block, depth_of, first_filled, opens_a_block

_COMMENT = re.compile(r"\s*(?:#(?!\[)|//|/\*|\*|--)")
# How far the next line with text may lie below any line.
_LOOK_AHEAD = 60
# Each check parses the file again, so replace_all gets only so many.
_MAX_CHECKS = 20
_DEEPEST = 500
_ENDS = ("}", "};", "})", "});", "end")


class Neighbours:
    """One serves all the matches of an edit."""

    def __init__(self, document: Document, edit: Edit) -> None:
        self._document = document
        self._may_move = edit.place == "before"
        self._code = structure(document)
        self._checks_left = _MAX_CHECKS

    def checked(self, change: Change) -> Change:
        """`change`, or the same lines above the decorators or doc comment that they would take over."""
        document, code = self._document, self._code
        line, new = self._as_lines(change)
        is_only_comments = all(_COMMENT.match(text) for text in new.split("\n") if text.strip())
        if is_only_comments or not 0 < line < len(document.lines) or self._checks_left <= 0 or not code.has_grammar:
            return change
        self._checks_left -= 1
        result, added = structure(document.changed([change])), range(line, line + new.count("\n"))
        if self._takes_the_body(line, new, result):
            raise self._unclear("would cut the lines below it off from their block", line - 1)
        preamble = code.preamble(line)
        # The new text may end with a decorator or a comment for the old definition.
        renewed = result.preamble(added.stop)
        if not preamble or (renewed and (renewed.has_decorator or not preamble.has_decorator)):
            return change
        # Above a value on one line, even a doc comment may head a group.
        header = code.header(line)
        is_a_value = header and header.kind is Kind.CONTAINER and not _has_body(code, line)
        if preamble.is_certain and self._may_move and not renewed and (preamble.has_decorator or not is_a_value):
            return Change(document.starts[preamble.start], document.starts[preamble.start], new)
        # A plain comment above a constant or a key often heads a group, which the new line is to join.
        if preamble.is_certain or (_has_body(code, line) and any(map(result.header, added))):
            raise self._unclear("would part a definition from its decorator or comment", preamble.start, line)
        return change

    def _as_lines(self, change: Change) -> tuple[int, str]:
        """The same insertion as whole lines, and the line that they go above. No text, if it is not whole lines."""
        document, new = self._document, change.new
        line = document.line_at(change.start)
        if change.start == document.starts[line + 1] - 1 and new.startswith("\n"):
            return line + 1, new[1:] + "\n"
        if change.start - document.starts[line] <= _DEEPEST:
            lead = document.text[document.starts[line] : change.start]
            if not lead.strip() and new.endswith("\n" + lead):
                return line, lead + new.removesuffix(lead)
        return line, ""

    def _takes_the_body(self, line: int, new: str, result: Structure) -> bool:
        """The model quotes a block's first line, or an inner block's last, and means the place after all of it."""
        lines, first = self._document.lines, first_filled(new)
        following = first_filled("\n".join(lines[line : line + _LOOK_AHEAD]))
        if closes_a_block(first) or opens_a_block(new) or self._code.inside_string(line):
            return False
        if depth_of(first) < depth_of(following):
            return not _COMMENT.match(first)
        if following.strip() in _ENDS and depth_of(first) == depth_of(following) < depth_of(lines[line - 1]):
            return any(map(result.header, range(line, line + new.count("\n"))))
        # Some bodies are not indented, such as a table in TOML or a list in YAML.
        return _has_body(self._code, line - 1) and not _has_body(result, line - 1)

    def _unclear(self, problem: str, *lines: int) -> Unclear:
        remedy = "Quote the line that it should really stand beside, mend its indent, or add `verbatim: true`"
        return Unclear(f"new_string {problem}. {remedy}:", [self._document.starts[line] for line in lines])


def _has_body(code: Structure, line: int) -> bool:
    return code.header(line) is not None and code.defined_on(line).lines.stop > line + 1

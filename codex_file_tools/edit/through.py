"""Where `through` ends: at the next occurrence of its text, if the model can have meant no other."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import takewhile

from codex_file_tools.edit.bounds import Named, overruns
from codex_file_tools.edit.problems import NoMatch, Unclear
from codex_file_tools.edit.request import Edit, Span
from codex_file_tools.edit.whitespace import cuts_a_word, has_its_indents, loose_spans
from codex_file_tools.syntax import added_error, structure
from codex_file_tools.text.document import Change, Document, occurrences
from codex_file_tools.text.lines import closes_a_block, depth_of

_MAX_RIVALS = 200
# The check of bounds is too slow for more matches of replace_all than this.
_MAX_BOUNDED = 100
# What may follow the end of a statement on its line, as in `});`.
_REST_OF_LINE = re.compile(r"(?<=\n)|[ \t;,)]*$", re.MULTILINE)


def extended(
    document: Document, changes: Sequence[Change], edit: Edit, around: Named | None
) -> tuple[list[Change], list[str]]:
    """Each change of old_string stretched to the end of `through`, and the notes for the reply."""
    ends = _Ends(document, edit, changes, around)
    result: list[Change] = []
    for change in changes:
        if not result or change.start >= result[-1].end:
            result.append(change._replace(end=ends.of(change)))
    return result, sorted(ends.notes)


def _occurrences(text: str, through: str, start: int) -> list[Span]:
    """By their ends. One with other whitespace counts too, so that a far exact one is not taken in its place."""
    starts_by_end = {position + len(through): position for position in occurrences(text, through, start=start)}
    # The indents in `through` pick a depth, so they must be the file's, unless nothing else matches.
    has_exact = bool(starts_by_end)
    for position, end in loose_spans(text, through, start):
        if not has_exact or has_its_indents(through, text[position:end]):
            starts_by_end.setdefault(end, position)
    return [Span(position, end) for end, position in sorted(starts_by_end.items())]


class _Ends:
    def __init__(self, document: Document, edit: Edit, changes: Sequence[Change], around: Named | None) -> None:
        self.notes: set[str] = set()
        self._document = document
        self._edit = edit
        self._around = around
        self._code = structure(document)
        self._found = _occurrences(document.text, edit.through, changes[0].start)
        self._is_single = len(changes) == 1
        self._is_bounded = len(changes) <= _MAX_BOUNDED and not edit.verbatim

    def of(self, change: Change) -> int:
        document, edit = self._document, self._edit
        old = document.text[change.start : change.end]
        index = bisect_right(self._found, change.start + len(old.rstrip()) - 1, key=lambda one: one.end)
        if index == len(self._found):
            raise NoMatch("through", edit.through, change.end)
        first = self._found[index]
        # It repeats the end of old_string, as in a function of one line. Nothing more is to go, or all up to the next.
        if first.start < change.end:
            if index + 1 < len(self._found):
                raise _unclear(self._found[index : index + 2])
            return max(first.end, change.end)
        line = document.line_at(change.end - len(old.lstrip()))
        if not self._is_single and document.line_at(first.end - 1) == line:
            return first.end
        if self._is_bounded and overruns(document, Span(change.start, change.end), first, edit, self._around):
            raise Unclear(
                "`through` is not in the definition that the edit starts in, and would run on to {lines}. Quote that "
                "definition's end exactly, or add `verbatim: true` if all up to there is to go:",
                [first.end - 1],
            )
        if document.text[first.start : first.end] != edit.through:
            later = (
                one
                for one in self._found[index : index + _MAX_RIVALS]
                if document.text[one.start : one.end] == edit.through
            )
            if exact := next(later, None):
                raise _unclear([first, exact])
            self.notes.add("matched with different whitespace")
        return self._chosen(change, line, index)

    def _chosen(self, change: Change, line: int, index: int) -> int:
        """`line` is the first with text that the change covers, and `index` that of the next occurrence."""
        document, first = self._document, self._found[index]
        last = document.line_at(first.end - 1)
        around = self._code.around(last).lines.stop if self._is_single else 0
        stop = document.starts[max(self._end_of_statement(line, last), around)]
        later = takewhile(lambda one: one.end <= stop, self._found[index + 1 : index + _MAX_RIVALS])
        rivals = [one for one in later if not cuts_a_word(document.text, *one)]
        is_in_a_name = cuts_a_word(document.text, first.end)
        if is_in_a_name and not rivals:
            raise Unclear("`through` ends inside a name, at {lines}. Quote more of it:", [first.end - 1])
        if not rivals:
            if last > line and not _REST_OF_LINE.match(document.text, first.end):
                self._keep_the_rest(change._replace(end=first.end), line)
            return first.end
        is_possible = not is_in_a_name and self._parses(change, first)
        if is_possible and (self._ends_a_statement(line, first) or not self._has_a_rival(change, line, first, rivals)):
            return first.end
        # An earlier edit left a block open, and this end closes it.
        if (
            is_possible
            and self._is_single
            and added_error(document.changed([change._replace(end=first.end)]), document)
        ):
            return first.end
        # It is an inner `}` or `end`. The one that closes the block has its line to itself.
        closing = next((one for one in rivals if self._ends_a_statement(line, one)), first)
        lead = document.text[document.starts[document.line_at(closing.start)] : closing.start]
        is_certain = closing != first and not lead.strip() and (self._code.around(line).is_sure)
        if not is_possible and is_certain and self._parses(change, closing):
            self.notes.add("`through` went on to the end of the block")
            return closing.end
        # It may be an early `return`, where the last one was meant.
        raise _unclear([first, *rivals])

    def _keep_the_rest(self, change: Change, line: int) -> None:
        """To replace a function the model writes "return a" for the line `return a + 1`, whose end would stay."""
        knows_that_it_goes_on = change.new.split()[-1:] == self._edit.through.split()[-1:]
        if self._code.header(line) and self._code.has_grammar and not knows_that_it_goes_on:
            raise Unclear("`through` must reach the end of its line, at {lines}:", [change.end - 1])
        self.notes.add("kept the rest of the line that `through` ends in")

    def _ends_a_statement(self, line: int, one: Span) -> bool:
        """Whether `one` ends the statement that starts on `line`, or a later one at the same depth."""
        lines, last = self._document.lines, self._document.line_at(one.end - 1)
        is_level = depth_of(lines[last]) <= depth_of(lines[line])
        ends_its_line = bool(_REST_OF_LINE.match(self._document.text, one.end))
        return ends_its_line and self._end_of_statement(line, last if is_level else line) == last + 1

    def _has_a_rival(self, change: Change, line: int, first: Span, others: list[Span]) -> bool:
        # Then a missing brace in new_string cannot have made the wrong end parse.
        may_trust_the_grammar = self._document.text[first.start - 1] == "\n" or self._may_end(line, first)
        # An occurrence past the block that the edit starts in is no rival to one inside it.
        document, depth = self._document, depth_of(self._document.lines[line])
        below = range(
            self._end_of_statement(line, document.line_at(first.end - 1)), document.line_at(others[-1].end) + 1
        )
        outside = (one for one in below if document.lines[one].strip() and depth_of(document.lines[one]) < depth)
        stop = document.starts[next(outside, len(document.lines))]
        ends = (one for one in others if one.end <= stop and self._may_end(line, one))
        return any(not may_trust_the_grammar or self._parses(change, one) for one in ends)

    def _may_end(self, line: int, one: Span) -> bool:
        """Whether `one` ends a statement at the depth of `line`, but for its closing lines."""
        last = self._document.line_at(one.end - 1)
        rest = self._document.lines[last + 1 : self._end_of_statement(line, last)]
        return all(closes_a_block(text) for text in rest if text.strip())

    def _end_of_statement(self, first: int, line: int) -> int:
        """The line after the statement, at the depth of the line `first`, that `line` belongs to."""
        lines, stop = self._document.lines, line + 1
        depth = depth_of(lines[first])
        for below in range(line + 1, len(lines)):
            if (text := lines[below]).strip():
                if depth_of(text) < depth or (depth_of(text) == depth and not closes_a_block(text)):
                    break
                stop = below + 1
        # A comment or a string at the margin does not end a definition.
        return max(stop, self._code.around(first).lines.stop) if self._is_single and self._code.header(first) else stop

    def _parses(self, change: Change, one: Span) -> bool:
        if not self._is_single or not self._code.has_grammar:
            return True
        return added_error(self._document, self._document.changed([change._replace(end=one.end)])) is None


def _unclear(candidates: Sequence[Span]) -> Unclear:
    message = "Make `through` longer, so that it fits only the end that you mean. It could end at {lines}:"
    return Unclear(message, [one.end - 1 for one in candidates])

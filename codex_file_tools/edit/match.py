"""Where an edit applies, and what it changes there. Similarity plays no part: a match is certain, or there is none."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from codex_file_tools.edit import insert
from codex_file_tools.edit.bounds import Named, named_by, strays
from codex_file_tools.edit.indentation import fitted_to_exact_match, fitted_to_loose_match
from codex_file_tools.edit.problems import NoMatch, Unclear
from codex_file_tools.edit.request import Edit, Span
from codex_file_tools.edit.through import extended
from codex_file_tools.edit.whitespace import cuts_a_word, has_its_indents, loose_spans
from codex_file_tools.errors import Refusal
from codex_file_tools.seen.guard import EditCheck
from codex_file_tools.text.document import Change, Document, occurrences

MAX_REPLACEMENTS = 1_000_000
_MAX_COUNTED = 1_000


@dataclass
class Match:
    changes: list[Change] = field(default_factory=list)
    # The text by which the place was found, for the guard.
    anchors: list[Span] = field(default_factory=list)
    # Each departure from the letter of the edit, for the reply.
    notes: list[str] = field(default_factory=list)
    is_exact: bool = True
    # Whether the anchor can mean no other place, even to a model that was not shown this one.
    is_unique: bool = True
    # Whether a syntax error in the result would suggest that the place is not the one meant.
    needs_to_parse: bool = False


class Locator:
    def __init__(self, document: Document, edit: Edit, check: EditCheck) -> None:
        self._document = document
        self._edit = edit
        self._check = check
        self._match = Match()
        self._definition: Named | None = None

    def locate(self) -> Match:
        document, edit, match = self._document, self._edit, self._match
        if edit.place == "append":
            match.anchors = [Span(max(0, len(document.text) - 1), len(document.text))]
            match.changes, match.notes = insert.appended(document, edit)
            return match
        match.anchors = self._after_start_at() if edit.start_at else self._in_file()
        if edit.place == "old_string":
            self._replace()
        else:
            match.changes, notes = insert.beside(document, match.anchors, edit, match.is_exact)
            match.notes += notes
            match.needs_to_parse = any(insert.splits_a_line(document, change) for change in match.changes)
        if not match.is_exact:
            match.notes.append("matched with different whitespace")
        return match

    def _replace(self) -> None:
        document, edit, match = self._document, self._edit, self._match
        fitted = fitted_to_exact_match if match.is_exact else fitted_to_loose_match
        match.changes = [fitted(document, span, edit) for span in match.anchors]
        if any(change.start != span.start for change, span in zip(match.changes, match.anchors, strict=True)):
            match.notes.append("the line's indent went with it")
        if edit.through:
            match.changes, notes = extended(document, match.changes, edit, self._definition)
            match.notes += notes
            match.needs_to_parse = True
        match.anchors = [Span(change.start, change.end) for change in match.changes]

    def _in_file(self) -> list[Span]:
        edit = self._edit
        spans, self._match.is_exact = self._spans(edit.anchor, 0, len(self._document.text), edit.replace_all)
        if edit.replace_all and self._match.is_exact:
            return spans
        return [self._only(edit.place, edit.anchor, spans, self._match.is_exact)]

    def _after_start_at(self) -> list[Span]:
        document, edit, match = self._document, self._edit, self._match
        mark = self._start_at()
        named = self._definition = None if edit.verbatim else named_by(document, mark)
        # The anchor may begin further left on the line of `start_at`, if it reaches that text.
        start = max(document.starts[document.line_at(mark.start)], mark.start - len(edit.anchor) + 1)
        spans, match.is_exact = self._spans(edit.anchor, start, named.end if named else None, edit.replace_all)
        if not spans:
            spans = self._beyond(start, named)
        elif named:
            earlier = document.text.find(edit.anchor, named.start, start + len(edit.anchor) - 1)
            match.is_unique = named.is_sure and earlier < 0 and (len(spans) == 1 or edit.replace_all)
            if edit.replace_all and document.text.find(edit.anchor, max(named.end, spans[-1].end)) >= 0:
                match.notes.append("matches past the definition that `start_at` names were left")
        else:
            match.is_unique = False
        if edit.replace_all:
            return spans if match.is_exact else [self._only(edit.place, edit.anchor, spans, is_exact=False)]
        if match.is_exact and not edit.verbatim:
            self._refuse_likelier_twin(start, spans)
        return spans[:1]

    def _start_at(self) -> Span:
        spans, is_exact = self._spans(self._edit.start_at, 0, None, every=False)
        # The model gave "def total", forgetting that "def total_price" starts the same way.
        whole = [span for span in spans if not cuts_a_word(self._document.text, *span)]
        if len(whole) == 1 < len(spans) < _MAX_COUNTED:
            self._match.notes.append("start_at was taken as a whole name")
            return whole[0]
        return self._only("start_at", self._edit.start_at, spans, is_exact)

    def _beyond(self, start: int, named: Named | None) -> list[Span]:
        """The first match past the named definition. It may lie in the code around it, or name the next."""
        document, edit, match = self._document, self._edit, self._match
        spans, match.is_exact = self._spans(edit.anchor, start, None, every=False)
        if not named or not spans:
            raise NoMatch(edit.place, edit.anchor, start)
        if edit.replace_all or strays(document, named, spans[0], edit.anchor):
            raise NoMatch(edit.place, edit.anchor, named.start, named.end, elsewhere=spans[0].start)
        match.is_unique, self._definition = False, None
        match.notes.append("the match lies past the definition that `start_at` names")
        return spans[:1]

    def _refuse_likelier_twin(self, start: int, spans: list[Span]) -> None:
        """The model quotes "n = 1" and overlooks "max_n = 1", or has the whitespace of the nearest match wrong."""
        text, first, rival = self._document.text, spans[0], None
        if self._is_part_of_more(first):
            rival = next((span for span in spans if not self._is_part_of_more(span)), None)
        elif not self._definition:
            nearer = loose_spans(text, self._edit.anchor, start, first.start)
            rival = next((span for span in nearer if has_its_indents(self._edit.anchor, text[slice(*span)])), None)
        if rival:
            raise Unclear(
                f"`{self._edit.place}` may not mean its first exact match after `start_at`. Quote more of the one that "
                "you mean, or move `start_at`. They are at {lines}:",
                [first.start, rival.start],
            )

    def _is_part_of_more(self, span: Span) -> bool:
        """Whether the match starts or ends inside a name, or starts inside an indent though it has its own."""
        document = self._document
        lead = document.text[document.starts[document.line_at(span.start)] : span.start]
        return (lead.isspace() and self._edit.anchor.startswith(("  ", "\t"))) or cuts_a_word(document.text, *span)

    def _spans(self, wanted: str, start: int, stop: int | None, every: bool) -> tuple[list[Span], bool]:
        """The matches that start before `stop`, and whether they are exact."""
        text = self._document.text
        stop = len(text) if stop is None else stop
        starts = occurrences(text[: stop + len(wanted) - 1], wanted, overlapping=not every, start=start)
        exact: Iterator[Span] = (Span(position, position + len(wanted)) for position in starts)
        spans = list(islice(exact, MAX_REPLACEMENTS + 1 if every else _MAX_COUNTED))
        if len(spans) > MAX_REPLACEMENTS:
            raise Refusal(f"replace_all makes at most {MAX_REPLACEMENTS:,} replacements. Use the shell for this.")
        # The model typed spaces for tabs, misjudged the indent, or could not see trailing blanks.
        return spans or list(islice(loose_spans(text, wanted, start, stop), _MAX_COUNTED)), bool(spans)

    def _only(self, argument: str, wanted: str, spans: list[Span], is_exact: bool) -> Span:
        if not spans:
            raise NoMatch(argument, wanted)
        if len(spans) == 1:
            return spans[0]
        are_all = len(spans) < _MAX_COUNTED
        if is_exact and are_all:
            lines = [self._document.lines_of(*span.past_line_break(self._document.text)) for span in spans]
            index = self._check.only_one_seen(lines)
            if index is not None:
                self._match.notes.append(f"{argument} matches {len(spans)} times, so the one shown to you was taken")
                return spans[index]
        how = ("" if are_all else " or more") + ("" if is_exact else " if whitespace is ignored")
        remedy = "Add neighbouring text"
        if argument != "start_at":
            remedy = "Give start_at, or quote more" + (", or set replace_all" if is_exact else "")
        message = f"{argument} matches {len(spans):,} times{how}, at {{lines}}. {remedy}."
        raise Unclear(message, [span.start for span in spans])

"""Giving new text the file's indentation, where the model had it wrong. If that is not certain, the edit is refused."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from codex_file_tools.edit.problems import Unclear
from codex_file_tools.edit.request import Edit, Span
from codex_file_tools.syntax import indent_is_syntax, structure
from codex_file_tools.text.diff import gaps
from codex_file_tools.text.document import Change, Document
from codex_file_tools.text.lines import closes_a_block, depth_of, first_filled, indent_of, opens_a_block

_TOKEN = re.compile(r"\s+|\w+|\S")
_LOOK_AHEAD = 50


def fitted_to_exact_match(document: Document, span: Span, edit: Edit) -> Change:
    """To the letter, but for a match that begins after some of its line's indent."""
    old, new, literal = edit.anchor, edit.new, Change(*span, edit.new)
    if edit.verbatim or old.startswith("\n") or document.text[span.start - 1 : span.start] not in (" ", "\t"):
        return literal
    takes_the_line = not new and (edit.through or old).endswith("\n")
    if not (takes_the_line or "\n" in new or indent_of(new)):
        return literal
    line = document.line_at(span.start)
    lead = document.text[document.starts[line] : span.start]
    if lead.strip():
        return literal
    # The indent of a deleted line would be added to the next line's.
    if takes_the_line:
        return Change(document.starts[line], span.end, "")
    doubles_it = not indent_of(old) and indent_of(new) == lead and new.split() != old.split()
    if indent_is_syntax(document) and (doubles_it or _misjudges_depth(document, line, edit)):
        raise Unclear(
            f"old_string starts after {len(lead)} characters of its line's indent, so the depth of new_string is "
            "unclear. Quote the whole indent and give every new line its own, or add `verbatim: true`:",
            [span.start],
        )
    return literal


def _misjudges_depth(document: Document, line: int, edit: Edit) -> bool:
    """Whether new_string's later lines may be indented from where old_string starts, instead of from the margin."""
    first, _, later = edit.new.partition("\n")
    second = first_filled(later)
    # A later line of old_string matched with its whole indent, so the model knows the depth.
    if not second or closes_a_block(second) or not edit.anchor.strip() or edit.anchor.partition("\n")[2].strip():
        return False
    depth = depth_of(document.lines[line])
    if indent_of(edit.anchor):
        return True
    if opens_a_block(first):
        return depth_of(second) <= depth
    if indent_of(second):
        return False
    # Back at the margin after a blank line is a new block, unless the old one goes on below.
    following = first_filled("\n".join(document.lines[line + 1 : line + _LOOK_AHEAD]))
    last = later.rstrip().rpartition("\n")[2]
    stays_in_the_block = depth_of(following) >= depth and not depth_of(last) and not opens_a_block(last)
    return not edit.through and (later.startswith(second) or stays_in_the_block)


def fitted_to_loose_match(document: Document, span: Span, edit: Edit) -> Change:
    """`span` is old_string but for whitespace. What the edit leaves alone keeps its bytes."""
    found, news = document.text[span.start : span.end].split("\n"), edit.new.split("\n")
    is_mid_line = span.start != document.starts[document.line_at(span.start)]
    if lines := _refitted(edit.anchor.split("\n"), found, news, is_mid_line):
        change = Change(*span, "\n".join(lines))
        # Inside a string an indent is content, and the model may have meant the one that it typed.
        result, untouched = structure(document.changed([change])), {*found, *news}
        numbered = enumerate(lines, document.line_at(span.start))
        if not any(text not in untouched and result.inside_string(line) for line, text in numbered):
            return change
    raise Unclear(
        "old_string matches only with other indentation, and the right indentation of new_string is unclear. "
        "Retry with the whitespace of these lines:",
        [max(span.start, document.starts[line]) for line in document.lines_of(*span)],
    )


def _refitted(olds: list[str], found: list[str], news: list[str], is_mid_line: bool) -> list[str] | None:
    """The lines `news` with the file's whitespace, or None if that is not certain."""
    # A first line that starts after the margin says nothing of indents.
    skip = int(is_mid_line)
    filled = [index for index in range(skip, len(olds)) if olds[index].strip()]
    pairs = {(indent_of(olds[index]), indent_of(found[index])) for index in filled}
    indents = _translation(sorted(pairs), {indent_of(line) for line in news[skip:] if line.strip()})
    # Were the blanks that old_string starts with an empty line, or the end of the line before?
    if indents is None or (is_mid_line and olds[0].isspace() and news[0].strip()):
        return None
    result: list[str] = []
    done = 0
    for gap in gaps(olds, news):
        result += found[done : gap.old_start]
        done = gap.old_end
        for twin, line in enumerate(news[gap.new_start : gap.new_end], gap.old_start):
            # A new line that stands where an old one stood is taken for a changed copy of it.
            body = line.lstrip()
            if body and twin < gap.old_end:
                body = _merged(olds[twin].lstrip(), found[twin].lstrip(), body)
            if is_mid_line and not result:
                indent = indent_of(found[0] if indent_of(line) == indent_of(olds[0]) else line)
            else:
                indent = indents[indent_of(line)] if body else ""
            result.append(indent + body)
    return result + found[done:]


def _translation(pairs: Sequence[tuple[str, str]], used: set[str]) -> Mapping[str, str] | None:
    """The file's indent for each that the model `used`. Only the match tells, by `pairs` of typed and real ones."""
    if all(typed == real for typed, real in pairs):
        return {indent: indent for indent in used}
    known = dict(pairs)
    # The model flattened the nesting, or turned it round. Or it has the file's indent in new_string already.
    if any(typed == deeper or depth_of(real) >= depth_of(below) for (typed, real), (deeper, below) in pairwise(pairs)):
        return None
    if any(typed not in used and real in used for typed, real in pairs):
        return None
    return known if used <= known.keys() else None


def _merged(old: str, found: str, new: str) -> str:
    """`new`, in which the blanks that it shares with `old` are those of `found`."""
    olds, founds, news = (_TOKEN.findall(line.rstrip()) for line in (old, found, new))
    if len(olds) != len(founds):
        return new
    merged: list[str] = []
    done = 0
    for gap in gaps(olds, news):
        merged += founds[done : gap.old_start] + news[gap.new_start : gap.new_end]
        done = gap.old_end
    old_tail, found_tail, new_tail = (line[len(line.rstrip()) :] for line in (old, found, new))
    return "".join(merged + founds[done:]) + (found_tail if new_tail == old_tail else new_tail)

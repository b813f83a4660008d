"""The lines that `find` shows for one hit."""

from codex_file_tools.read import tuning
from codex_file_tools.read.search.hits import Hit
from codex_file_tools.syntax import Kind

_DECORATORS = ("@", "#[", "[")


def lines_of_definition(hit: Hit) -> list[int]:
    """All of it. Of a long class or section, only its start and the first line of each member."""
    structure = hit.file.structure
    block = structure.around(hit.line).lines
    if hit.header and hit.header.kind is not Kind.FUNCTION:
        if hit.line - block.start > tuning.CLASS_COMMENT_LINES:
            texts = hit.file.document.lines
            decorators = (line for line in range(block.start, hit.line) if texts[line].lstrip().startswith(_DECORATORS))
            block = range(next(decorators, hit.line), block.stop)
        members = [line for line, _, _ in structure.outline(range(hit.line + 1, block.stop))]
        if members and len(block) > tuning.WHOLE_CLASS_LINES:
            start = range(block.start, min(members[0], hit.line + tuning.FOLD_CONTEXT))
            return sorted({*start, *members, *hit.lines})
    return sorted({*block, *hit.lines})


def lines_around(hit: Hit) -> list[int]:
    """The definition, section or paragraph that holds the hit. Of a long one, only the part that was hit."""
    block = hit.file.structure.around(hit.line).lines
    if len(block) <= tuning.WHOLE_BLOCK_LINES:
        return sorted({*block, *hit.lines})
    part = _near(hit, block, tuning.FOLD_CONTEXT)
    return sorted({*_lines_that_lead_to(part.start, block, hit), *part, *hit.lines})


def lines_of_use(hit: Hit) -> list[int]:
    """The caller if it is short, or else a few lines of it. Callers were a live model's usual reason to read again."""
    block = hit.file.structure.around(hit.line).lines
    if len(block) > tuning.WHOLE_CALLER_LINES:
        block = _near(hit, block, tuning.USE_CONTEXT)
    return sorted({*block, *hit.lines})


def _near(hit: Hit, block: range, lines: int) -> range:
    return range(max(block.start, hit.line - lines), min(block.stop, hit.line + lines + 1))


def _lines_that_lead_to(line: int, block: range, hit: Hit) -> list[int]:
    """The loops and conditions under which `line` stands, up to the definition's first line."""
    texts = hit.file.document.lines
    depth = next((_depth(text) for text in texts[line : hit.line + 1] if text.strip()), 0)
    leading = []
    for above in reversed(range(block.start, line)):
        text = texts[above].strip()
        # A line that only closes brackets, such as the end of a long signature, says nothing.
        if text and not text.startswith((")", "]")) and _depth(texts[above]) < depth:
            leading.append(above)
            depth = _depth(texts[above])
    return leading


def _depth(text: str) -> int:
    return len(text) - len(text.lstrip())

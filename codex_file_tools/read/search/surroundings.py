"""Which lines around a hit are enough to edit from, at a given width."""

from bisect import bisect_right

from codex_file_tools.read import tuning
from codex_file_tools.read.search.hits import Hit, Role
from codex_file_tools.read.tuning import Width

# Decorators and a leading comment stand above a definition's name, for up to so many lines.
_LINES_ABOVE_NAME = 60
# A definition that is too long for a width shows its start: so many times the usual context.
_START_OF_DEFINITION = 3


def surroundings(hit: Hit, width: Width) -> set[int]:
    block = hit.file.structure.around(hit.line).lines
    header = header_line(hit, block)
    if header is None:
        return _outside_definitions(hit, block, width)
    is_name = hit.role is not Role.MENTION
    if len(block) <= (width.definition if is_name else width.block):
        return {*block, *hit.lines}
    if not width.context:
        return set(hit.lines)
    if is_name:
        return neighbours(hit, 0, width.context * _START_OF_DEFINITION, within=block)
    lines = {header, *neighbours(hit, width.context, width.context, within=block)}
    # A hit in a doc comment comes with the whole comment, and with what it documents.
    if hit.line < header and header - block.start <= width.definition:
        lines.update(range(block.start, header))
    return lines


def _outside_definitions(hit: Hit, block: range, width: Width) -> set[int]:
    """For a paragraph of a long section, a field of a long class, an import and the like."""
    if not width.context:
        return set(hit.lines)
    if len(block) == 1:
        context = min(width.context, tuning.LONE_LINE_CONTEXT)
        lines = neighbours(hit, context, context)
    elif len(block) <= width.block:
        lines = {*block, *hit.lines}
    else:
        lines = neighbours(hit, width.context, width.context, within=block)
    container = container_line(hit)
    if container is None:
        return lines
    whole = hit.file.structure.around(container).lines
    return {*whole, *hit.lines} if len(whole) <= width.block else {container, *lines}


def container_line(hit: Hit) -> int | None:
    """The heading of the section, or the first line of the class, that holds the hit."""
    outline = hit.file.outline
    shallowest = None
    for line, depth, _ in reversed(outline[: bisect_right(outline, hit.line, key=lambda entry: entry[0])]):
        if shallowest is None or depth < shallowest:
            shallowest = depth
            if hit.line in hit.file.structure.around(line).lines:
                return line
    return None


def neighbours(hit: Hit, before: int, after: int, within: range | None = None) -> set[int]:
    """The hit's lines and those beside it, without blank ones at either end."""
    lines = hit.file.document.lines
    within = within or range(len(lines))
    start = max(within.start, hit.line - before)
    stop = min(within.stop, hit.lines.stop + after)
    while start < hit.line and not lines[start].strip():
        start += 1
    while stop > hit.lines.stop and not lines[stop - 1].strip():
        stop -= 1
    return {*range(start, stop), *hit.lines}


def header_line(hit: Hit, block: range) -> int | None:
    """The line that names `block`."""
    return next((line for line in block[:_LINES_ABOVE_NAME] if hit.file.structure.header(line)), None)

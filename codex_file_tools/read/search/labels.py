"""The note above an excerpt that says which definition it lies in, so that the model can ask for just that."""

from collections.abc import Set

from codex_file_tools.read.search.hits import Hit, Role
from codex_file_tools.read.search.ranks import Rank, rank_of
from codex_file_tools.wording import clip

# Decorators and a leading comment stand above a definition's name, for up to so many lines.
_LINES_ABOVE_NAME = 100
_NAME_WIDTH = 50


def label_of(hit: Hit, shown: Set[int], labelled: set[range]) -> str:
    """For example: [in Cart.total 12-40]. A definition that is in `labelled` gets no second one."""
    is_asked_for = hit.role is not Role.MENTION
    if rank_of(hit.file.document.name) is not Rank.SOURCE and not is_asked_for:
        return ""
    structure = hit.file.structure
    block = structure.around(hit.line)
    lines = block.lines
    name_line = next((line for line in lines[:_LINES_ABOVE_NAME] if structure.header(line)), None)
    if name_line is None or lines in labelled or not (header := structure.header(name_line)):
        return ""
    if hit.line not in structure.defined_on(name_line).lines:
        return ""
    labelled.add(lines)
    parents = [parent for parent in header.parents[-1:] if parent != "exports"]
    if all(line in shown for line in lines):
        if not block.is_sure and is_asked_for:
            return "[unsure where this definition ends]"
        # Methods of one name are told apart by their class, which their own lines do not show.
        return f"[in {clip(parents[0], _NAME_WIDTH)}]" if parents and is_asked_for else ""
    name = hit.file.document.lines[name_line][header.name.start : header.name.stop]
    # The hit shows the name already, or there is none, as in `const {a, b} = ...`.
    if not is_asked_for and (name_line == hit.line or name.startswith(("{", "[", "("))):
        return ""
    return f"[in {clip('.'.join([*parents, name]), _NAME_WIDTH)} {lines.start + 1}-{lines.stop}]"

"""A very short function mostly hands its work on, and the model's next read would be for the function that it calls."""

import re
from collections.abc import Iterator

from codex_file_tools.read import tuning
from codex_file_tools.read.search.hits import SearchedFile
from codex_file_tools.syntax import Kind

# total( and self.total( and this.total(, but not cart.total(, which is likely to be another class's.
_CALL = re.compile(r"(?:(?<![\w$.])|(?<=\bself\.)|(?<=\bthis\.))([\w$]+) ?\(")
_WORD = re.compile(r"[\w$]+")


def functions_wrapped_by(file: SearchedFile, name_line: int) -> Iterator[range]:
    """The lines of each function of this file that the wrapper calls, directly or through further wrappers."""
    found = [name_line]
    # The list grows as it is walked.
    for line in found:
        callees = _called_by_wrapper(file, line)
        does_all_the_work = line == name_line and len(callees) == 1
        most_lines = tuning.WRAPPED_LINES if does_all_the_work else tuning.WRAPPED_HELPER_LINES
        for called in callees:
            block = file.structure.around(called)
            fits = block.is_sure and len(block.lines) <= most_lines
            if fits and called not in found and len(found) <= tuning.WRAPPED_FUNCTIONS:
                found.append(called)
                yield block.lines


def _called_by_wrapper(file: SearchedFile, name_line: int) -> list[int]:
    """The line of each called function's name. Nothing if this is no wrapper."""
    header = file.structure.header(name_line)
    end = file.structure.around(name_line).lines.stop
    if header is None or header.kind is not Kind.FUNCTION or end - name_line > tuning.WRAPPER_LINES:
        return []
    lines = file.document.lines
    after_name = "\n".join([lines[name_line][header.name.stop :], *lines[name_line + 1 : end]])
    signature, _, body = after_name[: tuning.WRAPPER_LINES * tuning.ORDINARY_LINE].partition(")")
    # A function that passes on nothing it was given, such as `return total([7])`, only uses the other one.
    given = {"self", "this", *_WORD.findall(signature)}
    handing_on = [text for text in body.splitlines() if given.intersection(_WORD.findall(text))]
    names = dict.fromkeys(name for text in handing_on for name in _CALL.findall(text))
    if len(names) > tuning.WRAPPER_CALLS:
        return []
    candidates = [_functions_named(file, name) for name in names]
    # Of several with one name, only running the code would tell which is meant.
    return [named[0] for named in candidates if len(named) == 1]


def _functions_named(file: SearchedFile, name: str) -> list[int]:
    named = []
    for line, _, title in file.outline:
        header = file.structure.header(line) if name in title else None
        if header is None or header.kind is not Kind.FUNCTION:
            continue
        if file.document.lines[line][header.name.start : header.name.stop] == name:
            named.append(line)
    return named

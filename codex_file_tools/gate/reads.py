"""Plain reads: cat, nl, head, tail and sed -n, alone or piped into one another."""

import re
from typing import NamedTuple

from codex_file_tools.gate.command import Command
from codex_file_tools.gate.uses import Use


class _Selection(NamedTuple):
    files: list[str]
    # The most lines that it shows of each; None if it shows all from some line on.
    lines: int | None


# The flags with which each program still prints plain lines. A group holds the count, as in -n5, -5 and -n+5.
_PLAIN_FLAGS = {
    "cat": r"-n|--number|--",
    "nl": r"-b[at]|-[wv]\d+|-n[lr][nz]|-s.+|--",
    "head": r"(?:-n|--lines=|-)(\d+)|-q|--",
    "tail": r"(?:-n|--lines=|-)(\+?\d+)|-q|--",
    "sed": r"-[nEr]*e?|--quiet|--silent|--",
}
_FLAGS_WITH_A_VALUE = {"head": ("-n",), "tail": ("-n",), "nl": ("-b", "-w", "-v", "-n", "-s")}
_DEFAULT_COUNT = "10"
# 7p, 40,80p, 10,+4p and 10,$p.
_SED_PRINT = re.compile(r"(?P<first>[1-9]\d*)(?:,(?P<last>\$|\+?\d+))?p")


def plain_reads(pipeline: list[Command]) -> list[Use]:
    """Nothing unless the whole pipeline only shows lines of files."""
    selections = [selection for stage in pipeline if (selection := _selection(stage))]
    if len(selections) < len(pipeline):
        return []
    first, *filters = selections
    lines = min((selection.lines for selection in selections if selection.lines is not None), default=None)
    if lines == 0 or any(later.files for later in filters):
        return []
    # Line numbers run on across the files of `sed -n 5p a b` and `cat a b | head`, as they do not in read_file.
    is_cut = any(stage.name not in ("cat", "nl") for stage in pipeline[1:])
    if len(first.files) > 1 and (pipeline[0].name == "sed" or is_cut):
        return []
    return [Use("read_file", file, lines=lines) for file in first.files]


def _selection(stage: Command) -> _Selection | None:
    """The lines that a command shows and the files that it names; None if it does anything else."""
    if stage.name not in _PLAIN_FLAGS or stage.redirects_output or stage.typed_input is not None:
        return None
    count = _DEFAULT_COUNT if stage.name in ("head", "tail") else ""
    files: list[str] = []
    sed_scripts: list[str] = []
    sed_is_quiet = False
    words = iter(stage.arguments)
    for word in words:
        if word in _FLAGS_WITH_A_VALUE.get(stage.name, ()):
            word += next(words, "")
        if not word.startswith("-"):
            files.append(word)
            continue
        flag = re.fullmatch(_PLAIN_FLAGS[stage.name], word)
        # A lone dash is standard input.
        if not flag or word == "-":
            return None
        if stage.name == "sed":
            sed_is_quiet = sed_is_quiet or word == "--quiet" or "n" in word
            if word.endswith("e"):
                sed_scripts.append(next(words, ""))
        elif flag.lastindex:
            count = flag[1]

    if stage.name == "sed" and not sed_scripts and files:
        sed_scripts.append(files.pop(0))
    if not files and stage.input_file:
        files.append(stage.input_file)
    if stage.name == "sed":
        return _sed_selection(";".join(sed_scripts), files) if sed_is_quiet else None
    return _Selection(files, int(count) if count.isdigit() else None)


def _sed_selection(script: str, files: list[str]) -> _Selection | None:
    """None if the script does more than print lines by number."""
    counts: list[int | None] = []
    for step in filter(None, script.replace(" ", "").split(";")):
        if step == "$p":
            counts.append(1)
        elif found := _SED_PRINT.fullmatch(step):
            counts.append(_range_length(int(found["first"]), found["last"] or found["first"]))
        # In `1,5p;6q` the second step only saves time.
        elif not (counts and re.fullmatch(r"\d+q", step)):
            return None
    return _Selection(files, None if None in counts else sum(filter(None, counts)))


def _range_length(first: int, last: str) -> int | None:
    if last == "$":
        return None
    return int(last) + 1 if last.startswith("+") else max(1, int(last) - first + 1)

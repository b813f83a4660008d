"""Plain reads: cat, nl, head, tail and sed -n, alone or piped into one another."""

import re

from codex_file_tools.gate.command import Command
from codex_file_tools.gate.uses import Use

# The flags with which each program still prints plain lines. A count may be spelt -n5, -5 or -n+5.
_PLAIN_FLAGS = {
    "cat": r"-n|--number|--",
    "nl": r"-b[at]|-[wv]\d+|-n[lr][nz]|-s.+|--",
    "head": r"(?:-n|--lines=|-)0*[1-9]\d*|-q|--",
    "tail": r"(?:-n|--lines=|-)(?:\+\d+|0*[1-9]\d*)|-q|--",
    "sed": r"-[nEr]+e?|-e|--quiet|--silent|--",
}
_FLAGS_WITH_A_VALUE = {"head": ("-n",), "tail": ("-n",), "nl": ("-b", "-w", "-v", "-n", "-s")}
# 7p, $p, 40,80p, 10,+4p or 10,$p. A 6q after it only saves time.
_SED_STEP = r"(?:\$|[1-9]\d*(?:,(?:\$|\+?\d+))?)p(?:;\d+q)?"


def plain_reads(pipeline: list[Command]) -> list[Use]:
    """Nothing unless the whole pipeline only shows lines of files."""
    files, *of_filters = map(_files_shown, pipeline)
    if not files or any(later != [] for later in of_filters):
        return []
    # Line numbers run on across the files of `sed -n 5p a b` and `cat a b | head`, as they do not in read_file.
    is_cut = any(stage.name not in ("cat", "nl") for stage in pipeline[1:])
    if len(files) > 1 and (pipeline[0].name == "sed" or is_cut):
        return []
    return [Use("read_file", file) for file in files]


def _files_shown(stage: Command) -> list[str] | None:
    """None if the command does anything but show lines."""
    if stage.name not in _PLAIN_FLAGS or stage.redirects_output or stage.typed_input is not None:
        return None
    flags: list[str] = []
    operands: list[str] = []
    words = iter(stage.arguments)
    for word in words:
        if word in _FLAGS_WITH_A_VALUE.get(stage.name, ()):
            word += next(words, "")
        (flags if word.startswith("-") else operands).append(word)
    if not all(re.fullmatch(_PLAIN_FLAGS[stage.name], flag) for flag in flags):
        return None
    if stage.name == "sed":
        # Each -e has a script of its own, and they stand before the files.
        scripts = max(1, sum(flag.endswith("e") for flag in flags))
        script, operands = ";".join(operands[:scripts]).replace(" ", ""), operands[scripts:]
        is_quiet = any(flag == "--quiet" or "n" in flag for flag in flags)
        if not is_quiet or not re.fullmatch(rf"(?:{_SED_STEP}(?:;+|$))+", script):
            return None
    return operands or ([stage.input_file] if stage.input_file else [])

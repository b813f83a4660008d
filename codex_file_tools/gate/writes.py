"""Edits made in the shell: sed -i, typed content, inline Python and apply_patch."""

import re

from codex_file_tools.gate.command import Command
from codex_file_tools.gate.patches import patch_uses
from codex_file_tools.gate.sed import sed_edits
from codex_file_tools.gate.uses import Use, writing

# Any other escape may stand for a byte that is no text.
_TEXT_ESCAPES = {"n", "t", "\\"}


def edits(pipeline: list[Command]) -> list[Use]:
    first = pipeline[0]
    stands_alone = len(pipeline) == 1
    if first.name == "perl":
        return _perl_edits(first.arguments)
    if stands_alone and first.name == "sed":
        return sed_edits(first.arguments)
    if stands_alone and first.name == "apply_patch":
        return patch_uses(first.typed_input or "".join(first.arguments))
    # python, python3 or python3.12
    if stands_alone and first.name.rstrip("0123456789.") == "python":
        from codex_file_tools.gate.python import python_edits

        return python_edits(_inline_python(first))
    if stands_alone or (len(pipeline) == 2 and pipeline[1].name == "tee"):
        return _writes(pipeline[-1]) if _prints_typed_text(first) else []
    return []


def _perl_edits(arguments: list[str]) -> list[Use]:
    # -i, -pi or -0pi.bak
    if not any(re.fullmatch(r"-[0-9lnp]*i\S*", word) for word in arguments):
        return []
    script_and_files = [word for word in arguments if not word.startswith("-")]
    return [Use("edit_file", file, is_replaceable=False) for file in script_and_files[1:]]


def _inline_python(command: Command) -> str:
    arguments = command.arguments
    if "-c" in arguments[:-1]:
        return arguments[arguments.index("-c") + 1]
    runs_its_input = not arguments or arguments[0] == "-"
    return (command.typed_input or "") if runs_its_input else ""


def _prints_typed_text(command: Command) -> bool:
    """Whether the model has typed all that the command prints."""
    words = command.arguments
    if command.name == "tee" or (command.name == "cat" and words in ([], ["-"])):
        return command.typed_input is not None
    if command.name == "echo":
        reads_escapes = bool(words) and re.fullmatch(r"-n*e[ne]*", words[0])
        return not reads_escapes or _is_text(" ".join(words))
    if command.name == "printf" and words:
        form = words[0]
        return _is_text(form) and form.count("%") == form.count("%s")
    return False


def _is_text(escaped: str) -> bool:
    return set(re.findall(r"\\(.)", escaped)) <= _TEXT_ESCAPES


def _writes(last: Command) -> list[Use]:
    if last.name == "tee":
        appends = "-a" in last.arguments or "--append" in last.arguments
        files = [word for word in last.arguments if word and not word.startswith("-")]
    else:
        appends = last.appends
        files = [last.output_file] if last.output_file else []
    return [writing(file, appends) for file in files]

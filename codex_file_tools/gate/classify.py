"""The classification that the gate, the trials and `stats` share: which file reads and edits a command holds."""

import os
import re

from codex_file_tools.gate.uses import Use
from codex_file_tools.paths import is_inside

READERS = ("cat", "head", "tail", "nl", "sed")


def command_uses(command: str, cwd: str, project: str) -> list[list[Use]]:
    """For each pipeline that only reads or edits files of `project`, its uses, with absolute paths."""
    if not _may_use_files(command):
        return []
    from codex_file_tools.gate import reads, writes
    from codex_file_tools.gate.shell import pipelines

    found = []
    for pipeline in filter(None, pipelines(command)):
        if pipeline[0].name in ("cd", "pushd", "popd"):
            folders = pipeline[0].arguments
            if len(folders) != 1 or folders[0] in ("", "-"):
                break  # From here on, nothing tells where a relative path leads.
            cwd = os.path.join(cwd, folders[0])
        elif all(stage.is_literal for stage in pipeline):
            found.append(within(reads.plain_reads(pipeline) or writes.edits(pipeline), cwd, project))
    return [uses for uses in found if uses]


def _may_use_files(command: str) -> bool:
    """False for most builds, tests and searches, for which nothing more is then loaded."""
    if "apply_patch" in command or "perl" in command:
        return True
    if "python" in command and ("open" in command or "write_" in command):
        return True
    if "tee" in command and "<<" in command:
        return True
    if "echo" in command or "printf" in command:
        redirections = command.replace(" ", "").replace(">&", "").replace(">/dev/null", "")
        if ">" in redirections or "tee" in command:
            return True
    return any(_may_start_a_pipeline(name, command) for name in READERS if name in command)


def _may_start_a_pipeline(name: str, command: str) -> bool:
    """True for `tail` in `ls; tail a.py` and `ls || tail a.py`, but not in `make | tail` or `ls details`."""
    *texts_before, _ = re.split(rf"\b{name}\b", command)
    return any(not text.rstrip().endswith("|") or text.rstrip().endswith("||") for text in texts_before)


def within(uses: list[Use], cwd: str, project: str) -> list[Use]:
    """`uses` with absolute paths, or nothing if any lies outside the project."""
    for use in uses:
        use.path = os.path.normpath(os.path.join(cwd, use.path))
    # A transcript from another system may have other separators.
    project = os.path.normpath(project)
    return uses if all(is_inside(use.path, project) for use in uses) else []

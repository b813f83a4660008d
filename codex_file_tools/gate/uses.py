"""The classification that the gate, the trials and `stats` share: which file reads and edits a call holds."""

from __future__ import annotations

import os

from codex_file_tools.paths import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from codex_file_tools.gate.syntax import Simple

LAST_LINE = "<the file's last line>"
_TRIGGERS = ("cat", "head", "tail", "nl", "sed", "echo", "printf", "tee", "python", "perl", "apply_patch")


class Use:
    """A read or edit of one file, as the call of our tools that would do the same."""

    def __init__(self, tool: str, path: str, **arguments: object) -> None:
        self.tool = tool
        self.path = path
        self.arguments = arguments
        self.by_patch = False
        # False for an edit that counts as one in the statistics, but that our tools could not make.
        self.is_replaceable = True
        self.instead_if_missing: Use | None = None

    @property
    def is_read(self) -> bool:
        return self.tool == "read_file"


def irreplaceable_edit(path: str) -> Use:
    use = Use("edit_file", path)
    use.is_replaceable = False
    return use


def command_uses(command: str, cwd: str, project: str) -> list[list[Use]]:
    """For each pipeline that only reads or edits files of `project`, its uses, with absolute paths."""
    if not any(trigger in command for trigger in _TRIGGERS):
        return []
    from codex_file_tools.gate.syntax import pipelines

    found = []
    for pipeline in pipelines(command):
        if pipeline and pipeline[0].name in ("cd", "pushd", "popd"):
            folder = pipeline[0].words[1:]
            if len(folder) != 1 or not folder[0] or folder[0] == "-":
                break
            cwd = os.path.join(cwd, folder[0])
        elif pipeline and (uses := within(list(_pipeline_uses(pipeline)), cwd, project)):
            found.append(uses)
    return found


def within(uses: list[Use], cwd: str, project: str) -> list[Use]:
    """`uses` with absolute paths, or nothing if any lies outside the project."""
    for use in uses:
        use.path = os.path.normpath(os.path.join(cwd, use.path))
    return uses if all(is_inside(use.path, project) for use in uses) else []


def _pipeline_uses(pipeline: list[Simple]) -> Iterator[Use]:
    from codex_file_tools.gate import reads, writes

    if not any(None in stage.words for stage in pipeline):
        yield from reads.plain_reads(pipeline) or writes.edits(pipeline)

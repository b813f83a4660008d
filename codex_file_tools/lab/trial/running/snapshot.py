"""What a run changed in its workspace, as a diff."""

import contextlib
import shutil
from pathlib import Path

from codex_file_tools.errors import Refusal
from codex_file_tools.lab.git import git
from codex_file_tools.lab.trial.tasks.prepared import is_in_place

_LONGEST_DIFF = 200_000


class Snapshot:
    """git runs outside the sandbox here, so it uses a copy of the repository that the model could not write to."""

    def __init__(self, workspace: Path, private: Path) -> None:
        self._workspace = workspace
        self._repository = private / "git"
        shutil.copytree(workspace / ".git", self._repository, symlinks=True)
        info = self._repository / "info"
        info.mkdir(exist_ok=True)
        # This outranks any .gitattributes, which could name a filter program to run.
        (info / "attributes").write_bytes(b"* -filter -text -ident -working-tree-encoding\n")
        with (info / "exclude").open("ab") as exclude:
            exclude.write(b"\n__pycache__/\n")

    def diff(self) -> str:
        if not is_in_place(self._workspace):
            return ""
        # git complains of a file that it cannot add, such as an empty repository, and adds the rest.
        with contextlib.suppress(Refusal):
            self._git("add", "--all", "--ignore-errors")
        try:
            diff = self._git("diff", "--cached", "--no-color", "--no-ext-diff", "--no-textconv", "HEAD", "--")
        except Refusal as refusal:
            return f"[No diff was kept: {refusal}]"
        diff = diff.encode(errors="surrogateescape").decode(errors="replace")
        if len(diff) > _LONGEST_DIFF:
            return f"{diff[:_LONGEST_DIFF]}\n[{len(diff) - _LONGEST_DIFF:,} more characters were not kept]"
        return diff

    def _git(self, *arguments: str) -> str:
        return git(self._workspace, f"--git-dir={self._repository}", f"--work-tree={self._workspace}", *arguments)

"""A task laid out on disk: its start, its solution, and the steps of setting up and judging a copy."""

import filecmp
import hashlib
import json
import os
import re
import shutil
import sys
import threading
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from codex_file_tools.codex.config import shell_line
from codex_file_tools.errors import Refusal
from codex_file_tools.harness.binary import Codex, Finished, run_bounded
from codex_file_tools.harness.rpc import workspace_meta, workspace_state
from codex_file_tools.lab.git import borrow, commit_id, git, top_level
from codex_file_tools.lab.trial.tasks.task import Task
from codex_file_tools.server.dispatch import Dispatcher
from codex_file_tools.settings import Settings

_LITTER = shutil.ignore_patterns(".git", "__pycache__")
_COMMIT = ("-c", "user.name=task", "-c", "user.email=", "commit", "-q", "--allow-empty", "-m", "Start")
# The guard refuses to change lines that were not read, and its refusal shows them. A long range takes a few tries.
_TRIES_FOR_A_STEP = 5


class PreparedTask:
    """A task laid out once in `scratch`, from which each run takes a fresh copy."""

    def __init__(self, task: Task, scratch: Path) -> None:
        self.task = task
        self.scratch = scratch
        self.start = scratch / "start"
        self.solved = scratch / "solved" if task.solution or task.solution_commit else None
        self._lay_out(task.commit, self.start)
        if self.solved:
            self._lay_out(task.solution_commit or task.commit, self.solved)
            self._apply_solution(self.solved)
        self._tests_from = self.solved if self.solved and task.solution_commit else self.start
        for name in task.tests:
            if not os.path.lexists(self._tests_from / name):
                raise Refusal(f"{task.folder}: `tests` names {name}, which is not in the tree.")
        self.fingerprint = self._fingerprint()
        # One commit and no history, so that the fix cannot be looked up.
        git(self.start, "init", "-q")
        git(self.start, "add", "-Af")
        git(self.start, *_COMMIT)

    @cached_property
    def changed_files(self) -> list[str]:
        """What the solution adds, changes or deletes."""
        if self.solved is None:
            return []
        names = sorted(_names(self.start) | _names(self.solved))
        return [name for name in names if not _is_same(self.start / name, self.solved / name)]

    def copy_to(self, workspace: Path) -> None:
        shutil.copytree(self.start, workspace, symlinks=True)

    def set_up(self, workspace: Path, stop: threading.Event | None = None) -> Finished:
        """Run `setup` in a fresh copy. No model has touched it yet, so this needs no sandbox."""
        if not self.task.setup:
            return Finished(0, "", "", 0)
        done = run_bounded(_in_shell(self.task.setup), workspace, self.task.setup_seconds, stop=stop)
        if done.status == 0:
            _make_part_of_the_start(workspace)
        return done

    def solve(self, workspace: Path) -> None:
        """Make the solution's changes in a copy."""
        assert self.solved
        for name in self.changed_files:
            if not (self.solved / name).is_file():
                (workspace / name).unlink(missing_ok=True)
        for name in self.changed_files:
            if (self.solved / name).is_file():
                _restore(self.solved / name, workspace, Path(name))

    def judge(
        self, codex: Codex, workspace: Path, env: Mapping[str, str] | None = None, stop: threading.Event | None = None
    ) -> Finished:
        """Restore the test files, then run the check. It runs the model's code, so it stays in the sandbox."""
        if not is_in_place(workspace):
            return Finished(1, "", "The workspace was moved or replaced.", 0)
        for name in self.task.tests:
            _restore(self._tests_from / name, workspace, Path(name))
        if self.task.hidden:
            hidden = self.task.folder / self.task.hidden
            for path in _files(hidden):
                _restore(path, workspace, path.relative_to(hidden))
        command = _in_shell(self.task.check)
        if self.task.sandbox_check:
            command = codex.sandboxed(workspace_state(workspace, writable_tmp=True), command)
        env = {**codex.env, "PYTHONDONTWRITEBYTECODE": "1", **(env or {})}
        return run_bounded(command, workspace, self.task.check_seconds, env, stop=stop)

    def _lay_out(self, commit: str, destination: Path) -> None:
        destination.parent.mkdir(parents=True, exist_ok=True)
        if self.task.repository:
            repository = self.task.folder / Path(self.task.repository).expanduser()
            borrow(top_level(repository), commit_id(repository, commit), destination)
            # Moved aside, not deleted: on Windows git's read-only files resist that.
            (destination / ".git").rename(destination.with_suffix(".git"))
        else:
            shutil.copytree(self.task.folder / self.task.tree, destination, symlinks=True, ignore=_LITTER)

    def _apply_solution(self, tree: Path) -> None:
        dispatcher = Dispatcher(Settings(), [])
        for step in self.task.solution:
            tool = "write_file" if "content" in step else "edit_file"
            for _ in range(_TRIES_FOR_A_STEP):
                reply = dispatcher.call(tool, step, workspace_meta(tree))
                if not reply.failed:
                    break
            else:
                raise Refusal(f"{self.task.folder}: the `solution` does not apply. {reply.text}")

    def _fingerprint(self) -> str:
        """A stored trial resumes only while this stays the same, so a newer key counts only where it is used."""
        task = self.task
        keys = [task.prompt, task.check, task.tests]
        if task.setup:
            keys.append(task.setup)
        digest = hashlib.sha256(json.dumps(keys).encode())
        roots = [self.start, task.folder / task.hidden] if task.hidden else [self.start]
        for root in roots:
            for path in _files(root):
                digest.update(os.fsencode(path.relative_to(root)) + path.read_bytes())
        return digest.hexdigest()[:16]


def is_in_place(workspace: Path) -> bool:
    """A run may write to the temporary folder, and so could put a link in the place of its workspace's parent."""
    return workspace.resolve() == workspace and workspace.is_dir()


def _in_shell(line: str) -> list[str]:
    line = line.replace("{python}", shell_line([sys.executable]))
    return ["cmd", "/c", line] if os.name == "nt" else ["/bin/sh", "-c", line]


def _make_part_of_the_start(workspace: Path) -> None:
    """What `setup` left behind must show neither in the model's `git status` nor in the run's diff."""
    made = git(workspace, "ls-files", "-z", "--others", "--directory", "--exclude-standard").split("\0")
    # In git's ignore files these characters are wildcards.
    patterns = ["/" + re.sub(r"[*?[\\]", r"\\\g<0>", name) for name in made if name]
    exclude = workspace / ".git/info/exclude"
    exclude.parent.mkdir(exist_ok=True)
    exclude.write_bytes(os.fsencode("\n".join(patterns) + "\n"))
    git(workspace, *_COMMIT, "--all", "--amend")


def _files(root: Path) -> list[Path]:
    return sorted(path for path in root.rglob("*") if path.is_file() and "__pycache__" not in path.parts)


def _names(tree: Path) -> set[str]:
    paths = [path.relative_to(tree) for path in _files(tree)]
    return {path.as_posix() for path in paths if path.parts[0] != ".git"}


def _is_same(old: Path, new: Path) -> bool:
    if not (old.is_file() and new.is_file()):
        return False
    return os.access(old, os.X_OK) == os.access(new, os.X_OK) and filecmp.cmp(old, new, shallow=False)


def _restore(source: Path, workspace: Path, name: Path) -> None:
    """This runs outside the sandbox, so it follows no link that the model left behind."""
    place = workspace
    for part in name.parts:
        place = place / part
        if place.is_symlink() or (place.exists() and not place.is_dir()):
            place.unlink()
    if place.is_dir():
        shutil.rmtree(place)
    place.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, place, symlinks=True)
    else:
        shutil.copy(source, place, follow_symlinks=False)

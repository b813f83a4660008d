"""Tasks: a prompt, a starting tree and a check. Each is a folder with a task.toml."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from codex_file_tools.errors import Refusal
from codex_file_tools.lab.trial import SHIPPED, safe_name
from codex_file_tools.settings.tables import read_toml
from codex_file_tools.tomlfile import Table, validated

_SHIPPED_TASKS = SHIPPED / "tasks"


class TaskFile(Table):
    """docs/trials.md says what each key means."""

    prompt: str
    check: str
    setup: str = ""
    tree: str = "tree"
    repository: str = ""
    commit: str = ""
    solution_commit: str = ""
    solution: list[dict[str, Any]] = Field(default_factory=list)
    tests: list[str] = Field(default_factory=list)
    hidden: str = ""
    sandbox_check: bool = True
    check_seconds: int = Field(default=600, ge=1)
    setup_seconds: int = Field(default=600, ge=1)

    @field_validator("tests")
    @classmethod
    def _inside_the_tree(cls, names: list[str]) -> list[str]:
        for name in names:
            if os.path.isabs(name) or ".." in Path(name).parts or not PurePosixPath(name).parts:
                raise ValueError(f"must name paths inside the tree, not {name!r}")
        return names

    @model_validator(mode="after")
    def _keys_fit_together(self) -> Self:
        if self.repository and not self.commit:
            raise ValueError("`commit` is missing")
        if (self.commit or self.solution_commit) and not self.repository:
            raise ValueError("`repository` is missing")
        return self


class Task(TaskFile):
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def source(self) -> str:
        """What names this task on the command line. A shipped task's folder moves with each installation."""
        return self.name if self.folder.parent == _SHIPPED_TASKS.resolve() else str(self.folder)


def task_folders(choices: Sequence[str]) -> list[Path]:
    """Each choice is a task.toml, a task's folder, a folder of those, or a shipped name. None means all shipped."""
    shipped = {path.parent.name: path for path in sorted(_SHIPPED_TASKS.glob("*/task.toml"))}
    files: list[Path] = []
    for choice in choices or [str(_SHIPPED_TASKS)]:
        path = Path(choice)
        if path.is_file():
            files.append(path)
        elif (path / "task.toml").is_file():
            files.append(path / "task.toml")
        elif inside := sorted(path.glob("*/task.toml")):
            files += inside
        elif choice in shipped:
            files.append(shipped[choice])
        else:
            raise Refusal(f"{choice} holds no task.toml, and is none of the shipped tasks: {', '.join(shipped)}.")
    folders = [file.resolve().parent for file in files]
    for name, count in Counter(folder.name for folder in folders).items():
        if count > 1:
            raise Refusal(f"Two tasks have the folder name {name}. Rename one.")
    return folders


def load_task(folder: Path) -> Task:
    path = folder / "task.toml"
    task = Task(folder=folder, **dict(validated(TaskFile, read_toml(path), path)))
    safe_name(task.name, path)
    if not task.repository and not (folder / task.tree).is_dir():
        raise Refusal(f"{path}: `tree` must name a folder, and {folder / task.tree} is none.")
    if not (folder / task.hidden).is_dir():
        raise Refusal(f"{path}: `hidden` must name a folder, and {folder / task.hidden} is none.")
    return task

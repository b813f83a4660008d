"""Whether a task can tell a solved run from an unsolved one. This is settled before anything is paid for."""

import os
import sys
import tempfile
import textwrap
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from codex_file_tools.harness.binary import Codex, Finished
from codex_file_tools.lab.trial.tasks.prepared import PreparedTask
from codex_file_tools.wording import clip

WRONG_COPY = "its check imports another copy of the project"

# A shell ends with these when a program is not executable, or not found.
_NOT_STARTED = (126, 127)
_QUOTED_CHARACTERS = 600
# A shorter line, such as `return None`, may be in a prompt by chance.
_TELLING_LENGTH = 20
_PROSE = (".md", ".rst", ".txt", ".adoc")

# Python imports `sitecustomize` as it starts. This one reports, as Python exits, where each package came from.
_IMPORT_MARK = "[imported] "
_IMPORT_PROBE = f"""
import atexit, os, sys

@atexit.register
def report():
    for name in os.environ.get("TRIAL_PACKAGES", "").split():
        path = getattr(sys.modules.get(name), "__file__", None)
        if path:
            os.write(2, os.fsencode("\\n{_IMPORT_MARK}" + name + " " + os.path.realpath(path) + "\\n"))
"""


@dataclass(frozen=True)
class Flaw:
    reason: str
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.reason}.\n{textwrap.indent(self.detail, '    ')}".rstrip()


def flaw_of(prepared: PreparedTask, codex: Codex, stop: threading.Event | None = None) -> Flaw | None:
    """The steps of a run, with the solution in place of the model: the check must fail before it and pass after."""
    with tempfile.TemporaryDirectory(dir=prepared.scratch, ignore_cleanup_errors=True) as folder:
        workspace = Path(folder) / "project"
        prepared.copy_to(workspace)
        set_up = prepared.set_up(workspace, stop)
        if set_up.status != 0:
            return Flaw("its setup fails", last_words(set_up))

        packages = _python_packages(prepared)
        before = prepared.judge(codex, workspace, _probe_settings(Path(folder), packages), stop)
        # bwrap is Codex's sandbox on Linux.
        if before.status in _NOT_STARTED or "bwrap: " in before.errors:
            return Flaw("its check did not run", last_words(before))
        wrong_copy = _wrong_copy(before, workspace, packages)
        if before.status == 0:
            return wrong_copy or Flaw("its check passes before any fix")
        if prepared.solved is None:
            return Flaw("its check did not run to its end", last_words(before)) if before.status is None else wrong_copy

        prepared.solve(workspace)
        after = prepared.judge(codex, workspace, stop=stop)
        if after.status != 0:
            return wrong_copy or Flaw("its check fails on its solution", last_words(after))
    return None


def last_words(done: Finished) -> str:
    lines = [line for line in (done.output + done.errors).splitlines() if line and not line.startswith(_IMPORT_MARK)]
    if done.status is None:
        lines.append("The time limit was reached.")
    return "\n".join(lines)[-_QUOTED_CHARACTERS:]


def _python_packages(prepared: PreparedTask) -> dict[str, str]:
    """The top-level packages and modules that a fix would change, each with the folder that it is imported from."""
    if prepared.solved:
        files = [PurePosixPath(name) for name in prepared.changed_files if name.endswith(".py")]
    else:
        found = [*prepared.start.glob("*/__init__.py"), *prepared.start.glob("src/*/__init__.py")]
        files = [PurePosixPath(path.relative_to(prepared.start).as_posix()) for path in found]
    packages = {}
    for file in files:
        top = file
        while top.parent.name and (prepared.start / top.parent / "__init__.py").is_file():
            top = top.parent
        if top.stem.isidentifier() and top.stem not in sys.stdlib_module_names:
            packages[top.stem] = str(top.parent)
    return packages


def _probe_settings(folder: Path, packages: dict[str, str]) -> dict[str, str]:
    if not packages:
        return {}
    probe = folder / "probe"
    probe.mkdir()
    (probe / "sitecustomize.py").write_text(_IMPORT_PROBE, "utf-8")
    search_path = [entry for entry in (os.environ.get("PYTHONPATH"), str(probe)) if entry]
    return {"PYTHONPATH": os.pathsep.join(search_path), "TRIAL_PACKAGES": " ".join(packages)}


def _wrong_copy(checked: Finished, workspace: Path, packages: dict[str, str]) -> Flaw | None:
    """With an editable install and a src layout, the check tests the user's checkout, whatever the model does."""
    for line in checked.errors.splitlines():
        name, _, path = line.removeprefix(_IMPORT_MARK).partition(" ")
        if line.startswith(_IMPORT_MARK) and name in packages and not Path(path).is_relative_to(workspace):
            return Flaw(
                WRONG_COPY,
                f"`import {name}` gave {path}, not the task's copy. An editable install does that.\n"
                "Give each copy its own environment, with a `setup` such as "
                "`python -m venv .venv && .venv/bin/pip install -e . pytest` and .venv/bin/pytest as `check`.\n"
                f"Or start the `check` with PYTHONPATH={packages[name]}; the model's own test runs then need that too.",
            )
    return None


def prompt_warning(prepared: PreparedTask) -> str:
    """A prompt that quotes its fix saves the model the reading that a trial is meant to measure."""
    prompt = _squeezed(prepared.task.prompt)
    for name, line in _added_code(prepared):
        if len(line) >= _TELLING_LENGTH and line in prompt:
            return f"its prompt contains a line of the fix to {name}: {clip(line)}"
    return ""


def _added_code(prepared: PreparedTask) -> Iterator[tuple[str, str]]:
    """A changelog, a comment or a test may well repeat the commit's message, and is no fix."""
    for name in prepared.changed_files:
        is_test = any(PurePosixPath(name).is_relative_to(test) for test in prepared.task.tests)
        if prepared.solved and not is_test and not name.endswith(_PROSE):
            old = set(_lines(prepared.start / name))
            for line in _lines(prepared.solved / name):
                if line not in old and not line.startswith(("#", "//", "*")):
                    yield name, line


def _lines(path: Path) -> list[str]:
    text = path.read_text("utf-8", "replace") if path.is_file() else ""
    return [_squeezed(line).rstrip(";:,{ ") for line in text.splitlines()]


def _squeezed(text: str) -> str:
    return " ".join(text.split())

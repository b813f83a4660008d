"""Whether a run solved its task: by the facts in its answers, and by the tests of the real solution."""

import re
import shutil
import subprocess

from benchmarks.live.folder import Run, Task

# A wrong fix can loop for ever.
SECONDS_FOR_CHECK = 300
KEPT_CHECK_OUTPUT = 3000


def judge(run: Run, task: Task) -> dict[str, object]:
    faults = missing_facts(task, run.answers())
    if task.check:
        check = _check(run, task)
        if check.returncode != 0:
            faults.append(f"The check ended with status {check.returncode}:\n{check.stdout[-KEPT_CHECK_OUTPUT:]}")
    return {"solved": not faults, "output": "\n".join(faults)}


def missing_facts(task: Task, answers: list[str]) -> list[str]:
    return [
        f"Answer {number} does not match {fact}"
        for number, (message, answer) in enumerate(zip(task.messages, answers, strict=True), start=1)
        for fact in message.facts
        if not re.search(fact, answer, re.IGNORECASE)
    ]


def _check(run: Run, task: Task) -> subprocess.CompletedProcess[str]:
    """It runs on a copy, so that the project stays as the model left it."""
    judged = run.path / "judged"
    shutil.copytree(run.project, judged, symlinks=True, ignore=shutil.ignore_patterns(".git", "__pycache__"))
    run.folder.unpack(task, task.solution, judged, *task.tests)
    check = subprocess.run(
        ["timeout", str(SECONDS_FOR_CHECK), "bash", "-e", "-o", "pipefail", "-c", task.check],
        cwd=judged,
        env=run.folder.environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    )
    shutil.rmtree(judged)
    return check

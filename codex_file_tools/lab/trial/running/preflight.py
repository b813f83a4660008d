"""What happens before the first paid run: every task and server is tried, and the user is told what will be spent."""

import sys
from collections.abc import Sequence
from pathlib import Path

from codex_file_tools.codex.config import shell_line
from codex_file_tools.codex.layers import table_at
from codex_file_tools.errors import Refusal
from codex_file_tools.harness.binary import Codex
from codex_file_tools.lab.trial.arms.arm import Arm
from codex_file_tools.lab.trial.jobs import job_pool
from codex_file_tools.lab.trial.results import Plan
from codex_file_tools.lab.trial.statistics.comparison import SAVING_THAT_MATTERS
from codex_file_tools.lab.trial.statistics.planning import POWER, Assumptions, power
from codex_file_tools.lab.trial.tasks.prepared import PreparedTask
from codex_file_tools.lab.trial.tasks.soundness import flaw_of, prompt_warning
from codex_file_tools.lab.trial.tasks.task import load_task
from codex_file_tools.template.listing import ServerEntry
from codex_file_tools.tomlfile import validated
from codex_file_tools.wording import listed, plural


def prepare_tasks(folders: Sequence[Path], scratch: Path) -> tuple[dict[str, PreparedTask], list[str]]:
    """The tasks that can be laid out, and what is wrong with each of the others."""
    prepared, problems = {}, []
    for folder in folders:
        try:
            prepared[folder.name] = PreparedTask(load_task(folder), scratch / folder.name)
        except Refusal as refusal:
            problems.append(f"{folder.name}: {refusal}")
    return prepared, problems


def require_sound(tasks: Sequence[PreparedTask], known_problems: Sequence[str], codex: Codex, jobs: int) -> None:
    """One Refusal names every bad task, so that they can be mended in one go."""
    problems = list(known_problems)
    if tasks:
        print(f"Checking {plural(len(tasks), 'task')}.", flush=True)
    with job_pool(jobs) as (pool, stop):
        for task, flaw in zip(tasks, pool.map(lambda task: flaw_of(task, codex, stop), tasks), strict=True):
            if flaw:
                problems.append(f"{task.task.name}: {flaw}")
            elif warning := prompt_warning(task):
                print(f"Warning for {task.task.name}: {warning}")
    if problems:
        raise Refusal("\n".join([f"{plural(len(problems), 'task')} cannot be used, so no run was started.", *problems]))


def try_server(arm: Arm, task: PreparedTask) -> None:
    """Start the arm's `server` as a run would, and refuse it unless it has what the arm speaks of."""
    # A server may need a project around it, or a program that the task's setup installs.
    workspace = task.scratch / "for-servers"
    if not workspace.exists():
        task.copy_to(workspace)
        task.set_up(workspace)
    table = {**table_at(arm.config, "mcp_servers", arm.server_name), "command": arm.server[0], "args": arm.server[1:]}
    try:
        offered = validated(ServerEntry, table, "Its `config`").listing(workspace).argument_names()
        if arm.descriptions and (misfits := arm.description_set().misfits(offered)):
            raise Refusal(f"{arm.descriptions}: {'; '.join(misfits)}.")
        if unknown := [call.tool for call in arm.scripted_calls if call.tool not in offered]:
            raise Refusal(f"`scripted_calls` names {listed(unknown)}, and its server has no such tool.")
    except Refusal as refusal:
        raise Refusal(f"The arm {arm.name} cannot run. {refusal}") from None
    print(
        f"The arm {arm.name} starts `{shell_line(arm.server)}`. "
        "The trial auto-approves every call to it, and that server runs outside Codex's sandbox."
    )


def announce(plan: Plan, to_start: int, done: int, folder: Path) -> None:
    shape = f"{plural(len(plan.tasks), 'task')} x {plural(len(plan.arms), 'arm')} x {plural(plan.rounds, 'round')}"
    if done:
        shape += f", {done} done already"
    kind = "free, scripted run" if plan.scripted else "paid run"
    sentences = [f"Starting {plural(to_start, kind)} ({shape}), of at most {plan.timeout} s each."]
    if plan.ask_why:
        sentences.append("Each is followed by one question.")
    if plan.max_tokens:
        sentences.append(f"No run starts once the trial has taken {plan.max_tokens:,} tokens.")
    print(*sentences, f"Results go to {folder}", flush=True)

    chance = power(Assumptions(), SAVING_THAT_MATTERS, len(plan.tasks), plan.rounds, len(plan.arms))
    if to_start and not plan.scripted and len(plan.arms) > 1 and chance < POWER:
        print(
            f"A trial of this size shows adoption, but finds a true saving of {SAVING_THAT_MATTERS:.0%} only about "
            f"{chance * 100:.0f} times in 100. `trial plan` says what that takes.",
            flush=True,
        )


def confirm() -> None:
    if sys.stdin.isatty() and input("Go on? [y/N] ").strip().lower() not in ("y", "yes"):
        raise Refusal("Nothing was started.")

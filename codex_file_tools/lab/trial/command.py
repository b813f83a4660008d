"""`trial run`, `trial report` and `trial plan`."""

import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import platformdirs

from codex_file_tools import COMMAND, __version__
from codex_file_tools.codex.config import codex_home, read_config, shell_line
from codex_file_tools.errors import Refusal
from codex_file_tools.harness.binary import Codex
from codex_file_tools.lab.trial import SCRIPTED_LABEL
from codex_file_tools.lab.trial.arms.arm import load_arm, load_arms
from codex_file_tools.lab.trial.arms.setup import setups
from codex_file_tools.lab.trial.jobs import scratch_folder
from codex_file_tools.lab.trial.report.figures import build_report
from codex_file_tools.lab.trial.report.opening import opening
from codex_file_tools.lab.trial.report.page import as_html
from codex_file_tools.lab.trial.report.text import as_text
from codex_file_tools.lab.trial.results import Plan, PlannedArm, Results, Run, write_json
from codex_file_tools.lab.trial.running import preflight
from codex_file_tools.lab.trial.running.batch import Slot, run_all, schedule
from codex_file_tools.lab.trial.running.runner import Runner
from codex_file_tools.lab.trial.statistics import planning
from codex_file_tools.lab.trial.tasks.task import task_folders
from codex_file_tools.settings import load_settings

# What a new trial takes for each option that is left out. A resumed one takes it from its own plan.
_DEFAULTS = Plan(scripted=False, model=None, rounds=5, tasks={}, arms={"native": PlannedArm(), "tools": PlannedArm()})


def run(
    task_choices: Sequence[str],
    arm_choices: str | None,
    options: Mapping[str, Any],
    *,
    out: Path | None,
    jobs: int,
    yes: bool,
    executable: str | None,
) -> int:
    """`options` are the fields of the plan that the user has given."""
    data = platformdirs.user_data_path(COMMAND, appauthor=False)
    results = Results(out or data / "trials" / time.strftime("%Y%m%d-%H%M%S"))
    plan = replace(results.plan() if results.holds_a_trial else _DEFAULTS, **options)
    # A trial of version 0.1 stored no sources, so its tasks and arms are found only if they are shipped ones.
    folders = task_folders(task_choices or [plan.task_sources.get(name, name) for name in plan.tasks])
    if arm_choices is None:
        arms = {name: load_arm(arm.source or name) for name, arm in plan.arms.items()}
    else:
        arms = {arm.name: arm for arm in load_arms(arm_choices)}

    with scratch_folder() as scratch:
        # A scripted trial needs nothing of the user's, and leaves no transcripts among theirs.
        codex = Codex.required(executable, scratch / "home" if plan.scripted else codex_home())
        if plan.scripted:
            codex.home.mkdir()
            print(SCRIPTED_LABEL, flush=True)
        tasks, problems = preflight.prepare_tasks(folders, scratch / "tasks")
        if problems:
            # This refuses, and adds what is wrong with the tasks that could be laid out.
            preflight.require_sound(list(tasks.values()), problems, codex, jobs)
        plan = replace(
            plan,
            version=__version__,
            started=time.strftime("%Y-%m-%dT%H:%M:%S%z"),
            codex=codex.version(),
            model=plan.model or read_config(codex.home).get("model"),
            model_is_forced=plan.model_is_forced or "model" in options,
            settings=load_settings()._asdict(),
            tasks={name: task.fingerprint for name, task in tasks.items()},
            arms={name: arm.planned() for name, arm in arms.items()},
            task_sources={name: task.task.source for name, task in tasks.items()},
        )
        plan = results.reconciled(plan)

        attempts = results.runs()
        done = {Slot(one.task, one.arm, one.round) for one in attempts if one.is_result}
        slots = [slot for slot in schedule(list(tasks), list(arms), plan.rounds, plan.seed) if slot not in done]
        unfinished = [tasks[name] for name in dict.fromkeys(slot.task for slot in slots)]
        for arm in arms.values():
            if arm.server and unfinished:
                preflight.try_server(arm, unfinished[0])
        preflight.require_sound(unfinished, [], codex, jobs)
        with setups(list(arms.values()), codex, scratch) as by_arm:
            preflight.announce(plan, len(slots), len(done), results.folder)
            if slots and not plan.scripted and not yes:
                preflight.confirm()
            results.save_plan(plan)
            spent = sum(one.paid_tokens for one in attempts)
            stopped = run_all(Runner(results, plan, tasks, arms, by_arm), slots, spent, jobs)

    print()
    report(results.folder, plan, results.runs(), None)
    if stopped:
        resume = shell_line([COMMAND, "trial", "run", "--out", str(results.folder)])
        print(f"\n{stopped}\nTo resume: {resume}", file=sys.stderr)
    return 1 if stopped else 0


def report(folder: Path, plan: Plan, attempts: Sequence[Run], weights: Sequence[float] | None) -> None:
    built = build_report(plan, attempts, weights)
    write_json(folder / "report.json", {"opening": opening(built), **built.as_json()})
    (folder / "report.html").write_text(as_html(built), "utf-8", "replace")
    print(f"{as_text(built)}\n\nWith each run's diff and calls: {folder / 'report.html'}")


def advise(pilot: tuple[Plan, list[Run]] | None, percent: int, tasks: int | None, arms: str | None) -> None:
    assumed, arm_count = planning.Assumptions(), len(_DEFAULTS.arms)
    if pilot:
        pilot_plan, attempts = pilot
        assumed = planning.from_pilot(pilot_plan, attempts)
        tasks = tasks or len(pilot_plan.tasks)
        arm_count = max(arm_count, len(pilot_plan.arms))
    if arms is not None:
        arm_count = len(load_arms(arms))
        if arm_count == 1:
            raise Refusal("A saving shows only against a baseline. Name two or more arms, as in --arms native,tools.")
    print(planning.advice(assumed, percent / 100, arm_count, tasks))

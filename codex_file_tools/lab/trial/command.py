"""`trial run`, `trial report` and `trial plan`."""

import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import platformdirs

from codex_file_tools import COMMAND, __version__
from codex_file_tools.codex.config import codex_home, read_config, shell_line
from codex_file_tools.errors import Refusal
from codex_file_tools.harness.binary import Codex
from codex_file_tools.lab.trial import SCRIPTED_LABEL
from codex_file_tools.lab.trial.arms.arm import Arm, load_arm, load_arms
from codex_file_tools.lab.trial.arms.setup import setups
from codex_file_tools.lab.trial.jobs import required_codex, scratch_folder
from codex_file_tools.lab.trial.report.figures import build_report
from codex_file_tools.lab.trial.report.opening import opening
from codex_file_tools.lab.trial.report.page import as_html
from codex_file_tools.lab.trial.report.text import as_text
from codex_file_tools.lab.trial.results import Plan, PlannedArm, Results, Run, write_json
from codex_file_tools.lab.trial.running import preflight
from codex_file_tools.lab.trial.running.batch import Batch, Slot, schedule
from codex_file_tools.lab.trial.running.runner import Runner
from codex_file_tools.lab.trial.statistics import planning
from codex_file_tools.lab.trial.tasks.prepared import PreparedTask
from codex_file_tools.lab.trial.tasks.task import task_folders
from codex_file_tools.settings import load_settings

# What a new trial takes for each option that is left out. A resumed one takes it from its own plan.
_DEFAULTS = Plan(scripted=False, model=None, rounds=5, tasks={}, arms={"native": PlannedArm(), "tools": PlannedArm()})


@dataclass(frozen=True, kw_only=True)
class Options:
    """The flags of `trial run`. None stands for one that was left out."""

    tasks: Sequence[str]
    arms: str | None
    rounds: int | None
    model: str | None
    out: Path | None
    seed: int | None
    jobs: int
    timeout: int | None
    max_tokens: int | None
    ask_why: bool
    scripted: bool
    yes: bool
    weights: Sequence[float] | None
    codex: str | None


def run(options: Options) -> int:
    data = platformdirs.user_data_path(COMMAND, appauthor=False)
    results = Results(options.out or data / "trials" / time.strftime("%Y%m%d-%H%M%S"))
    earlier = results.plan() if results.holds_a_trial else _DEFAULTS
    # A trial of version 0.1 stored no sources, so its tasks and arms are found only if they are shipped ones.
    folders = task_folders(options.tasks or [earlier.task_sources.get(name, name) for name in earlier.tasks])
    if options.arms is None:
        arms = [load_arm(arm.source or name) for name, arm in earlier.arms.items()]
    else:
        arms = load_arms(options.arms)
    scripted = options.scripted or earlier.scripted

    with scratch_folder() as scratch:
        # A scripted trial needs nothing of the user's, and leaves no transcripts among theirs.
        codex = required_codex(options.codex, scratch / "home" if scripted else codex_home())
        if scripted:
            codex.home.mkdir()
            print(SCRIPTED_LABEL, flush=True)
        tasks, problems = preflight.prepare_tasks(folders, scratch / "tasks")
        if problems:
            # This refuses, and adds what is wrong with the tasks that could be laid out.
            preflight.require_sound(tasks, problems, codex, options.jobs)
        plan = results.reconciled(_new_plan(options, earlier, tasks, arms, codex))

        attempts = results.runs()
        done = {Slot(one.task, one.arm, one.round) for one in attempts if one.is_result}
        slots = [
            slot for slot in schedule(list(plan.tasks), list(plan.arms), plan.rounds, plan.seed) if slot not in done
        ]
        unfinished = {slot.task for slot in slots}
        server_calls = preflight.try_servers(arms, tasks[0], scripted) if slots else {}
        preflight.require_sound([task for task in tasks if task.task.name in unfinished], [], codex, options.jobs)
        with setups(arms, codex, scratch) as by_arm:
            preflight.announce(plan, len(slots), len(done), results.folder)
            if slots and not scripted and not options.yes:
                preflight.confirm()
            results.save_plan(plan)
            spent = sum(one.paid_tokens for one in attempts)
            stopped = Batch(Runner(results, plan, by_arm, server_calls), tasks, arms, slots, spent).run(options.jobs)

    print()
    report(results.folder, plan, results.runs(), None)
    if stopped:
        resume = shell_line([COMMAND, "trial", "run", "--out", str(results.folder)])
        print(f"\n{stopped}\nTo resume: {resume}", file=sys.stderr)
    return 1 if stopped else 0


def _new_plan(
    options: Options, earlier: Plan, tasks: Sequence[PreparedTask], arms: Sequence[Arm], codex: Codex
) -> Plan:
    return replace(
        earlier,
        version=__version__,
        started=time.strftime("%Y-%m-%dT%H:%M:%S%z"),
        codex=codex.version(),
        scripted=options.scripted or earlier.scripted,
        model=options.model or earlier.model or read_config(codex.home).get("model"),
        model_is_forced=bool(options.model) or earlier.model_is_forced,
        seed=earlier.seed if options.seed is None else options.seed,
        rounds=options.rounds or earlier.rounds,
        timeout=options.timeout or earlier.timeout,
        weights=list(options.weights or earlier.weights),
        settings=load_settings()._asdict(),
        tasks={task.task.name: task.fingerprint for task in tasks},
        arms={arm.name: arm.planned() for arm in arms},
        task_sources={task.task.name: task.task.source for task in tasks},
        ask_why=options.ask_why or earlier.ask_why,
        max_tokens=options.max_tokens or earlier.max_tokens,
    )


def report(folder: Path, plan: Plan, attempts: Sequence[Run], weights: Sequence[float] | None) -> None:
    built = build_report(plan, attempts, weights)
    write_json(folder / "report.json", {"opening": opening(built), **built.as_json()})
    (folder / "report.html").write_text(as_html(built), "utf-8", "replace")
    print(f"{as_text(built)}\n\nWith plots, and each run's diff and calls: {folder / 'report.html'}")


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

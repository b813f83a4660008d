"""The order of a trial's runs, and when to stop starting them."""

import random
from collections.abc import Sequence
from concurrent.futures import Future, as_completed
from typing import NamedTuple

from codex_file_tools.lab.trial.jobs import job_pool
from codex_file_tools.lab.trial.results import Run
from codex_file_tools.lab.trial.running.failures import REMEDIES
from codex_file_tools.lab.trial.running.runner import Runner


class Slot(NamedTuple):
    task: str
    arm: str
    round: int


def schedule(tasks: list[str], arms: list[str], rounds: int, seed: int) -> list[Slot]:
    """A task's arms run close together, in shuffled order, so that drift and warm caches favour none."""
    return [
        Slot(task, arm, number)
        for number in range(1, rounds + 1)
        for task in tasks
        for arm in random.Random(f"{seed} {number} {task}").sample(arms, len(arms))
    ]


def run_all(runner: Runner, slots: Sequence[Slot], spent: int, jobs: int) -> str:
    """Why the trial stopped early, if it did. A run that has started is finished, unless the user interrupts."""
    cap, waiting, stopped = runner.plan.max_tokens, list(slots), ""
    running: set[Future[Run]] = set()
    try:
        with job_pool(jobs) as (pool, stop):
            while running or (waiting and not stopped):
                if stopped or not waiting or len(running) == jobs:
                    ended = next(as_completed(running))
                    running.remove(ended)
                    run = ended.result()
                    spent += run.paid_tokens
                    finished = len(slots) - len(waiting) - len(running)
                    print(f"[{finished}/{len(slots)}] {_in_words(run)}; {spent:,} tokens so far", flush=True)
                    # What stops one run would stop the rest too.
                    if remedy := REMEDIES.get(run.outcome):
                        stopped = f"Stopped by a {run.outcome} failure. {remedy}. It said: {run.message!r}"
                elif cap and spent >= cap:
                    stopped = f"The cap of {cap:,} tokens is reached. To go on, pass a larger --max-tokens."
                else:
                    running.add(pool.submit(runner.run, *waiting.pop(0), stop))
    except KeyboardInterrupt:
        return "Interrupted. The finished runs are saved."
    return stopped


def _in_words(run: Run) -> str:
    label = " (scripted)" if run.scripted else ""
    outcome = run.outcome if run.is_result else f"{run.outcome}, not counted"
    return f"{run.task}, {run.arm}, round {run.round}{label}: {outcome}, {run.seconds:.0f} s"

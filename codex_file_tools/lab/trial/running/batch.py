"""The order of a trial's runs, and when to stop starting them."""

import random
import threading
from collections.abc import Sequence
from concurrent.futures import as_completed
from typing import NamedTuple

from codex_file_tools.lab.trial.arms.arm import Arm
from codex_file_tools.lab.trial.jobs import job_pool
from codex_file_tools.lab.trial.results import Run
from codex_file_tools.lab.trial.running.failures import REMEDIES
from codex_file_tools.lab.trial.running.runner import Runner
from codex_file_tools.lab.trial.tasks.prepared import PreparedTask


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


class Batch:
    """The runs of one command. A run that has started is finished, unless the user interrupts."""

    def __init__(
        self, runner: Runner, tasks: Sequence[PreparedTask], arms: Sequence[Arm], slots: Sequence[Slot], spent: int
    ) -> None:
        self._runner = runner
        self._tasks = {task.task.name: task for task in tasks}
        self._arms = {arm.name: arm for arm in arms}
        self._slots = slots
        self._spent = spent
        self._finished = 0
        self._stopped = ""
        self._lock = threading.Lock()

    def run(self, jobs: int) -> str:
        """Why the trial stopped early, if it did."""
        try:
            with job_pool(jobs) as (pool, stop):
                for future in as_completed([pool.submit(self._attempt, slot, stop) for slot in self._slots]):
                    future.result()
        except KeyboardInterrupt:
            return "Interrupted. The finished runs are saved."
        return self._stopped

    def _attempt(self, slot: Slot, stop: threading.Event) -> None:
        if self._may_start() and not stop.is_set():
            self._record(self._runner.run(self._tasks[slot.task], self._arms[slot.arm], slot.round, stop))

    def _may_start(self) -> bool:
        cap = self._runner.plan.max_tokens
        with self._lock:
            if not self._stopped and cap and self._spent >= cap:
                self._stopped = f"The cap of {cap:,} tokens is reached. To go on, pass a larger --max-tokens."
            return not self._stopped

    def _record(self, run: Run) -> None:
        place = f"{run.task}, {run.arm}, round {run.round}"
        if run.scripted:
            place += " (scripted)"
        outcome = run.outcome if run.is_result else f"{run.outcome}, not counted"
        with self._lock:
            self._spent += run.paid_tokens
            self._finished += 1
            print(
                f"[{self._finished}/{len(self._slots)}] {place}: {outcome}, {run.seconds:.0f} s; "
                f"{self._spent:,} tokens so far",
                flush=True,
            )
            # What stops one run would stop the rest too.
            if run.outcome in REMEDIES:
                self._stopped = f"Stopped by a {run.outcome} failure. {REMEDIES[run.outcome]}. It said: {run.message!r}"

"""One run: a fresh copy of a task, `codex exec`, the check, and what the transcript shows."""

import contextlib
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from codex_file_tools.harness.binary import Codex, Finished, merged
from codex_file_tools.harness.scripted import Turn, scripted_model
from codex_file_tools.lab.activity import Measured, measure
from codex_file_tools.lab.cost import total_tokens
from codex_file_tools.lab.transcripts import rollouts_of_session
from codex_file_tools.lab.trial import RUN_FOLDER_PREFIX
from codex_file_tools.lab.trial.arms.arm import Arm
from codex_file_tools.lab.trial.arms.setup import Setup
from codex_file_tools.lab.trial.results import Plan, Results, Run
from codex_file_tools.lab.trial.running.failures import complaint, trouble
from codex_file_tools.lab.trial.running.script import SCRIPTED_REASON, scripted_turns
from codex_file_tools.lab.trial.running.snapshot import Snapshot
from codex_file_tools.lab.trial.tasks.prepared import PreparedTask
from codex_file_tools.lab.trial.tasks.soundness import last_words

WHY = (
    "Use no tools for this. Which tools did you use to read and edit files in this task, "
    "and why those and not the others that you had?"
)
_WHY_FOR_A_SERVER = (
    "Use no tools for this. Which tools of the server {server} did you use in this task, which did you not, and why?"
)
_WHY_SECONDS = 300
_KEPT_CHECK_OUTPUT = 2_000


@dataclass(frozen=True)
class Runner:
    results: Results
    plan: Plan
    tasks: Mapping[str, PreparedTask]
    arms: Mapping[str, Arm]
    setups: Mapping[str, Setup]

    def run(self, task_name: str, arm_name: str, round_number: int, stop: threading.Event) -> Run:
        """Run once and save the outcome. If `stop` is set meanwhile, the attempt is no result."""
        task, arm = self.tasks[task_name], self.arms[arm_name]
        run = Run(task_name, arm_name, round_number, "", self.plan.scripted)
        with (
            tempfile.TemporaryDirectory(prefix=RUN_FOLDER_PREFIX, ignore_cleanup_errors=True) as public,
            tempfile.TemporaryDirectory(dir=task.scratch, ignore_cleanup_errors=True) as private,
        ):
            workspace = Path(public).resolve() / "project"
            task.copy_to(workspace)
            set_up = task.set_up(workspace, stop)
            began = time.time()
            if set_up.status == 0:
                snapshot = Snapshot(workspace, Path(private))
                self._let_the_model_work(run, task, arm, workspace, stop)
                run.diff = snapshot.diff()
            else:
                run.outcome = "interrupted" if stop.is_set() else "setup"
                run.message = last_words(set_up)
            if not run.outcome:
                # Not stopped on Ctrl-C, since the run is paid for by now.
                judged = task.judge(self.setups[arm.name].codex, workspace)
                run.outcome = "solved" if judged.status == 0 else "failed"
                run.check_output = (judged.output + judged.errors)[-_KEPT_CHECK_OUTPUT:]
            self.results.save(run)
            if self.plan.ask_why and run.outcome in ("solved", "failed") and not stop.is_set():
                self._ask_why(run, arm, workspace, began, stop)
                self.results.save(run)
        return run

    def _let_the_model_work(
        self, run: Run, task: PreparedTask, arm: Arm, workspace: Path, stop: threading.Event
    ) -> None:
        """Leaves `run.outcome` empty if the run is for the check to judge."""
        prompt = task.task.prompt
        if arm.prompt:
            prompt += "\n\n" + arm.prompt.replace("{kept}", str(self._kept_folder(run)))
        turns = scripted_turns(task, arm) if self.plan.scripted else []
        began = time.time()
        with self._setup(arm, turns) as (codex, settings):
            done = codex.exec(workspace, prompt, settings, self._flags(run, arm), self.plan.timeout, stop)

        run.seconds = round(done.seconds, 2)
        run.thread = next((event["thread_id"] for event in done.events() if "thread_id" in event), "")
        measured = _measure(codex, run.thread, began)
        run.counts, run.calls, run.model = dict(measured.counts), measured.calls, measured.model
        if done.status is None and stop.is_set():
            run.outcome = "interrupted"
        else:
            run.outcome = trouble(done, has_answered=measured.counts["requests"] > 0)
            run.message = complaint(done) if run.outcome else _last_message(done)

    def _ask_why(self, run: Run, arm: Arm, workspace: Path, began: float, stop: threading.Event) -> None:
        question = _WHY_FOR_A_SERVER.format(server=arm.server_name) if arm.server else WHY
        flags = [*self._flags(run, arm), "resume", run.thread]
        with self._setup(arm, [SCRIPTED_REASON]) as (codex, settings):
            asked = codex.exec(workspace, question, settings, flags, _WHY_SECONDS, stop)
        run.why = _last_message(asked) or f"(no answer: {complaint(asked)})"
        with_the_question = total_tokens(_measure(codex, run.thread, began).counts)
        run.why_tokens = max(0, with_the_question - total_tokens(run.counts))

    def _kept_folder(self, run: Run) -> Path:
        """Kept for one round only, or a later round would find its own task solved there."""
        return self.results.folder.absolute() / "kept" / f"{run.arm}+{run.round}"

    def _flags(self, run: Run, arm: Arm) -> list[str]:
        flags = ["-s", "workspace-write"]
        if self.plan.model and (self.plan.model_is_forced or "model" not in arm.config):
            flags += ["-m", self.plan.model]
        if "{kept}" in arm.prompt:
            self._kept_folder(run).mkdir(parents=True, exist_ok=True)
            flags += ["--add-dir", str(self._kept_folder(run))]
        return flags

    @contextlib.contextmanager
    def _setup(self, arm: Arm, turns: Sequence[Turn]) -> Iterator[Setup]:
        setup = self.setups[arm.name]
        if self.plan.scripted:
            with scripted_model(turns) as model:
                yield Setup(setup.codex, merged(setup.settings, model.settings))
        else:
            yield setup


def _measure(codex: Codex, thread: str, since: float) -> Measured:
    return measure(rollouts_of_session(codex.home, thread, since) if thread else [])


def _last_message(done: Finished) -> str:
    items = [event["item"] for event in done.events() if event.get("type") == "item.completed"]
    return next((str(item["text"]) for item in reversed(items) if item.get("type") == "agent_message"), "")

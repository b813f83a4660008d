"""A Harbor job's folder, as the plan and the runs that a report is built from. Harbor need not be installed."""

from collections import Counter
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

from pydantic import AliasPath, BaseModel, Field, ValidationError

from codex_file_tools.errors import Refusal
from codex_file_tools.harness.binary import Finished
from codex_file_tools.lab.activity import measure
from codex_file_tools.lab.harbor import AGENT, JOB_FILE, RESULTS
from codex_file_tools.lab.transcripts import read_transcript, rollouts_under
from codex_file_tools.lab.trial.results import Plan, PlannedArm, Run
from codex_file_tools.lab.trial.running.failures import complaint, trouble
from codex_file_tools.wording import clip, listed

_CHECK_OUTPUT_KEPT = 2_000


def _at(*keys: str, default: object = ...) -> Any:
    """A field that lies deeper in Harbor's file. Harbor writes null for the parts that a run did not reach."""
    return Field(default, validation_alias=AliasPath(*keys))


# The parts of Harbor's files that we read. Harbor calls one run a "trial".
class _Agent(BaseModel):
    import_path: str | None = None
    model_name: str | None = None
    arm: str = _at("kwargs", "arm", default="")
    planned: PlannedArm = _at("kwargs", "planned", default=PlannedArm())


class _Job(BaseModel):
    n_attempts: int = 1
    agents: list[_Agent] = Field(min_length=1)


class _Step(BaseModel):
    failure: str = _at("exception_info", "exception_type", default="")
    message: str = _at("exception_info", "exception_message", default="")
    codex_began: datetime | None = _at("agent_execution", "started_at", default=None)
    codex_ended: datetime | None = _at("agent_execution", "finished_at", default=None)

    @property
    def seconds(self) -> float:
        return (self.codex_ended - self.codex_began).total_seconds() if self.codex_began and self.codex_ended else 0


class _Result(_Step):
    task_name: str
    task_checksum: str
    started_at: datetime
    arm: str = _at("config", "agent", "kwargs", "arm")
    version: str = _at("agent_info", "version")
    rewards: dict[str, float] | None = _at("verifier_result", "rewards", default=None)
    # False when the model's service, the container or the verifier failed.
    reward_valid: bool
    step_results: list[_Step] | None = None

    @property
    def steps(self) -> list[_Step]:
        return [self, *(self.step_results or [])]


def is_job(folder: Path) -> bool:
    """Whether `folder` is one that `write_job` filled, or the folder of results that Harbor made in it."""
    is_harbors = (folder / "config.json").is_file() and (folder / "result.json").is_file()
    return is_harbors or (folder / JOB_FILE).is_file()


def read_job(folder: Path) -> tuple[Plan, list[Run]]:
    """The arguments of `build_report`. A job that is still running gives the runs that have ended."""
    results_folder = folder / RESULTS if (folder / JOB_FILE).is_file() else folder
    if not (results_folder / "config.json").is_file():
        raise Refusal(f"The Harbor job in {folder} has not run yet. Start it: harbor run --config {folder / JOB_FILE}")
    job = _read(_Job, results_folder / "config.json")
    if any(agent.import_path != AGENT for agent in job.agents):
        raise Refusal(f"The Harbor job in {folder} has an agent that is not an arm. Write the job with `trial harbor`.")
    results = {path.parent: _read(_Result, path) for path in results_folder.glob("*/result.json")}

    runs = []
    rounds_done = Counter[tuple[str, str]]()
    # Harbor does not number a task's attempts, so the rounds are in the order in which they started.
    for run_folder in sorted(results, key=lambda run_folder: results[run_folder].started_at):
        run = _run(run_folder, results[run_folder])
        run.round = rounds_done[run.task, run.arm] + 1
        if run.is_result:
            rounds_done[run.task, run.arm] = run.round
        runs.append(run)

    versions = sorted({result.version for result in results.values()} - {"unknown"})
    plan = Plan(
        codex=f"codex-cli {listed(versions) or 'unknown'} on Harbor",
        scripted=any(run.scripted for run in runs),
        model=job.agents[0].model_name,
        rounds=job.n_attempts,
        tasks=dict(sorted((result.task_name, result.task_checksum) for result in results.values())),
        arms={agent.arm: agent.planned for agent in job.agents},
    )
    return plan, runs


def _run(folder: Path, result: _Result) -> Run:
    # Each step of a task keeps a copy of a resumed transcript, of which the largest is the latest.
    by_size = sorted(rollouts_under(_logs(folder, "agent/sessions")), key=lambda path: path.stat().st_size)
    transcripts = list({path.name: path for path in by_size}.values())
    measured = measure(transcripts)
    outcome, message = _outcome(folder, result, has_answered=measured.counts["requests"] > 0)
    return Run(
        task=result.task_name,
        arm=result.arm,
        round=0,
        outcome=outcome,
        scripted=bool(transcripts) and read_transcript(transcripts[0]).provider == "scripted",
        seconds=round(sum(step.seconds for step in result.steps), 2),
        counts=dict(measured.counts),
        model=measured.model,
        thread=measured.thread,
        message=message,
        check_output=_text_of(folder, "verifier/test-stdout.txt")[-_CHECK_OUTPUT_KEPT:],
        calls=measured.calls,
    )


def _outcome(folder: Path, result: _Result, has_answered: bool) -> tuple[str, str]:
    """The outcome and its message. What counts as a result is decided as in a local trial."""
    failure, message = next(((step.failure, step.message) for step in result.steps if step.failure), ("", ""))
    said = clip(f"{failure}: {message}", 600) if failure else ""
    if failure == "CancelledError":
        return "cancelled", said
    if not any(step.codex_began for step in result.steps):
        return "container", said

    # Harbor keeps what `codex exec` printed, both streams in one file, but not its exit status.
    printed = _text_of(folder, "agent/codex.txt")
    ended = Finished(status=1, output=printed, errors=printed, seconds=0)
    event_types = [event.get("type") for event in ended.events()]
    if failure == "AgentTimeoutError":
        ended = replace(ended, status=None)
    elif event_types[-1:] == ["turn.completed"]:
        ended = replace(ended, status=0)
    kind = trouble(ended, has_answered)
    if kind not in ("", "timeout"):
        return kind, complaint(ended)
    if not result.reward_valid:
        return "verifier", said
    # Harbor judges the work even after a timeout, and its verdict stands. By convention that is named `reward`,
    # and a task with other names has to earn them all.
    rewards = result.rewards or {}
    if rewards.get("reward", min(rewards.values(), default=0)) >= 1:
        return "solved", said
    return kind or "failed", said


def _logs(folder: Path, name: str) -> list[Path]:
    """A task of several steps has a log for each. The oldest comes first."""
    return sorted([*folder.glob(name), *folder.glob(f"steps/*/{name}")], key=lambda path: path.stat().st_mtime)


def _text_of(folder: Path, name: str) -> str:
    return "\n".join(path.read_text("utf-8", "replace") for path in _logs(folder, name))


_File = TypeVar("_File", bound=BaseModel)


def _read(kind: type[_File], path: Path) -> _File:
    try:
        return kind.model_validate_json(path.read_bytes())
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"]))
        raise Refusal(
            f"{path} is not as Harbor 0.26 writes it{f' at `{key}`' if key else ''}: {problem['msg']}. "
            "If a run was cut off, resume the job or move that run's folder away."
        ) from None

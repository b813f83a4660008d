"""A trial on disk: trial.json, and a file for each run as it ends. docs/trials.md gives the format."""

import json
import os
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import Field, TypeAdapter, ValidationError

from codex_file_tools.errors import Refusal
from codex_file_tools.lab.activity import LoggedCall
from codex_file_tools.lab.cost import DEFAULT_WEIGHTS, total_tokens
from codex_file_tools.wording import listed

FORMAT = 1


@dataclass(frozen=True)
class PlannedArm:
    """Of the arm itself only a digest is stored, since its config may hold a key for another server."""

    about: str = ""
    fingerprint: str = ""
    # A shipped name or a file, from which a resumed trial loads the arm again.
    source: str = ""
    # The name in Codex of the server that the arm starts, and for each of its tools what it should replace.
    server: str = ""
    rivals: dict[str, list[str]] = field(default_factory=dict)
    advice: bool = False


@dataclass(frozen=True, kw_only=True)
class Plan:
    version: str = ""
    started: str = ""
    codex: str = ""
    scripted: bool
    model: str | None
    # False if `model` only records the one in the user's config, which an arm's own config may override.
    model_is_forced: bool = False
    seed: int = 1
    rounds: int
    timeout: int = 900
    weights: Annotated[Sequence[float], Field(min_length=3, max_length=4)] = DEFAULT_WEIGHTS
    settings: dict[str, object] = field(default_factory=dict)
    # Each task's fingerprint, by name.
    tasks: dict[str, str]
    arms: Annotated[dict[str, PlannedArm], Field(min_length=1)]
    # A shipped name or a folder for each task, from which a resumed trial loads it again.
    task_sources: dict[str, str] = field(default_factory=dict)
    ask_why: bool = False
    max_tokens: int | None = None

    @property
    def baseline(self) -> str:
        return "native" if "native" in self.arms else next(iter(self.arms))

    @property
    def under_test(self) -> str:
        """The arm that a report opens with: `tools`, or else the last with a server, or else the last."""
        others = [name for name in self.arms if name != self.baseline] or [self.baseline]
        with_servers = [name for name in others if self.arms[name].server]
        return "tools" if "tools" in others else (with_servers or others)[-1]


@dataclass
class Run:
    """`outcome` is solved, failed or timeout; or, for an attempt that is no result, what went wrong."""

    task: str
    arm: str
    round: int
    outcome: str
    scripted: bool
    seconds: float = 0
    counts: dict[str, int] = field(default_factory=dict)
    model: str = ""
    thread: str = ""
    message: str = ""
    check_output: str = ""
    why: str = ""
    # What the question of --ask-why took. It is paid for, but is no part of the comparison.
    why_tokens: int = 0
    diff: str = ""
    calls: list[LoggedCall] = field(default_factory=list)

    @property
    def is_result(self) -> bool:
        return self.outcome in ("solved", "failed", "timeout")

    @property
    def paid_tokens(self) -> int:
        return total_tokens(self.counts) + self.why_tokens


def total_counts(runs: Sequence[Run]) -> Counter[str]:
    return sum((Counter(run.counts) for run in runs), Counter())


class Results:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @property
    def holds_a_trial(self) -> bool:
        return (self.folder / "trial.json").is_file()

    def plan(self) -> Plan:
        if not self.holds_a_trial:
            raise Refusal(f"{self.folder} holds no trial: there is no trial.json in it.")
        return _read(self.folder / "trial.json", TypeAdapter(Plan))

    def reconciled(self, plan: Plan) -> Plan:
        """`plan`, if it starts a trial here or continues the one that is here."""
        if not self.holds_a_trial:
            if self.folder.exists() and any(self.folder.iterdir()):
                raise Refusal(f"{self.folder} is not empty and holds no trial. Name another folder.")
            return plan
        earlier = self.plan()
        if difference := _difference(earlier, plan):
            raise Refusal(
                f"The trial in {self.folder} differs in its {difference}, so the runs would not be comparable. "
                "Undo that change, or name another --out. An upgrade can change the shipped arms; `trial report` "
                "still opens the old results."
            )
        return replace(plan, started=earlier.started, rounds=max(plan.rounds, earlier.rounds))

    def save_plan(self, plan: Plan) -> None:
        write_json(self.folder / "trial.json", asdict(plan))

    def save(self, run: Run) -> None:
        name = f"{run.task}+{run.arm}+{run.round}"
        path = f"runs/{name}.json" if run.is_result else f"not-counted/{name}+{time.time_ns()}.json"
        write_json(self.folder / path, asdict(run))

    def runs(self) -> list[Run]:
        """Every attempt, including those that are no results."""
        # macOS leaves ._ files beside the real ones on some disks.
        paths = [path for kind in ("runs", "not-counted") for path in sorted((self.folder / kind).glob("[!.]*.json"))]
        reader = TypeAdapter(Run)
        return [_read(path, reader) for path in paths]


def _difference(earlier: Plan, now: Plan) -> str:
    """What makes new runs incomparable with the earlier ones, if anything does."""
    for key in ("scripted", "model", "seed", "timeout"):
        if getattr(earlier, key) != getattr(now, key):
            return f"{key} ({getattr(earlier, key)} then, {getattr(now, key)} now)"
    # A setting that only one of two versions knows is no change by the user.
    shared_settings = {key: now.settings.get(key, value) for key, value in earlier.settings.items()}
    changes = {
        "settings": _changed_keys(earlier.settings, shared_settings),
        "tasks": _changed_keys(earlier.tasks, now.tasks),
        "arms": _changed_keys(_arm_fingerprints(earlier), _arm_fingerprints(now)),
    }
    for kind, names in changes.items():
        if names:
            return f"{kind} ({listed(names)})"
    return ""


def _arm_fingerprints(plan: Plan) -> dict[str, str]:
    return {name: arm.fingerprint for name, arm in plan.arms.items()}


def _changed_keys(one: Mapping[str, object], other: Mapping[str, object]) -> list[str]:
    return sorted(key for key in {*one, *other} if one.get(key) != other.get(key))


def write_json(path: Path, record: Mapping[str, object]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".part")
    partial.write_text(json.dumps({"format": FORMAT, **record}, indent=2) + "\n", "utf-8")
    os.replace(partial, path)


_Record = TypeVar("_Record")


def _read(path: Path, reader: TypeAdapter[_Record]) -> _Record:
    try:
        record = dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise Refusal(f"{path} is damaged ({error}). Restore it, or move it away to run it again.") from error
    if record.pop("format", None) != FORMAT:
        raise Refusal(f"{path} is not in format {FORMAT}, the one that this version reads. Upgrade.")
    try:
        return reader.validate_python(record)
    except ValidationError as error:
        problem = error.errors()[0]
        raise Refusal(f"{path} is damaged at `{'.'.join(map(str, problem['loc']))}`: {problem['msg']}.") from None

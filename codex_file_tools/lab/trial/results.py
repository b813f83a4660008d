"""A trial on disk: trial.json, and a file for each run as it ends. docs/trials.md gives the format."""

import json
import os
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from codex_file_tools.errors import Refusal

FORMAT = 1
# What may differ when a trial is resumed.
_MAY_CHANGE = ("rounds", "started", "weights", "version", "codex")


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

    @property
    def is_result(self) -> bool:
        return self.outcome in ("solved", "failed", "timeout")


class Results:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def plan(self) -> dict[str, Any]:
        if not (self.folder / "trial.json").is_file():
            raise Refusal(f"{self.folder} holds no trial: there is no trial.json in it.")
        return _read(self.folder / "trial.json", ("arms", "tasks", "rounds", "scripted", "seed", "weights", "model"))

    def reconciled(self, plan: dict[str, Any]) -> dict[str, Any]:
        """`plan`, if it starts a trial here or continues the one that is here."""
        if not (self.folder / "trial.json").exists():
            if self.folder.exists() and any(self.folder.iterdir()):
                raise Refusal(f"{self.folder} is not empty and holds no trial. Name another folder.")
            return plan
        earlier = self.plan()
        for key, value in plan.items():
            if key not in _MAY_CHANGE and earlier.get(key, value) != value:
                raise Refusal(
                    f"The trial in {self.folder} differs in its {key}, so the runs would not be comparable. "
                    "Repeat the command that started it, or name another --out."
                )
        return {**plan, "started": earlier.get("started"), "rounds": max(plan["rounds"], earlier["rounds"])}

    def save_plan(self, plan: dict[str, Any]) -> None:
        write_json(self.folder / "trial.json", plan)

    def save(self, run: Run) -> None:
        name = f"{run.task}+{run.arm}+{run.round}"
        path = f"runs/{name}.json" if run.is_result else f"not-counted/{name}+{time.time_ns()}.json"
        write_json(self.folder / path, asdict(run))

    def runs(self, kind: str = "runs") -> list[Run]:
        records = [_read(path, ("task", "arm", "round", "outcome", "scripted")) for path in self._files(kind)]
        return [Run(**{key: record[key] for key in Run.__dataclass_fields__ if key in record}) for record in records]

    def _files(self, kind: str) -> list[Path]:
        # macOS leaves ._ files beside the real ones on some disks.
        return sorted((self.folder / kind).glob("[!.]*.json"))


def write_json(path: Path, record: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".part")
    partial.write_text(json.dumps({"format": FORMAT, **record}, indent=2) + "\n", "utf-8")
    os.replace(partial, path)


def _read(path: Path, keys: tuple[str, ...]) -> dict[str, Any]:
    try:
        record = dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise Refusal(f"{path} is damaged ({error}). Restore it, or move it away to run it again.") from error
    if record.pop("format", None) != FORMAT:
        raise Refusal(f"{path} is not in format {FORMAT}, the one that this version reads. Upgrade.")
    for key in keys:
        if key not in record:
            raise Refusal(f"{path} is damaged: `{key}` is missing.")
    return record

"""`trial harbor`: write a Harbor job in which each arm is an agent. Nothing is run, and Harbor need not be here."""

import json
import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import tomlkit

from codex_file_tools import COMMAND, SERVER_NAME
from codex_file_tools.codex import config
from codex_file_tools.errors import Refusal
from codex_file_tools.harness.binary import merged
from codex_file_tools.install.advice_block import with_block
from codex_file_tools.lab.harbor import AGENT, JOB_FILE, RESULTS
from codex_file_tools.lab.harbor.bundle import OWN_COMMAND, OWN_ENVIRONMENT, add_set, write_bundle
from codex_file_tools.lab.trial.arms.arm import Arm
from codex_file_tools.lab.trial.arms.settings import own_settings
from codex_file_tools.wording import plural

# Installing Node.js, Codex, a Python and our dependencies can outlast Harbor's default of six minutes.
_SETUP_SECONDS = 900
# "terminal-bench@2.0", or "org/name" with or without "@ref".
_DATASET = re.compile(r"(?P<name>\w[\w.-]*(?:/\w[\w.-]*)?)(?:@(?P<version>\S+))?")


def write_job(
    dataset: str,
    *,
    arms: Sequence[Arm],
    model: str,
    out: Path,
    rounds: int = 1,
    max_tasks: int | None = None,
    jobs: int = 4,
    environment: str = "docker",
    codex_version: str | None = None,
) -> str:
    """Write the job, and return what to tell the user: how many runs it has, and the commands that come next."""
    out = out.absolute()
    tasks = _tasks(dataset, max_tasks)
    if not model.strip():
        raise Refusal("--model cannot be empty: a container has no Codex config to take the model from.")
    for arm in arms:
        _require_fit_for_a_container(arm)
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise Refusal(f"{out} exists and is not an empty folder. Name another --out.")

    write_bundle(out / "bundle")
    job = {
        "jobs_dir": str(out),
        "job_name": RESULTS,
        "n_attempts": rounds,
        "n_concurrent_trials": jobs,
        "environment": {"type": environment},
        "agents": [_agent(arm, model, codex_version, out) for arm in arms],
        **tasks,
    }
    (out / JOB_FILE).write_text(json.dumps(job, indent=2) + "\n", "utf-8")
    return (
        f"Wrote a Harbor job with {plural(len(arms) * rounds, 'paid run')} for each task. Nothing has run yet.\n"
        f"  Run or resume it:  {config.shell_line(['harbor', 'run', '--config', str(out / JOB_FILE)])}\n"
        f"  Then:              {config.shell_line([COMMAND, 'trial', 'report', str(out)])}"
    )


def _require_fit_for_a_container(arm: Arm) -> None:
    if "{kept}" in arm.prompt:
        raise Refusal(f"The arm {arm.name} keeps a folder between tasks, and Harbor starts each task afresh.")
    for word in arm.server:
        if os.path.isabs(word) and os.path.isfile(word):
            raise Refusal(
                f"The server of the arm {arm.name} needs {word}, a file of this machine that no container has. "
                "Name a program that is on the container's PATH, such as npx."
            )


def _tasks(dataset: str, max_tasks: int | None) -> dict[str, object]:
    """The part of the job that says which tasks to run."""
    folder = Path(dataset).expanduser().absolute()
    if dataset and folder.is_dir():
        if _is_task(folder):
            return {"tasks": [{"path": str(folder)}]}
        if not any(map(_is_task, folder.iterdir())):
            raise Refusal(
                f"{folder} holds no Harbor task, which has a task.toml and an instruction.md. "
                "The tasks that `trial task` writes are for `trial run`."
            )
        return {"datasets": [{"path": str(folder), "n_tasks": max_tasks}]}
    named = _DATASET.fullmatch(dataset)
    if not named:
        raise Refusal(f"{dataset!r} is neither a folder nor the name of a Harbor dataset, such as terminal-bench@2.0.")
    if "/" in named["name"]:
        return {"datasets": [{"name": named["name"], "ref": named["version"] or "latest", "n_tasks": max_tasks}]}
    return {"datasets": [{"name": named["name"], "version": named["version"], "n_tasks": max_tasks}]}


def _is_task(folder: Path) -> bool:
    has_instructions = (folder / "instruction.md").is_file() or (folder / "steps").is_dir()
    return has_instructions and (folder / "task.toml").is_file()


def _agent(arm: Arm, model: str, codex_version: str | None, out: Path) -> dict[str, object]:
    # In a file, since Harbor copies an agent's options into every result, and a config may hold a key.
    config_file = out / "arms" / f"{arm.name}.toml"
    config_file.parent.mkdir(exist_ok=True)
    config_file.write_text(tomlkit.dumps(_codex_config(arm, out / "bundle")), "utf-8")
    options = {
        "arm": arm.name,
        "planned": asdict(arm.planned()),
        "prompt": arm.prompt,
        "instructions": with_block(None).decode() if arm.has_advice else "",
        "bundle": str(out / "bundle") if arm.descriptions else None,
        "config": str(config_file),
        "version": codex_version,
        # Nobody is there to trust the gate.
        "dangerously_bypass_hook_trust": bool(arm.gate),
    }
    return {"import_path": AGENT, "model_name": model, "override_setup_timeout_sec": _SETUP_SECONDS, "kwargs": options}


def _codex_config(arm: Arm, bundle: Path) -> dict[str, Any]:
    """What a local trial sets for the arm, with the container's paths. The container is the only safeguard there."""
    texts = add_set(bundle, Path(arm.descriptions), arm.name) if arm.descriptions else ""
    settings = own_settings(arm, OWN_COMMAND, texts, reads="on")
    if arm.runs_our_server:
        settings["mcp_servers"][SERVER_NAME]["env"] = OWN_ENVIRONMENT
    if arm.gate:
        (gate,) = settings["hooks"]["PreToolUse"][0]["hooks"]
        gate["command"] = shlex.join([*OWN_COMMAND, "gate", "--mode", arm.gate])
    return merged(settings, arm.config)

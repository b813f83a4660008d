"""The model's side of a run. Whatever these functions return or raise is shown to the model."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

from benchmarks.live.conversation import Item, items_of, result_of, shown
from benchmarks.live.folder import RelayError, Run, Task, first_to_appear, load, save

# Agents' shells commonly cut a command's output at 30,000 characters.
MOST_PRINTED = 29_000
SECONDS_TO_START = 200
SECONDS_FOR_RESULT = 500
# Takes a folder and a command. The command has no network but loopback, and has that folder as its /tmp.
ISOLATED = ["unshare", "-n", "-m", "sh", "-c", 'ip link set lo up && mount --bind "$0" /tmp && exec "$@"']
BROKEN = "The run could not go on. Report this, and go to the next task."
ENDED = "The run has ended."


def begin(run: Run, task_name: str, arm: str, link: Path) -> str:
    task = run.folder.task(task_name)
    build = run.folder.path / "builds" / arm
    if not build.is_file():
        raise RelayError(f"There is no arm named {arm}.")
    if run.path.exists():
        raise RelayError(f"A run named {run.name} has already begun.")
    run.codex_home.mkdir(parents=True)
    run.temp.mkdir()
    _create_project(run, task)
    _install(run, build)
    save(run.about, {"task": task_name, "arm": arm})

    with (run.path / "log").open("w") as log:
        command = [*ISOLATED, str(run.temp), sys.executable, str(link), "serve", run.name]
        serving = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)
    if first_to_appear(run.failure, run.request(0), seconds=SECONDS_TO_START) == run.failure:
        raise RelayError(BROKEN)

    items = items_of(load(run.request(0)))
    for server in run.servers():
        if f"mcp__{server}" not in json.dumps(items):
            run.failure.write_text(f"The first request has no tool of {server}.\n")
            os.killpg(serving.pid, signal.SIGTERM)
            raise RelayError(BROKEN)
    # AGENTS.md comes as a message from the user, and may differ between tasks, so it is printed each time.
    first_from_user = next(place for place, item in enumerate(items) if item.get("role") == "user")
    context_file = run.path / "context.txt"
    context_file.write_text(shown(items[:first_from_user]), encoding="utf-8")
    return (
        f"Your system prompt and tools: {context_file}\nThese messages follow it.\n\n{shown(items[first_from_user:])}"
    )


def _create_project(run: Run, task: Task) -> None:
    run.project.mkdir()
    run.folder.unpack(task, task.start, run.project)
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "core.looseCompression=0"]
    for arguments in (["init", "-q", "."], ["add", "-Af"], ["commit", "-qm", "start"]):
        subprocess.run([*git, *arguments], cwd=run.project, check=True, capture_output=True)


def _install(run: Run, build: Path) -> None:
    environment = {**run.folder.environment(), "CODEX_HOME": str(run.codex_home)}
    # The tasks' import path would let the current folder stand in for the build's own packages.
    del environment["PYTHONPATH"]
    # What the installer prints names the product, so it is kept from the model.
    with (run.path / "install.log").open("w") as log:
        installed = subprocess.run([build, "install"], env=environment, stdout=log, stderr=log)
    if installed.returncode != 0:
        raise RelayError("The run could not be set up.")


def answer(run: Run, item: Item) -> str:
    """Give Codex the model's next turn, and return what comes back."""
    run.must_exist()
    turn = run.turns_taken()
    # A reply that Codex never asked for would be counted as a turn.
    if run.failure.exists():
        raise RelayError(BROKEN)
    if run.verdict.exists():
        raise RelayError(ENDED)
    if not run.request(turn).exists():
        raise RelayError("The last turn has no result yet.")
    is_tool_call = "name" in item
    save(run.reply(turn), {**item, "call_id": f"call{turn}"} if is_tool_call else item)

    outcome = first_to_appear(run.request(turn + 1), run.verdict, run.failure, seconds=SECONDS_FOR_RESULT)
    if outcome == run.failure:
        raise RelayError(BROKEN)
    if outcome == run.verdict:
        return ENDED
    result = shown(result_of(run, turn))
    result_file = run.path / "result.txt"
    result_file.write_text(result, encoding="utf-8")
    return result if len(result) < MOST_PRINTED else f"The result is long. View all of {result_file}"

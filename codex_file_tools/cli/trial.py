"""`trial run`, `report`, `plan`, `task` and `harbor`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Parameter, validators

from codex_file_tools.cli.options import POSITIVE, CodexPath, WeightsWithWrites

if TYPE_CHECKING:
    from codex_file_tools.lab.trial.results import Plan, Run

app = App(name="trial", help="Run A/B trials against Codex's native tools.")
Arms = Annotated[str | None, Parameter(help="Shipped arms or TOML files, with commas between. Default: native,tools.")]


@app.command
def run(
    *tasks: Annotated[str, Parameter(help="Task folders, folders of them, or shipped tasks. Default: all shipped.")],
    arms: Arms = None,
    rounds: Annotated[int | None, POSITIVE, Parameter(help="Runs of each task in each arm. Default: 5.")] = None,
    model: Annotated[str | None, Parameter(help="Default: the one in your Codex config.")] = None,
    out: Annotated[Path | None, Parameter(help="Default: a new folder in the platform's data folder.")] = None,
    seed: Annotated[int | None, Parameter(help="For the order of arms and the bootstrap. Default: 1.")] = None,
    jobs: Annotated[int, POSITIVE, Parameter(help="Runs at a time.")] = 1,
    timeout: Annotated[int | None, POSITIVE, Parameter(help="Seconds for each run. Default: 900.")] = None,
    max_tokens: Annotated[
        int | None, POSITIVE, Parameter(help="Start no run once the trial has taken so many.")
    ] = None,
    ask_why: Annotated[bool, Parameter(help="After each run, ask the model why it chose its tools.")] = False,
    scripted: Annotated[bool, Parameter(help="Use a scripted model: free, and no evidence of adoption.")] = False,
    yes: Annotated[bool, Parameter(help="Start paid runs without asking.")] = False,
    weights: WeightsWithWrites = None,
    codex: CodexPath = None,
) -> int:
    """Run a trial, or resume the one in --out with the options that it had."""
    from codex_file_tools.lab.trial import command

    options = {
        "rounds": rounds,
        "model": model or None,
        "seed": seed,
        "timeout": timeout,
        "max_tokens": max_tokens,
        "weights": weights,
        "ask_why": ask_why or None,
        "scripted": scripted or None,
    }
    given = {key: value for key, value in options.items() if value is not None}
    return command.run(tasks, arms, given, out=out, jobs=jobs, yes=yes, executable=codex)


@app.command
def report(
    folder: Annotated[Path, Parameter(help="A trial's folder, or a Harbor job's.")],
    /,
    *,
    weights: WeightsWithWrites = None,
) -> None:
    """Build a trial's report again."""
    from codex_file_tools.lab.trial import command

    command.report(folder, *_stored(folder), weights)


@app.command
def plan(
    pilot: Annotated[Path | None, Parameter(help="A small trial's folder, to learn how much runs vary.")] = None,
    /,
    *,
    saving: Annotated[
        int, Parameter(validator=validators.Number(gte=1, lte=90), help="The saving to be seen, in percent.")
    ] = 10,
    tasks: Annotated[int | None, POSITIVE, Parameter(help="How many tasks you have. Default: the pilot's.")] = None,
    arms: Arms = None,
) -> None:
    """Say how many tasks, rounds and tokens it takes to see a saving."""
    from codex_file_tools.lab.trial import command

    command.advise(_stored(pilot) if pilot else None, saving, tasks, arms)


@app.command
def task(
    commit: Annotated[str, Parameter(help="The commit that solves the task, or a range A..B of commits to try.")],
    /,
    *,
    check: Annotated[
        str,
        Parameter(help="A command that fails before a commit and passes after it. {tests} is its changed test files."),
    ],
    out: Annotated[Path, Parameter(help="The task's new folder, or for a range the folder of the new tasks.")],
    setup: Annotated[str, Parameter(help="A command that installs what the check needs, outside the sandbox.")] = "",
    repo: Annotated[Path, Parameter(help="The repository.")] = Path(),
    jobs: Annotated[int, POSITIVE, Parameter(help="Commits to try at a time.")] = 1,
    codex: CodexPath = None,
) -> int:
    """Turn your commits into tasks."""
    from codex_file_tools.lab.trial.tasks.from_commits import Recipe, make_tasks

    return make_tasks(commit, Recipe(repo, check, setup), out, jobs, codex)


@app.command
def harbor(
    dataset: Annotated[str, Parameter(help="A Harbor dataset as NAME@VERSION or ORG/NAME, or a folder of its tasks.")],
    /,
    *,
    model: Annotated[str, Parameter(help="The model. A container has no Codex config to take it from.")],
    out: Annotated[Path, Parameter(help="A new folder for the job and its results.")],
    arms: Annotated[str, Parameter(help="Shipped arms or TOML files, with commas between.")] = "native,tools",
    rounds: Annotated[int, POSITIVE, Parameter(help="Runs of each task in each arm.")] = 1,
    max_tasks: Annotated[int | None, POSITIVE, Parameter(help="Take only so many of the dataset's tasks.")] = None,
    jobs: Annotated[int, POSITIVE, Parameter(help="Runs at a time.")] = 4,
    environment: Annotated[str, Parameter(help="Where Harbor runs them: docker, daytona, modal and so on.")] = "docker",
    codex_version: Annotated[str | None, Parameter(help="Default: the newest when each container starts.")] = None,
) -> None:
    """Write a trial as a Harbor job, to run on a whole benchmark in containers."""
    from codex_file_tools.lab.harbor.job import write_job
    from codex_file_tools.lab.trial.arms.arm import load_arms

    next_steps = write_job(
        dataset,
        arms=load_arms(arms),
        model=model,
        out=out,
        rounds=rounds,
        max_tasks=max_tasks,
        jobs=jobs,
        environment=environment,
        codex_version=codex_version,
    )
    print(next_steps)


def _stored(folder: Path) -> "tuple[Plan, list[Run]]":
    from codex_file_tools.lab.harbor.reader import is_job, read_job
    from codex_file_tools.lab.trial.results import Results

    if is_job(folder):
        return read_job(folder)
    results = Results(folder)
    return results.plan(), results.runs()

"""One arm against another: the ratios, and what may be said of them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from codex_file_tools.lab.cost import cost_of
from codex_file_tools.lab.trial.results import Run
from codex_file_tools.lab.trial.statistics.inference import (
    MANY_TASKS,
    RESAMPLES,
    Estimate,
    Pairs,
    fewest_runs,
    paired_difference,
    paired_ratio,
)

# The chance of calling one of two equal arms the cheaper.
ALPHA = 0.05
# The solve rate is a second chance to name a winner by luck, so its interval allows this many times fewer errors.
SOLVE_RATE_CAUTION = 5
# Real savings are about this large, so an interval that leaves room for one cannot say that there is none.
SAVING_THAT_MATTERS = 0.1
_MIN_RUNS = 10
_MIN_RUNS_PER_TASK = 2

Finding = Literal["cheaper", "dearer", "no difference", "not enough data"]


@dataclass(frozen=True)
class Comparison:
    paired_tasks: int
    enough_runs: bool
    # In each arm, for a verdict.
    runs_needed: int
    ratios: dict[str, Estimate]
    solve_rate_difference: Estimate | None
    # On cost alone. The verdict is in words, and also covers the solve rate.
    finding: Finding
    verdict: str


def alpha_for(arms: int) -> float:
    """Each comparison is a chance of a fluke, so the intervals widen with their number (Bonferroni).

    A report compares every arm with the baseline, and the arm under test with each of the rest.
    """
    return ALPHA / max(1, (arms - 1) + (arms - 2))


def runs_for_a_verdict(tasks: int) -> int:
    """In each arm. With few tasks the interval rests on how the runs of one task differ, so each needs two."""
    return tasks if tasks >= MANY_TASKS else max(_MIN_RUNS, _MIN_RUNS_PER_TASK * tasks)


def paired(runs: Sequence[Run], baseline: Sequence[Run], measure: Callable[[Run], float]) -> Pairs:
    """For each task that both arms have run."""
    by_task: dict[str, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    for run in runs:
        by_task[run.task][0].append(measure(run))
    for run in baseline:
        by_task[run.task][1].append(measure(run))
    return [by_task[task] for task in sorted(by_task) if all(by_task[task])]


def paired_if_measured(runs: Sequence[Run], baseline: Sequence[Run], measure: Callable[[Run], float]) -> Pairs:
    """A run with nothing measured has no ratio to another, and is left out."""
    return paired([run for run in runs if measure(run) > 0], [run for run in baseline if measure(run) > 0], measure)


def compare(
    runs: Sequence[Run],
    baseline: Sequence[Run],
    weights: Sequence[float],
    alpha: float,
    seed: int,
    resamples: int = RESAMPLES,
) -> Comparison:
    measures: dict[str, Callable[[Run], float]] = {
        "cost": lambda run: cost_of(run.counts, weights),
        "output": lambda run: run.counts.get("output", 0),
        "requests": lambda run: run.counts.get("requests", 0),
        "seconds": lambda run: run.seconds,
    }
    pairs = {key: paired_if_measured(runs, baseline, measure) for key, measure in measures.items()}
    ratios = {key: paired_ratio(values, alpha, seed, resamples) for key, values in pairs.items() if values}
    solved = paired(runs, baseline, lambda run: float(run.outcome == "solved"))
    difference = paired_difference(solved, alpha / SOLVE_RATE_CAUTION, seed, resamples) if solved else None

    have, need = fewest_runs(pairs["cost"]), runs_for_a_verdict(len(pairs["cost"]))
    if difference is None or have < need:
        verdict = f"not enough data: a verdict on cost needs {need} runs in each arm, and this has {have}"
        return Comparison(len(solved), False, need, ratios, difference, "not enough data", verdict)
    finding, verdict = _on_cost(ratios["cost"])
    if remark := _on_solving(difference, finding):
        verdict += f"; {remark}"
    return Comparison(len(solved), True, need, ratios, difference, finding, verdict)


def _on_cost(cost: Estimate) -> tuple[Finding, str]:
    if cost.high < 1:
        return "cheaper", f"costs {1 - cost.value:.0%} less ({1 - cost.high:.0%} to {1 - cost.low:.0%})"
    if cost.low > 1:
        return "dearer", f"costs {cost.value - 1:.0%} more ({cost.low - 1:.0%} to {cost.high - 1:.0%})"
    largest = max(1 - cost.low, cost.high - 1)
    if largest <= SAVING_THAT_MATTERS:
        return "no difference", f"no difference in cost larger than {max(largest, 0.01):.0%}"
    return (
        "not enough data",
        f"not enough data: the cost lies between {1 - cost.low:.0%} less and {cost.high - 1:.0%} more",
    )


def _on_solving(difference: Estimate, finding: Finding) -> str:
    points = f"{abs(difference.value) * 100:.0f} points"
    if difference.excludes(0):
        return f"solves {'more' if difference.value > 0 else 'fewer'} tasks, by {points}"
    # A run that gives up early is cheap.
    if finding == "cheaper" and difference.value < 0:
        return f"solved {points} fewer, which may be chance"
    return ""

"""`trial plan`: how many tasks, rounds and tokens it takes to see a saving. benchmarks/verdicts.py checks the sums."""

import bisect
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist, fmean, variance

from codex_file_tools.errors import Refusal
from codex_file_tools.lab.cost import cost_of
from codex_file_tools.lab.table import table
from codex_file_tools.lab.trial.results import Plan, Run
from codex_file_tools.lab.trial.statistics.comparison import alpha_for, paired_if_measured, runs_for_a_verdict
from codex_file_tools.lab.trial.statistics.inference import MANY_TASKS, bootstrap_width, student_t
from codex_file_tools.wording import plural

# The share of trials that should find a saving that is there.
POWER = 0.8
_ROUNDS_SHOWN = (1, 2, 3, 5, 10)
_MOST_ROUNDS = 200
_MOST_TASKS = 1_000_000
# Fewer repeats than this say too little about how much runs differ.
_FEWEST_REPEATS = 8


@dataclass(frozen=True)
class Assumptions:
    """Both spreads are standard deviations of a logarithm, so 0.35 means "by about 35%"."""

    # Of the cost of one task in one arm, from run to run.
    run_spread: float = 0.35
    # Of the true saving, from task to task. More rounds cannot average this out; only more tasks can.
    task_spread: float = 0.1
    tokens_per_run: float = 50_000
    source: str = "These are defaults, for small tasks. `trial plan DIR` takes them from a pilot with your own."

    def noise(self, rounds: float) -> float:
        """The variance that run-to-run chance adds to the logarithm of one task's ratio, for log-normal costs."""
        return 2 * math.log1p(math.expm1(self.run_spread**2) / rounds)


def power(assumed: Assumptions, saving: float, tasks: int, rounds: int, arms: int) -> float:
    """The chance that the verdict reports a true saving."""
    if tasks * rounds < runs_for_a_verdict(tasks):
        return 0
    effect, alpha = -math.log(1 - saving), alpha_for(arms)
    noise = assumed.noise(rounds)
    task_variance = assumed.task_spread**2 + noise
    error = math.sqrt(task_variance / tasks)
    if error == 0:
        return 1
    if tasks >= MANY_TASKS:
        t = student_t(1 - alpha / 2, tasks - 1)
        margin = t * error
    else:
        # The bootstrap resamples the tasks and then the runs, and each step adds its variance.
        t = bootstrap_width(alpha, tasks * rounds)
        margin = t * math.sqrt((task_variance * (tasks - 1) / tasks + noise * (rounds - 1) / rounds) / tasks)
    # The margin is itself estimated from the tasks, and so varies from trial to trial.
    margin_variance = (t * error) ** 2 / (2 * max(tasks - 1, 1))
    return NormalDist().cdf((effect - margin) / math.sqrt(error**2 + margin_variance))


def tasks_needed(assumed: Assumptions, saving: float, rounds: int, arms: int) -> int:
    counts = range(MANY_TASKS, _MOST_TASKS)
    first = bisect.bisect_left(counts, POWER, key=lambda tasks: power(assumed, saving, tasks, rounds, arms))
    return counts.start + first


def rounds_needed(assumed: Assumptions, saving: float, tasks: int, arms: int) -> int | None:
    enough = (rounds for rounds in range(1, _MOST_ROUNDS + 1) if power(assumed, saving, tasks, rounds, arms) >= POWER)
    return next(enough, None)


def from_pilot(plan: Plan, attempts: Sequence[Run]) -> Assumptions:
    if plan.scripted:
        raise Refusal("That trial is scripted, so it says nothing of how a model's runs vary. Leave the folder out.")
    runs = [run for run in attempts if run.is_result and cost_of(run.counts, plan.weights) > 0]
    log_costs: dict[tuple[str, str], list[float]] = defaultdict(list)
    for run in runs:
        log_costs[run.task, run.arm].append(math.log(cost_of(run.counts, plan.weights)))
    repeated = [costs for costs in log_costs.values() if len(costs) > 1]
    repeats = sum(len(costs) - 1 for costs in repeated)
    ratio_variance = _variance_of_ratios(plan, runs)

    assumed = Assumptions()
    if repeats >= _FEWEST_REPEATS:
        pooled = sum(variance(costs) * (len(costs) - 1) for costs in repeated) / repeats
        assumed = replace(assumed, run_spread=math.sqrt(pooled))
        if ratio_variance is None:
            caveat = f", but for the spread between tasks, which takes {MANY_TASKS} tasks in two arms to measure"
        else:
            unexplained = ratio_variance - assumed.noise(len(runs) / len(log_costs))
            assumed, caveat = replace(assumed, task_spread=math.sqrt(max(0, unexplained))), ""
    elif ratio_variance is not None:
        # One round gives only the sum of the two spreads. The default says how to split it.
        task_variance = min(assumed.task_spread**2, ratio_variance / 2)
        run_variance = (ratio_variance - task_variance) / 2
        assumed = replace(assumed, run_spread=math.sqrt(run_variance), task_spread=math.sqrt(task_variance))
        caveat = ". It has one round, so the split between the two spreads is a guess"
    else:
        raise Refusal(
            f"That pilot's {plural(len(runs), 'run')} cannot show how much runs vary. It takes "
            f"{_FEWEST_REPEATS} repeats, such as 4 tasks x 2 arms x 2 rounds, or {MANY_TASKS} tasks in two arms."
        )
    source = f"These come from the pilot's {len(runs)} runs{caveat}."
    return replace(assumed, tokens_per_run=fmean(run.paid_tokens for run in runs), source=source)


def _variance_of_ratios(plan: Plan, runs: Sequence[Run]) -> float | None:
    """Over tasks, of the logarithm of an arm's cost over the baseline's. None if there are too few tasks."""
    baseline = [run for run in runs if run.arm == plan.baseline]
    variances = []
    for name in plan.arms.keys() - {plan.baseline}:
        own = [run for run in runs if run.arm == name]
        pairs = paired_if_measured(own, baseline, lambda run: cost_of(run.counts, plan.weights))
        if len(pairs) >= MANY_TASKS:
            variances.append(variance(math.log(fmean(arm) / fmean(base)) for arm, base in pairs))
    return fmean(variances) if variances else None


def advice(assumed: Assumptions, saving: float, arms: int, own_tasks: int | None) -> str:
    def row(tasks: int, rounds: int) -> list[str]:
        runs = tasks * rounds * arms
        return [f"{tasks:,} tasks", str(rounds), f"{runs:,}", f"{runs * assumed.tokens_per_run / 1e6:,.1f} million"]

    rows = [["", "rounds", "runs", "tokens"]]
    for rounds in _ROUNDS_SHOWN:
        tasks = tasks_needed(assumed, saving, rounds, arms)
        rows.append(row(tasks, rounds))
        # More rounds would not take the tasks below this.
        if tasks == MANY_TASKS:
            break
    parts = [
        f"With {arms} arms, each of these finds a true saving of {saving:.0%} in {POWER:.0%} of trials:",
        table(rows),
    ]
    if own_tasks:
        yours = f"With your {plural(own_tasks, 'task')}"
        if needed := rounds_needed(assumed, saving, own_tasks, arms):
            _, _, runs, tokens = row(own_tasks, needed)
            parts.append(f"{yours} it takes {plural(needed, 'round')}: {runs} runs and {tokens} tokens.")
        else:
            parts.append(f"{yours} even {_MOST_ROUNDS} rounds are too few. `trial task A..B` makes more tasks.")
    parts += [
        f"Assumed: a run takes {assumed.tokens_per_run:,.0f} tokens, cached ones included. Its cost varies by "
        f"{assumed.run_spread:.0%} from run to run, and the saving by {assumed.task_spread:.0%} from task to task. "
        f"{assumed.source}",
        "Adoption needs far less: one round of a few tasks shows whether the tools get used.",
    ]
    return "\n\n".join(parts)

"""How often a trial's verdict is right, and whether `trial plan` foresees that. Simulated: no model takes part.

    python benchmarks/verdicts.py [TRIALS]

A run's cost is log-normal, and 70% of runs solve their task in either arm.
"""

import math
import random
import sys
from collections import Counter
from statistics import quantiles

from codex_file_tools.lab.cost import DEFAULT_WEIGHTS
from codex_file_tools.lab.table import table
from codex_file_tools.lab.trial.results import Plan, PlannedArm, Run
from codex_file_tools.lab.trial.statistics.comparison import ALPHA, compare
from codex_file_tools.lab.trial.statistics.planning import Assumptions, from_pilot, power, tasks_needed

# A tenth of what a report takes, for speed.
RESAMPLES = 400
DEFAULT = Assumptions()
# With a spread between tasks, the arms would truly differ on each one.
EQUAL = Assumptions(task_spread=0)
STEADY = Assumptions(run_spread=0.15, task_spread=0.05)


def simulated_runs(seed, tasks, rounds, saving=0.0, truth=DEFAULT, solve_rates=(0.7, 0.7)):
    """The runs of the arm under test, and those of the baseline."""
    chance = random.Random(seed)
    arm, baseline = [], []
    for task in range(tasks):
        size = chance.lognormvariate(10, 1)
        ratio = (1 - saving) * chance.lognormvariate(0, truth.task_spread)
        sides = (("tools", arm, size * ratio, solve_rates[0]), ("native", baseline, size, solve_rates[1]))
        for name, runs, usual_cost, solve_rate in sides:
            for number in range(1, rounds + 1):
                outcome = "solved" if chance.random() < solve_rate else "failed"
                cost = math.ceil(usual_cost * chance.lognormvariate(0, truth.run_spread))
                runs.append(Run(f"t{task}", name, number, outcome, False, counts={"uncached": cost}))
    return arm, baseline


def simulated_comparison(seed, *shape, **truth):
    return compare(*simulated_runs(seed, *shape, **truth), DEFAULT_WEIGHTS, ALPHA, seed, RESAMPLES)


def simulated_pilot(seed, tasks, rounds, truth=DEFAULT):
    """What `trial plan` learns from a pilot of this shape."""
    arm, baseline = simulated_runs(seed, tasks, rounds, truth=truth)
    arms = {"native": PlannedArm(), "tools": PlannedArm()}
    plan = Plan(scripted=False, model=None, rounds=rounds, tasks={run.task: "" for run in arm}, arms=arms)
    return from_pilot(plan, arm + baseline)


def names_a_winner(comparison):
    return comparison.finding in ("cheaper", "dearer") or comparison.solve_rate_difference.excludes(0)


def equal_arms(trials):
    rows = [["equal arms: tasks x rounds", "names a winner", "no difference", "not enough data"]]
    for tasks, rounds in ((1, 10), (2, 5), (5, 2), (5, 5), (10, 1), (30, 2), (183, 1)):
        verdicts = Counter()
        for seed in range(trials):
            comparison = simulated_comparison(seed, tasks, rounds, truth=EQUAL)
            verdicts["names a winner" if names_a_winner(comparison) else comparison.finding] += 1
        rows.append([f"{tasks} x {rounds}", *(f"{verdicts[kind] / trials:.1%}" for kind in rows[0][1:])])
    return table(rows)


def true_savings(trials):
    cases = [(DEFAULT, 0.1, 5, 5), (DEFAULT, 0.35, 5, 5), (DEFAULT, 0.2, 8, 10), (STEADY, 0.1, 6, 3)]
    for truth, saving, rounds in ((DEFAULT, 0.1, 1), (DEFAULT, 0.1, 5), (DEFAULT, 0.2, 2), (STEADY, 0.1, 3)):
        cases.append((truth, saving, tasks_needed(truth, saving, rounds, arms=2), rounds))
    rows = [["a saving: tasks x rounds", "saving", "spreads", "foreseen", "found", "called no difference"]]
    for truth, saving, tasks, rounds in cases:
        findings = Counter(
            simulated_comparison(seed, tasks, rounds, saving, truth=truth).finding for seed in range(trials)
        )
        rows.append(
            [
                f"{tasks} x {rounds}",
                f"{saving:.0%}",
                f"{truth.run_spread:.0%} and {truth.task_spread:.0%}",
                f"{power(truth, saving, tasks, rounds, arms=2):.0%}",
                f"{findings['cheaper'] / trials:.0%}",
                f"{findings['no difference'] / trials:.1%}",
            ]
        )
    return table(rows)


def pilots(trials):
    """A pilot only estimates the spreads, so the trial that it plans may be too small or too large."""
    rows = [["pilot: tasks x rounds", "tasks advised for 10% in 2 rounds: 10th percentile", "median", "90th"]]
    for tasks, rounds in ((5, 2), (5, 5), (20, 1), (20, 2)):
        advised = [tasks_needed(simulated_pilot(seed, tasks, rounds), 0.1, 2, arms=2) for seed in range(trials)]
        deciles = quantiles(advised, n=10)
        rows.append([f"{tasks} x {rounds}", *(f"{deciles[place]:.0f}" for place in (0, 4, 8))])
    return f"{table(rows)}\nThe right number is {tasks_needed(DEFAULT, 0.1, 2, arms=2)}."


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000
    for part in (equal_arms, true_savings, pilots):
        print(part(count), end="\n\n", flush=True)

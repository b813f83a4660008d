"""The statistics: Wilson intervals, and intervals for comparisons that are paired by task."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean, stdev

RESAMPLES = 4_000
# From this many tasks on, the spread between the tasks is known well enough to give the interval by itself.
MANY_TASKS = 10
# For each task: its runs in the arm under test, and in the baseline.
Pairs = Sequence[tuple[Sequence[float], Sequence[float]]]
_Contrast = Callable[[float, float], float]


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    def excludes(self, value: float) -> bool:
        return not self.low <= value <= self.high


def wilson(successes: int, trials: int) -> Estimate:
    """The 95% interval of a share."""
    z, share = NormalDist().inv_cdf(0.975), successes / trials
    centre = share + z * z / (2 * trials)
    spread = z * math.sqrt(share * (1 - share) / trials + z * z / (4 * trials * trials))
    scale = 1 + z * z / trials
    return Estimate(share, max(0.0, (centre - spread) / scale), min(1.0, (centre + spread) / scale))


def paired_ratio(pairs: Pairs, alpha: float, seed: int, resamples: int = RESAMPLES) -> Estimate:
    """The geometric mean over tasks of the ratio of means, so that no long task outweighs the others."""
    logs = _paired(pairs, lambda arm, baseline: math.log(arm / baseline), alpha, seed, resamples)
    return Estimate(math.exp(logs.value), math.exp(logs.low), math.exp(logs.high))


def paired_difference(pairs: Pairs, alpha: float, seed: int, resamples: int = RESAMPLES) -> Estimate:
    """For shares, which cannot differ by more than 1."""
    difference = _paired(pairs, lambda arm, baseline: arm - baseline, alpha, seed, resamples)
    return Estimate(difference.value, max(-1.0, difference.low), min(1.0, difference.high))


def _paired(pairs: Pairs, contrast: _Contrast, alpha: float, seed: int, resamples: int) -> Estimate:
    by_task = [contrast(fmean(arm), fmean(baseline)) for arm, baseline in pairs]
    mean = fmean(by_task)
    if len(pairs) < MANY_TASKS:
        return Estimate(mean, *_bootstrap(pairs, contrast, alpha, seed, resamples))
    margin = student_t(1 - alpha / 2, len(pairs) - 1) * stdev(by_task) / math.sqrt(len(pairs))
    return Estimate(mean, mean - margin, mean + margin)


def _bootstrap(pairs: Pairs, contrast: _Contrast, alpha: float, seed: int, resamples: int) -> tuple[float, float]:
    """Resample the tasks, then the runs within each. That counts the runs' noise twice: the safe side."""
    draw = random.Random(seed).choices

    def resampled_mean(runs: Sequence[float]) -> float:
        return sum(draw(runs, k=len(runs))) / len(runs)

    values = []
    for _ in range(resamples):
        tasks = draw(pairs, k=len(pairs))
        values.append(fmean([contrast(resampled_mean(arm), resampled_mean(baseline)) for arm, baseline in tasks]))
    values.sort()
    tail = NormalDist().cdf(-bootstrap_width(alpha, fewest_runs(pairs)))
    cut = int(tail * resamples)
    return values[cut], values[-1 - cut]


def fewest_runs(pairs: Pairs) -> int:
    """The number of runs in the smaller of the two arms."""
    return min(sum(len(arm) for arm, _ in pairs), sum(len(baseline) for _, baseline in pairs))


def bootstrap_width(alpha: float, runs: int) -> float:
    """In standard deviations. A percentile interval is too narrow for few runs, so it is widened as by Student's t."""
    freedom = max(runs - 1, 1)
    return student_t(1 - alpha / 2, freedom) * math.sqrt(runs / freedom)


def student_t(probability: float, freedom: int) -> float:
    """A quantile, by the series 26.7.5 of Abramowitz and Stegun. It is good to 1% from 9 degrees of freedom on."""
    z = NormalDist().inv_cdf(probability)
    first = (z**3 + z) / 4
    second = (5 * z**5 + 16 * z**3 + 3 * z) / 96
    third = (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384
    return z + first / freedom + second / freedom**2 + third / freedom**3

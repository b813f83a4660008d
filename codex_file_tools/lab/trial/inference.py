"""The statistics: Wilson intervals, and a bootstrap for comparisons paired by task."""

import math
import random
from collections.abc import Callable, Sequence
from statistics import NormalDist, fmean
from typing import NamedTuple

RESAMPLES = 4_000
# For each task: its runs in the arm under test, and in the baseline.
Pairs = Sequence[tuple[Sequence[float], Sequence[float]]]


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def wilson(successes: int, trials: int) -> Estimate:
    z, share = NormalDist().inv_cdf(0.975), successes / trials
    centre = share + z * z / (2 * trials)
    spread = z * math.sqrt(share * (1 - share) / trials + z * z / (4 * trials * trials))
    scale = 1 + z * z / trials
    return Estimate(share, max(0.0, (centre - spread) / scale), min(1.0, (centre + spread) / scale))


def paired_ratio(pairs: Pairs, alpha: float, seed: int, resamples: int = RESAMPLES) -> Estimate:
    """The geometric mean over tasks of the ratio of means, so that no long task outweighs the others."""
    logs = _bootstrap(pairs, lambda arm, baseline: math.log(arm / baseline), alpha, seed, resamples)
    return Estimate(*map(math.exp, logs))


def paired_difference(pairs: Pairs, alpha: float, seed: int, resamples: int = RESAMPLES) -> Estimate:
    return _bootstrap(pairs, lambda arm, baseline: arm - baseline, alpha, seed, resamples)


def _bootstrap(
    pairs: Pairs, compare: Callable[[float, float], float], alpha: float, seed: int, resamples: int
) -> Estimate:
    """Resample the tasks, then the runs within each: both are samples of what the user cares about."""
    draw = random.Random(seed).choices

    def resampled(runs: Sequence[float]) -> float:
        return sum(draw(runs, k=len(runs))) / len(runs)

    values = sorted(
        sum(compare(resampled(arm), resampled(baseline)) for arm, baseline in draw(pairs, k=len(pairs))) / len(pairs)
        for _ in range(resamples)
    )
    runs = min(sum(len(pair[side]) for pair in pairs) for side in (0, 1))
    cut = int(_small_sample_tail(alpha / 2, runs) * resamples)
    return Estimate(
        fmean(compare(fmean(arm), fmean(baseline)) for arm, baseline in pairs), values[cut], values[-1 - cut]
    )


def _small_sample_tail(tail: float, runs: int) -> float:
    """A percentile interval is too narrow for few runs; widen it as Student's t widens a normal one."""
    z, freedom = NormalDist().inv_cdf(tail), max(runs - 1, 1)
    t = z + (z**3 + z) / (4 * freedom)
    return NormalDist().cdf(t * math.sqrt(runs / freedom))

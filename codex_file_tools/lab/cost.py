"""Token use, and the cost index that weighs it."""

from collections.abc import Mapping, Sequence

_KINDS = ("uncached", "cached", "output")
# For each kind. An optional fourth is for a token that is written to the cache.
DEFAULT_WEIGHTS = (1.0, 0.1, 5.0)


def total_tokens(counts: Mapping[str, int]) -> int:
    return sum(counts.get(kind, 0) for kind in _KINDS)


def cost_of(counts: Mapping[str, int], weights: Sequence[float]) -> float:
    """Cache writes are among the uncached tokens, and weigh the same unless there is a fourth weight."""
    cost = sum(counts.get(kind, 0) * weight for kind, weight in zip(_KINDS, weights, strict=False))
    if len(weights) > len(_KINDS):
        cost += counts.get("cache_writes", 0) * (weights[3] - weights[0])
    return cost


def formula(weights: Sequence[float]) -> str:
    text = f"cost index = {weights[0]:g} x uncached + {weights[1]:g} x cached + {weights[2]:g} x output tokens"
    if len(weights) > len(DEFAULT_WEIGHTS):
        text += f", with {weights[3]:g} x for the uncached tokens that were written to the cache"
    return text

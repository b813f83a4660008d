"""Token use, and the cost index that weighs it."""

from collections.abc import Sequence
from typing import NamedTuple

DEFAULT_WEIGHTS = (1.0, 0.1, 5.0)


class Tokens(NamedTuple):
    uncached: int = 0
    cached: int = 0
    output: int = 0

    def plus(self, other: "Tokens") -> "Tokens":
        return Tokens(*map(sum, zip(self, other, strict=True)))

    def cost(self, weights: Sequence[float]) -> float:
        return sum(count * weight for count, weight in zip(self, weights, strict=True))


def formula(weights: Sequence[float]) -> str:
    return "cost index = {:g} x uncached + {:g} x cached + {:g} x output tokens".format(*weights)

"""Flags that several commands share."""

from collections.abc import Sequence
from typing import Annotated

from cyclopts import Parameter, Token, validators

_LARGEST_WEIGHT = 1e9


def _weights(_: object, tokens: Sequence[Token]) -> tuple[float, ...]:
    text = tokens[-1].value
    try:
        weights = tuple(map(float, text.split(",")))
    except ValueError:
        weights = ()
    if len(weights) not in (3, 4) or not all(0 <= weight < _LARGEST_WEIGHT for weight in weights) or not any(weights):
        raise ValueError(f"It must be three or four numbers, none negative, like 1,0.1,5; not {text!r}.")
    return weights


POSITIVE = Parameter(validator=validators.Number(gte=1))
CodexPath = Annotated[str | None, Parameter(help="The Codex binary. Default: codex on PATH.")]
AsJson = Annotated[bool, Parameter(name="--json", help="Print JSON instead of tables.")]
WeightsWithWrites = Annotated[
    tuple[float, ...] | None,
    Parameter(
        converter=_weights,
        n_tokens=1,
        consume_multiple=False,
        metavar="U,C,O[,W]",
        help="The cost of an uncached, a cached and an output token, and of a cache write. Default: 1,0.1,5.",
    ),
]

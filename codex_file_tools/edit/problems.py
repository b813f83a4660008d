"""Why an edit has no certain place. `explain.py` turns these into refusals."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass
class NoMatch(Exception):
    """`text`, the value of `argument`, is not in the document between `start` and `end`."""

    argument: str
    text: str
    start: int = 0
    end: int | None = None
    # Where it stands past `end`.
    elsewhere: int | None = None


@dataclass
class Unclear(Exception):
    """The refusal shows the lines at `positions`, and puts their numbers in place of `{lines}` in the message."""

    message: str
    positions: Sequence[int]

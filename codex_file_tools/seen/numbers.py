"""The line numbers that replies have printed, by which a copied one is told from data."""

from collections import OrderedDict
from collections.abc import Sequence

from codex_file_tools.text.numbering import Row, numbered_rows

_MAX_REMEMBERED = 100_000


class PrintedNumbers:
    """The numbered rows of recent replies, and what stood on either side of each number."""

    def __init__(self) -> None:
        self._hashes: OrderedDict[int, None] = OrderedDict()

    def note(self, conversation: str, reply: str) -> None:
        rows = reply.split("\n")
        for index, row in numbered_rows(rows).items():
            for fact in (row, *_neighbours(rows, index, row)):
                key = hash((conversation, fact))
                # Printed again, it is the newest.
                self._hashes[key] = self._hashes.pop(key, None)
        while len(self._hashes) > _MAX_REMEMBERED:
            self._hashes.popitem(last=False)

    def has_row(self, conversation: str, row: Row) -> bool:
        return hash((conversation, row)) in self._hashes

    def has_place(self, conversation: str, rows: Sequence[str], index: int, row: Row) -> bool:
        """Whether the number of `rows[index]` was printed beside the row above it, or the one below."""
        return any(hash((conversation, fact)) in self._hashes for fact in _neighbours(rows, index, row))


def _neighbours(rows: Sequence[str], index: int, row: Row) -> list[tuple[int, int, str]]:
    near = (other for other in (index - 1, index + 1) if 0 <= other < len(rows) and rows[other].strip())
    return [(row.line, other - index, rows[other]) for other in near]

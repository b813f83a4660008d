"""Which lines a search shows.

| Asked for                       | Shown                                                                      |
| `regex`                         | Each matching line, with `context` lines on either side.                   |
| `find` of a definition's name   | That definition, and its uses: a few with their functions, or as lines.    |
| `find` of any other text        | The definition, section or paragraph around each hit.                      |

A `find` that would show many blocks shows their lines instead. Where hits do not all fit, source comes first.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest

from codex_file_tools.read import tuning
from codex_file_tools.read.query import Query
from codex_file_tools.read.search.blocks import lines_around, lines_of_definition, lines_of_use
from codex_file_tools.read.search.excerpts import Selection
from codex_file_tools.read.search.hits import Hit, Role, SearchedFile
from codex_file_tools.read.search.ranks import Rank
from codex_file_tools.read.search.results import Result
from codex_file_tools.wording import clip


@dataclass
class Wanted:
    """The hits of one pattern, by what is to be shown of them."""

    # Each with the lines of its block.
    blocks: dict[Hit, list[int]] = field(default_factory=dict)
    lines: list[Hit] = field(default_factory=list)
    # Uses beyond the first few, which are only counted.
    counted: list[Hit] = field(default_factory=list)
    # Words that merely contain the name of a definition which was found.
    longer_names: list[str] = field(default_factory=list)

    @property
    def hits(self) -> list[Hit]:
        return [*self.blocks, *self.lines, *self.counted]


def wanted_of(result: Result, query: Query) -> Wanted:
    if not result.pattern.is_find:
        return Wanted(lines=_best_first(result.hits))
    definitions = _named_definitions(result)
    if not definitions:
        blocks = _blocks(result.hits, are_names=False) if query.context is None else {}
        return Wanted(blocks, _best_first(hit for hit in result.hits if hit not in blocks))
    wanted = Wanted(_blocks(definitions, are_names=True))
    uses = []
    for hit in result.hits:
        if hit in definitions:
            continue
        if word := hit.longer_word():
            wanted.longer_names.append(word)
        else:
            uses.append(hit)
    in_source = [hit for hit in uses if hit.file.rank is Rank.SOURCE]
    if len(in_source) <= tuning.USES:
        wanted.blocks |= {hit: lines_of_use(hit) for hit in in_source}
    uses = _best_first(hit for hit in uses if hit not in wanted.blocks)
    most_uses = query.limit or tuning.USES
    wanted.lines = _best_first(hit for hit in definitions if hit not in wanted.blocks) + uses[:most_uses]
    wanted.counted = uses[most_uses:]
    return wanted


def choose(wanted: Sequence[Wanted], query: Query, selection: Selection, most_hits: int) -> list[str]:
    """The steps run from what is needed most. Returns a note for each definition that had to be cut."""
    for one in wanted:
        for hit in [*one.blocks, *one.lines][:1]:
            selection.take(hit.file, [hit.line])
    blocks = sorted((pair for one in wanted for pair in one.blocks.items()), key=lambda pair: len(pair[1]))
    too_long = [(hit, lines) for hit, lines in blocks if not selection.take(hit.file, lines)]

    before, after = query.context or (0, 0)
    in_turn = [hit for hit in chain.from_iterable(zip_longest(*(one.lines for one in wanted))) if hit]
    in_source = [hit for hit in in_turn if hit.file.rank is Rank.SOURCE]
    elsewhere = sorted((hit for hit in in_turn if hit.file.rank is not Rank.SOURCE), key=lambda hit: hit.file.rank)
    if not query.limit and any(hit.file.rank is Rank.SOURCE for one in wanted for hit in one.hits):
        elsewhere = elsewhere[: tuning.HITS_BESIDE_SOURCE]
    for hit in [*in_source, *elsewhere][:most_hits]:
        lines = range(max(0, hit.line - before), min(len(hit.file.document.lines), hit.lines.stop + after))
        if not selection.take(hit.file, lines):
            break

    notes = []
    for done, (hit, block) in enumerate(too_long):
        start = max(0, block.index(hit.line) - tuning.LEAD_IN)
        if rest := selection.take_what_fits(hit.file, block[start:], sharers=len(too_long) - done):
            notes.append(f"[no room for {clip(hit.file.document.name)}:{rest[0] + 1}-{rest[-1] + 1}]")
    return list(dict.fromkeys(notes))


def _named_definitions(result: Result) -> dict[Hit, None]:
    """A whole name beats a longer one. Longer ones count if the text hit nothing else, as `def test_fee` does."""
    if not result.definitions and all(hit.role is Role.PART_OF_NAME for hit in result.hits):
        return dict.fromkeys(result.hits)
    return dict.fromkeys(result.definitions)


def _blocks(hits: Iterable[Hit], are_names: bool) -> dict[Hit, list[int]]:
    """The lines to show for each hit in the best kind of file. Nothing if that would be too much."""
    hits = list(hits)
    best_rank = min(hit.file.rank for hit in hits)
    best = [hit for hit in hits if hit.file.rank == best_rank]
    if len(best) > tuning.BLOCK_HITS:
        return {}
    lines_of = lines_of_definition if are_names else lines_around
    blocks = {hit: lines_of(hit) for hit in best}
    starts = {(hit.file, lines[0]) for hit, lines in blocks.items()}
    all_lines = {(hit.file, line) for hit, lines in blocks.items() for line in lines}
    is_affordable = len(starts) <= tuning.FEW_BLOCKS or len(all_lines) <= tuning.MANY_BLOCKS_LINES
    return blocks if is_affordable else {}


def _best_first(hits: Iterable[Hit]) -> list[Hit]:
    """Source before the rest. Files of one rank take turns, so that a sample shows as many of them as it can."""
    turns: Counter[SearchedFile] = Counter()
    order = {}
    for hit in hits:
        order[hit] = (hit.file.rank, turns[hit.file])
        turns[hit.file] += 1
    return sorted(order, key=order.__getitem__)

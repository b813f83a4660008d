"""Which lines a search shows, within the bytes of one reply.

The steps run from what the model needs most to what it needs least, and within each the patterns take turns:

1. the line of each pattern's first hits;
2. the definitions that `find` names, whole;
3. the line of each other hit;
4. the surroundings of those hits, as wide as their number allows;
5. the functions that the definitions of step 2 merely wrap;
6. the uses of those definitions.
"""

import functools
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, zip_longest
from typing import TypeVar

from codex_file_tools.page import Page, size_of
from codex_file_tools.read import tuning
from codex_file_tools.read.pages.outline import outline_text
from codex_file_tools.read.query import Query
from codex_file_tools.read.search.excerpts import Excerpts
from codex_file_tools.read.search.hits import Hit, Role, SearchedFile
from codex_file_tools.read.search.scope import Result
from codex_file_tools.read.search.surroundings import container_line, header_line, neighbours, surroundings
from codex_file_tools.read.search.wrappers import functions_wrapped_by
from codex_file_tools.syntax import Block
from codex_file_tools.wording import line_range

T = TypeVar("T")
Lines = dict[SearchedFile, set[int]]
# Not even a short line fits in less, with its number.
_LEAST_BYTES = 24
_PART_NOTE_BYTES = 100


class Wanted:
    """The hits of one pattern, by what is to be shown of them."""

    def __init__(self, result: Result) -> None:
        self.result = result
        self.definitions = _named_definitions(result)
        self.longer_names: list[Hit] = []
        # Words that merely contain the name of a definition which was found. They are only named.
        self.longer_words: Counter[str] = Counter()
        self.others: list[Hit] = []
        # Some hits of a `find` came without all of their definition.
        self.is_narrowed = False
        for hit in result.hits:
            if not self.definitions:
                self.others.append(hit)
            elif hit in self.definitions:
                continue
            elif hit.role is Role.PART_OF_NAME:
                self.longer_names.append(hit)
            elif word := hit.longer_word():
                self.longer_words[word] += 1
            else:
                self.others.append(hit)


class Chooser:
    def __init__(
        self, page: Page, query: Query, most_lines: int | None, excerpts_of: Callable[[SearchedFile], Excerpts]
    ) -> None:
        self._page = page
        self._query = query
        self._excerpts_of = excerpts_of
        self._bytes_left = page.bytes_left
        self._lines_left = page.bytes_left if most_lines is None else most_lines
        self._is_confined = query.limit is not None and most_lines is None
        # In the order in which they are shown.
        self.files: dict[SearchedFile, Excerpts] = {}
        # The definitions of which little more than the first line fitted.
        self.cut_definitions: list[Hit] = []

    def choose(self, wanted: Sequence[Wanted]) -> None:
        rarest_first = sorted(wanted, key=lambda one: len(one.result.hits))
        with_definitions = [one for one in rarest_first if one.definitions]
        without = [one for one in rarest_first if not one.definitions]
        for hit in _in_turn(one.definitions or _one_from_each_file(one.others)[: tuning.FIRST_HITS] for one in wanted):
            self._take_line(hit)
        self._choose_definitions(with_definitions)
        for number, one in enumerate(without):
            self._choose_lines(one.others, self._bytes_left // (len(without) - number))
        self._choose_surroundings(without)
        self._choose_wrapped_functions(with_definitions)
        for one in with_definitions:
            self._choose_uses(one, tuning.USE_LINES // len(with_definitions))

    def is_shown(self, hit: Hit) -> bool:
        return hit.file in self.files and hit.line in self.files[hit.file].chosen

    def _choose_definitions(self, wanted: Sequence[Wanted]) -> None:
        first = sorted((one.definitions[0] for one in wanted), key=lambda hit: len(self._block(hit).lines))
        too_long = [hit for hit in first if not self._take_block(hit)]
        for number, hit in enumerate(too_long):
            self._take_part(hit, self._bytes_left // (len(too_long) - number))
        for hit in _in_turn(one.definitions[1:] for one in wanted):
            if not self._take_block(hit):
                self.cut_definitions.append(hit)
        for one in wanted:
            if len(one.definitions) > 1:
                for hit in one.definitions:
                    self._label_with_container(hit)

    def _choose_lines(self, hits: Sequence[Hit], room: int) -> None:
        """All of them, or else a sample: a part of a long list would cost much and still need another call."""
        could_fit = len(hits) * _LEAST_BYTES <= room
        if could_fit and self._take(_lines_of(hits, lambda hit: hit.lines[:1]), room):
            return
        floor = self._bytes_left - room
        for hit in _one_from_each_file(hits)[: self._query.limit or tuning.SAMPLE_HITS]:
            if self._bytes_left > floor:
                self._take_line(hit)

    def _choose_surroundings(self, wanted: Sequence[Wanted]) -> None:
        texts = sum(one.result.pattern.is_find for one in wanted)
        lines_left = tuning.SEARCH_LINES
        for number, one in enumerate(wanted):
            is_find = one.result.pattern.is_find
            if is_find and self._take_whole_blocks(one, max(tuning.LEAST_FIND_LINES, tuning.FIND_LINES // texts)):
                continue
            one.is_narrowed = is_find
            # What a rare pattern leaves of its share goes to the more common ones.
            share = max(tuning.LEAST_SEARCH_LINES, lines_left // (len(wanted) - number))
            lines_left -= self._widen(one.others, share)

    def _choose_wrapped_functions(self, wanted: Sequence[Wanted]) -> None:
        # A model that set a range or a limit wants no more than that.
        if self._query.has_range:
            return
        lines_left = tuning.WRAPPED_LINES
        # A text that names several definitions is a survey, and not yet a reading of one.
        for hit in (one.definitions[0] for one in wanted if len(one.definitions) == 1):
            for lines in functions_wrapped_by(hit.file, hit.line):
                weight = self._excerpts_of(hit.file).weight(lines)
                if weight <= lines_left and self._take({hit.file: set(lines)}):
                    lines_left -= weight

    def _choose_uses(self, one: Wanted, share: int) -> None:
        for hit in (*_one_from_each_file(one.others)[: tuning.USES], *one.longer_names[: tuning.LONGER_NAMES]):
            self._take_line(hit)
        self._widen(one.others, share)

    def _take_whole_blocks(self, one: Wanted, share: int) -> bool:
        hits = one.others
        is_common = len(hits) > tuning.RARE_HITS and not all(hit.file.is_named for hit in hits)
        if self._query.context or is_common or len(hits) > share:
            return False
        blocks = {(hit.file, self._block(hit).lines): hit for hit in hits}
        if len(blocks) > 1 and sum(len(lines) for _, lines in blocks) > share:
            return False
        for hit in blocks.values():
            if not self._take_block(hit):
                self._take_part(hit, self._bytes_left // len(blocks))
        # Hits that a part did not reach, and the rest of a match that crosses lines.
        for hit in hits:
            self._take({hit.file: set(hit.lines)})
        for hit in blocks.values():
            # A paragraph comes under the heading of its section, and a field under the name of its class.
            if header_line(hit, self._block(hit).lines) is None and (container := container_line(hit)) is not None:
                self._take({hit.file: {container}})
        return True

    def _widen(self, hits: Sequence[Hit], share: int) -> int:
        """Show the widest surroundings that fit `share`. Returns the lines that this took."""

        # A sample stays a line each.
        if not all(map(self.is_shown, hits)):
            return 0
        if self._query.context:
            before, after = (min(count, self._page.settings.page_lines) for count in self._query.context)
            if self._take(_lines_of(hits, lambda hit: neighbours(hit, before, after))):
                return 0
        for width in (width for width in tuning.WIDTHS if len(hits) <= width.hits):
            for hit in hits:
                hit.find_role()
            lines = _lines_of(hits, functools.partial(surroundings, width=width))
            weight = sum(self._excerpts_of(file).weight(chosen) for file, chosen in lines.items())
            if weight <= share and self._take(lines):
                return weight
        for hit in hits:
            if len(hit.lines) > 1:
                self._take({hit.file: set(hit.lines)})
        return 0

    def _block(self, hit: Hit) -> Block:
        return hit.file.structure.around(hit.line)

    def _take_block(self, hit: Hit) -> bool:
        block = self._block(hit)
        window = hit.file.window
        note = ""
        if self._is_confined and (block.lines.start < window.start or block.lines.stop > window.stop):
            note = f"[the whole definition is {line_range(block.lines)}]"
        elif not block.is_sure:
            note = "[unsure where definitions end in this file]"
        room = self._bytes_left - size_of(note)
        if len(block.lines) > room or not self._take({hit.file: {*block.lines, *hit.lines}}, room):
            return False
        self._note(hit.file, note)
        return True

    def _take_part(self, hit: Hit, room: int) -> None:
        """Of a definition that cannot fit: the lines at the hit, and an outline of the rest."""
        block = self._block(hit).lines
        size = self._page.settings.first_page_lines
        while size:
            start = max(block.start, hit.line - min(tuning.LEAD_IN, size // 2))
            part = range(start, min(start + size, block.stop))
            if self._take({hit.file: set(part)}, room - _PART_NOTE_BYTES):
                break
            size //= 2
        if not size:
            self.cut_definitions.append(hit)
            return
        onward = part.stop if part.stop < block.stop else block.start
        self._note(hit.file, f"[{line_range(part)} of the definition at {line_range(block)}; next offset={onward + 1}]")
        members = hit.file.structure.outline(range(part.stop, block.stop))
        self._note(hit.file, outline_text(members, min(room, self._bytes_left) // 2, tuning.MEMBER_ENTRIES))

    def _label_with_container(self, hit: Hit) -> None:
        """Methods of one name are told apart by their class, which their own lines do not show."""
        header = hit.header
        if not (header and header.parents and self.is_shown(hit)):
            return
        if header.parents[-1] in hit.text:
            return
        excerpts = self.files[hit.file]
        start = self._block(hit).lines.start
        label = f"[in {header.parents[-1]}]"
        if size_of(label) <= self._bytes_left:
            excerpts.labels[start if start in excerpts.chosen else hit.line] = label
            self._bytes_left -= size_of(label)

    def _note(self, file: SearchedFile, note: str) -> None:
        notes = self._excerpts_of(file).notes
        if note and note not in notes:
            notes.append(note)
            self._bytes_left -= size_of(note)

    def _take_line(self, hit: Hit) -> None:
        if self._bytes_left >= _LEAST_BYTES:
            self._take({hit.file: {hit.line}})

    def _take(self, lines: Lines, room: int | None = None) -> bool:
        """Choose all of `lines` if they fit, and otherwise none."""
        if self._is_confined:
            lines = {file: {line for line in chosen if line in file.window} for file, chosen in lines.items()}
        size = sum(self._excerpts_of(file).cost(chosen) for file, chosen in lines.items())
        count = sum(len(self._excerpts_of(file).new_among(chosen)) for file, chosen in lines.items())
        if size > max(0, self._bytes_left) or count > self._lines_left or (room is not None and size > room):
            return False
        self._bytes_left -= size
        self._lines_left -= count
        for file, chosen in lines.items():
            self.files[file] = self._excerpts_of(file)
            self.files[file].chosen.update(chosen)
        return True


def _named_definitions(result: Result) -> list[Hit]:
    """A whole name beats a longer one. Longer ones count if the text hit nothing else, as `def test_fee` does."""
    if not result.pattern.is_find:
        return []
    definitions = result.definitions
    if not definitions and all(hit.role is Role.PART_OF_NAME for hit in result.hits):
        definitions = result.hits
    return definitions if len(definitions) <= tuning.DEFINITIONS else []


def _lines_of(hits: Iterable[Hit], lines_of_hit: Callable[[Hit], Iterable[int]]) -> Lines:
    lines: Lines = {}
    for hit in hits:
        lines.setdefault(hit.file, set()).update(lines_of_hit(hit))
    return lines


def _in_turn(lists: Iterable[Sequence[T]]) -> list[T]:
    """The first of each list, then the second of each, and so on."""
    return [item for item in chain.from_iterable(zip_longest(*lists)) if item is not None]


def _one_from_each_file(hits: Iterable[Hit]) -> list[Hit]:
    """The files take turns, so that a sample shows as many of them as it can."""
    turns: Counter[SearchedFile] = Counter()
    turn_of = {}
    for hit in hits:
        turn_of[hit] = turns[hit.file]
        turns[hit.file] += 1
    return sorted(turn_of, key=turn_of.__getitem__)

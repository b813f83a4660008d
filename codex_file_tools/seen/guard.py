"""The guard: nothing is lost that the model has not seen. Every rule about what was seen is here.

| Call                               | Needs                                                         |
| An edit                            | Some line of the file was shown.                              |
| An edit of a file that has changed | The lines that it touches were shown as they are now.         |
| An edit with `start_at`            | Likewise, unless it is unique in the named definition.        |
| An edit that matches several times | Just one match was seen, and that one is taken.               |
| An edit with `through`             | Each line that it removes without quoting it was seen.        |
| An overwrite                       | Every line was seen, as it is now.                            |

A line was shown if it was in a reply. It was seen if it was there whole and reached the model. A script need not print
a reply, Codex may cut it, and the model sees none of it before the script ends.
"""

import contextlib
import re
import threading
from array import array
from collections import Counter, OrderedDict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from codex_file_tools.errors import Refusal
from codex_file_tools.seen.caller import Caller
from codex_file_tools.seen.printed import printed_lines, readings
from codex_file_tools.text.document import Document
from codex_file_tools.text.line_changes import LineChange
from codex_file_tools.wording import line_list, plural

# Each line has one of these marks. A line is SENT while its reply is on the way to the model.
UNSEEN, SEEN_IN_PART, SENT, SEEN = 0, 1, 2, 3
MAX_BYTES = 64 << 20
_RECORD_OVERHEAD = 1_000
# A refusal could show no more lines than this in any case.
_MAX_LACKING = 10_000
# Marked lines in a row, and few enough to hold in memory at once.
_MARKED_RUN = re.compile(rb"[^\x00]{1,4096}")
_NOT_SEEN_WHOLE = re.compile(rb"[^\x03]")
_ONLY_SENT = "were read in this same step, so you have not seen them yet"
_PRINT_IT = " Lines that a script does not print, or that are cut from its output, do not count."


@dataclass
class Knowledge:
    """What a conversation knows of a file's current content."""

    marks: bytearray
    was_read: bool = False
    # The content is not what it was when lines of it were last shown or written.
    changed: bool = False
    # A line that was once shown is gone, so what the model remembers of the rest may be wrong.
    outdated: bool = False
    # Whether the current call showed anything. One that did not is no read.
    shown_now: bool = False
    # Whether a line that is shown now has yet to reach the model.
    awaits_delivery: bool = False
    # Some lines were shown and never reached the model.
    undelivered: bool = False

    def mark(self, lines: range, mark: int = SEEN) -> None:
        earned = SENT if mark == SEEN and self.awaits_delivery else mark
        for line in lines:
            self.marks[line] = max(self.marks[line], earned)
            self.was_read = self.shown_now = True

    @property
    def is_doubtful(self) -> bool:
        return self.changed or self.outdated


@dataclass(frozen=True)
class _Record:
    digest: bytes
    marks: bytes
    hashes: "array[int]"  # of the marked lines, in order
    outdated: bool
    undelivered: bool

    @property
    def size(self) -> int:
        return _RECORD_OVERHEAD + len(self.marks) + self.hashes.itemsize * len(self.hashes)


class Guard:
    """The memory of what was seen, for use from several threads. Past `max_bytes` the oldest files are forgotten."""

    def __init__(self, max_bytes: int = MAX_BYTES) -> None:
        self._records: OrderedDict[tuple[str, str], _Record] = OrderedDict()
        self._room = max_bytes
        self._lock = threading.RLock()

    @contextlib.contextmanager
    def viewing(self, caller: Caller, real: str, document: Document) -> Iterator[Knowledge]:
        """For a read: the lines that it marks are remembered."""
        before = self._records.get((caller.conversation, real))
        knowledge = self.recall(caller, real, document)
        yield knowledge
        if not knowledge.shown_now:
            return
        with self._lock:
            # Another read of this file may have ended meanwhile.
            latest = self._records.get((caller.conversation, real))
            if latest is not None and latest is not before and _describes(latest, document):
                for line in _marked_lines(latest.marks):
                    knowledge.marks[line] = max(knowledge.marks[line], latest.marks[line])
            self._remember(caller, real, document, knowledge)

    def recall(self, caller: Caller, real: str, document: Document) -> Knowledge:
        record = self._records.get((caller.conversation, real))
        if record is None:
            knowledge = self._recollect(caller, real, document)
        elif _describes(record, document):
            knowledge = Knowledge(bytearray(record.marks), was_read=True, outdated=record.outdated)
        else:
            marks = _carried_over(record, document.lines)
            lost_some = len(marks) - marks.count(UNSEEN) < len(record.hashes)
            knowledge = Knowledge(marks, was_read=True, changed=True, outdated=record.outdated or lost_some)
        if record is not None:
            knowledge.undelivered = record.undelivered
        knowledge.awaits_delivery = caller.awaiting_delivery is not None
        return knowledge

    def note_delivered(self, caller: Caller, real: str) -> None:
        """Every reply with lines of this file has reached the model whole."""
        with self._lock:
            record = self._records.get((caller.conversation, real))
            if record is not None and SENT in record.marks:
                self._keep(caller, real, replace(record, marks=record.marks.replace(bytes([SENT]), bytes([SEEN]))))

    def note_printed(self, caller: Caller, real: str, texts: Sequence[str]) -> None:
        """Of the lines that were sent, only those that stand in `texts` have reached the model."""
        with self._lock:
            record = self._records.get((caller.conversation, real))
            if record is not None and SENT in record.marks:
                self._keep(caller, real, _narrowed_to_printed(record, texts))

    def remember_refusal(self, caller: Caller, real: str, document: Document, knowledge: Knowledge) -> None:
        """The lines that a refusal shows count as read. They are few, so the rest of a changed file stays in doubt."""
        if knowledge.shown_now:
            knowledge.outdated = knowledge.is_doubtful
            self._remember(caller, real, document, knowledge)

    def remember_edit(self, caller: Caller, real: str, edited: Document, check: "EditCheck") -> None:
        before = check.knowledge
        after = Knowledge(check.marks, outdated=before.is_doubtful, undelivered=before.undelivered)
        self._remember(caller, real, edited, after)

    def remember_write(self, caller: Caller, real: str, written: Document) -> None:
        """The model typed all of it."""
        self._remember(caller, real, written, Knowledge(bytearray([SEEN]) * len(written.lines)))

    def _recollect(self, caller: Caller, real: str, document: Document) -> Knowledge:
        """What was known before a resume. No lines were kept, so none can be followed through a change."""
        nothing = bytearray(len(document.lines))
        earlier = caller.journal.recollect(real, document) if caller.journal else None
        if earlier is None:
            return Knowledge(nothing)
        if earlier.marks is None:
            return Knowledge(nothing, was_read=True, changed=True, outdated=True)
        record = _record_of(document, Knowledge(bytearray(earlier.marks), outdated=earlier.outdated))
        if SENT in record.marks:
            record = _narrowed_to_printed(record, readings(earlier.outputs()))
        self._keep(caller, real, record)
        return Knowledge(
            bytearray(record.marks), was_read=True, outdated=record.outdated, undelivered=record.undelivered
        )

    def _remember(self, caller: Caller, real: str, document: Document, knowledge: Knowledge) -> None:
        if knowledge.shown_now and caller.awaiting_delivery is not None and SENT in knowledge.marks:
            caller.awaiting_delivery.add(real)
        self._keep(caller, real, _record_of(document, knowledge))

    def _keep(self, caller: Caller, real: str, record: _Record) -> None:
        if UNSEEN not in record.marks and SENT not in record.marks:
            # The model has now seen something of every line.
            record = replace(record, outdated=False, undelivered=False)
        with self._lock:
            if earlier := self._records.pop((caller.conversation, real), None):
                self._room += earlier.size
            self._records[caller.conversation, real] = record
            self._room -= record.size
            while self._room < 0 and len(self._records) > 1:
                _, oldest = self._records.popitem(last=False)
                self._room += oldest.size
            if caller.journal:
                caller.journal.save(real, record.digest, record.marks, record.outdated)


def _record_of(document: Document, knowledge: Knowledge) -> _Record:
    return _Record(
        digest=document.digest,
        marks=bytes(knowledge.marks),
        hashes=_hashes_of_marked(document.lines, knowledge.marks),
        outdated=knowledge.outdated,
        undelivered=knowledge.undelivered,
    )


def _hashes_of_marked(lines: Sequence[str], marks: bytearray) -> "array[int]":
    hashes = array("q")
    for run in _MARKED_RUN.finditer(marks):
        hashes.extend(map(hash, lines[run.start() : run.end()]))
    return hashes


def _describes(record: _Record, document: Document) -> bool:
    return record.digest == document.digest and len(record.marks) == len(document.lines)


def _narrowed_to_printed(record: _Record, texts: Sequence[str]) -> _Record:
    hashes = dict(zip(_marked_lines(record.marks), record.hashes, strict=True))
    printed = printed_lines(texts, hashes)
    marks = bytearray(record.marks)
    for line in hashes:
        if marks[line] == SENT:
            marks[line] = SEEN if line in printed else UNSEEN
    kept = array("q", (value for line, value in hashes.items() if marks[line] != UNSEEN))
    return replace(record, marks=bytes(marks), hashes=kept, undelivered=record.undelivered or len(kept) < len(hashes))


@dataclass(frozen=True)
class Lacking:
    """A line that an edit may not touch before it is shown. `column` says which part of a long line matters."""

    line: int
    column: int
    must_be_whole: bool


class EditCheck:
    """The rules for one batch of edits. `marks` follow the text as each edit changes it."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self.marks = bytearray(knowledge.marks)
        self._was_read = knowledge.was_read
        self._room = _MAX_LACKING
        self._lacks_sent_lines = False

    def lacking(
        self, document: Document, start: int, end: int, *, is_unique: bool, quoted: Sequence[str] | None
    ) -> list[Lacking]:
        """What must be shown before `document.text[start:end]` is edited.

        `quoted` holds the parts of that text which the model typed, or is None if it typed all of it.
        """
        trusts_memory = self._was_read and is_unique and not self.knowledge.is_doubtful
        if not document.lines or (trusts_memory and quoted is None):
            return []
        found = []
        for line in document.lines_of(start, end):
            if self.marks[line] == SEEN:
                continue
            must_be_whole = quoted is not None and _loses_unquoted_text(document, line, start, end, quoted)
            if must_be_whole or (self.marks[line] == UNSEEN and not trusts_memory):
                if not self._room:
                    break
                self._room -= 1
                if self.marks[line] == SENT:
                    self._lacks_sent_lines = True
                found.append(Lacking(line, max(0, start - document.starts[line]), must_be_whole))
        return found

    def only_one_seen(self, matches: Sequence[range]) -> int | None:
        """The index of the one match that the model can have quoted, since nothing of the others was shown."""
        shown = [index for index, lines in enumerate(matches) if any(self.marks[lines.start : lines.stop])]
        if len(shown) != 1 or self.knowledge.is_doubtful:
            return None
        return shown[0] if all(self.marks[line] == SEEN for line in matches[shown[0]]) else None

    def follow(self, changes: Iterable[LineChange]) -> None:
        """A new line counts as seen, unless it holds a piece of a line that was not."""
        marks, done = bytearray(), 0
        for change in changes:
            marks += self.marks[done : change.old.start]
            marks += bytes([SEEN]) * len(change.new)
            for new_line, old_line in change.remnants:
                if self.marks[old_line] != SEEN:
                    is_on_its_way = self.marks[old_line] == SENT
                    marks[new_line] = min(marks[new_line], SENT if is_on_its_way else SEEN_IN_PART)
            done = change.old.stop
        marks += self.marks[done:]
        self.marks = marks

    def reason(self, name: str, lacking: Sequence[Lacking]) -> str:
        if not self._was_read:
            return f"{name} has not been read yet"
        if self._lacks_sent_lines:
            return f"`through` would remove lines that {_ONLY_SENT}"
        if self.knowledge.is_doubtful:
            return f"{name} changed since it was read, and the edit touches lines not shown as they are now"
        if any(one.must_be_whole for one in lacking):
            what = "did not reach you" if self.knowledge.undelivered else "were not shown whole"
            return f"`through` would remove lines that {what}"
        return "the first match after `start_at` is on lines that were not shown"


def _loses_unquoted_text(document: Document, line: int, start: int, end: int, quoted: Sequence[str]) -> bool:
    content, offset = document.lines[line], document.starts[line]
    removed = content[max(0, start - offset) : end - offset].strip()
    if not removed:
        return False
    # A whole line that reads like a quoted one may be a twin of it, which the model does not know of.
    return removed == content.strip() or not any(removed in text for text in quoted)


def check_overwrite(document: Document, knowledge: Knowledge, longest_line: int) -> None:
    """Refuse unless all of the file was seen. A line of over `longest_line` bytes can never be shown whole."""
    lacking = [found.start() for found in islice(_NOT_SEEN_WHOLE.finditer(knowledge.marks), _MAX_LACKING)]
    if not document.lines or not (lacking or knowledge.changed):
        return
    if not knowledge.changed and all(knowledge.marks[line] == SENT for line in lacking):
        raise Refusal(
            f"{document.name} was not overwritten: its lines {_ONLY_SENT}. "
            "Look at them first, then write in your next step."
        )
    for line in lacking:
        if len(document.lines[line].encode()) > longest_line:
            raise Refusal(
                f"{document.name} was not overwritten: line {line + 1} is too long to be shown whole by read_file. "
                "Change a part with edit_file, or delete the file first."
            )
    if knowledge.changed:
        why = "it changed since it was read"
    elif knowledge.was_read:
        unseen = len(knowledge.marks) - knowledge.marks.count(SEEN)
        more = f" and {unseen - 5:,} more" if unseen > 5 else ""
        why = f"{line_list(lacking[:5])}{more} of {len(document.lines):,} were not shown whole as they are now"
    else:
        why = f"it exists, with {plural(len(document.lines), 'line')}, and has not been read"
    first = lacking[0] if lacking else 0
    hint = _PRINT_IT if knowledge.undelivered else ""
    raise Refusal(
        f"{document.name} was not overwritten: {why}.{hint} Call read_file with offset={first + 1} "
        "and read to the end, or change a part with edit_file."
    )


def _marked_lines(marks: bytes | bytearray) -> Iterator[int]:
    for run in _MARKED_RUN.finditer(marks):
        yield from range(*run.span())


def _carried_over(record: _Record, lines: Sequence[str]) -> bytearray:
    """The marks for content that another program has changed."""
    came_from = _recognised(record, lines)
    marks = bytearray(len(lines))
    for now, was in came_from.items():
        marks[now] = record.marks[was]
    # A deletion leaves no unseen line behind, and an overwrite would silently undo it. So the lines on
    # either side of one must be shown again. The file's two ends count as lines.
    with_ends = {-1: -1, **came_from, len(lines): len(record.marks)}
    for now, was in with_ends.items():
        if with_ends.get(now + 1, was + 1) != was + 1:
            for neighbour in (now, now + 1):
                if neighbour in came_from:
                    marks[neighbour] = SEEN_IN_PART
    return marks


def _recognised(record: _Record, lines: Sequence[str]) -> dict[int, int]:
    """For each shown line that is still there, its index now and its index then. It takes linear time.

    A shown line is recognised if it is unique in both versions, or if it lies in an unbroken run
    from such a line or from an end of the file. A mere twin of a shown line stays unseen.
    """
    shown = dict(zip(_marked_lines(record.marks), record.hashes, strict=True))
    hashes = array("q", map(hash, lines))
    times_shown = Counter(record.hashes)
    times_in_file = Counter(value for value in hashes if value in times_shown)
    unique = {value: was for was, value in shown.items() if times_shown[value] == times_in_file[value] == 1}
    anchors = [(unique[value], now) for now, value in enumerate(hashes) if value in unique]
    anchors += [(0, 0), (len(record.marks) - 1, len(lines) - 1)]
    came_from: dict[int, int] = {}

    def extend(was: int, now: int, step: int) -> None:
        while 0 <= now < len(lines) and now not in came_from and shown.get(was) == hashes[now]:
            came_from[now] = was
            del shown[was]
            was, now = was + step, now + step

    for was, now in anchors:
        extend(was, now, step=1)
        extend(was - 1, now - 1, step=-1)
    return came_from

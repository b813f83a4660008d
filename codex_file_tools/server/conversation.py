"""What the server keeps track of for each conversation: its transcript, and the replies that are on their way."""

import os
import threading
import time

from codex_file_tools.codex.origin import Origin
from codex_file_tools.codex.transcript import UNKNOWN_TURN, Transcript, Turn, find_transcript
from codex_file_tools.errors import Refusal
from codex_file_tools.seen.caller import Caller
from codex_file_tools.seen.delivery import Delivery, SentReply
from codex_file_tools.seen.guard import Guard
from codex_file_tools.seen.journal import Journal
from codex_file_tools.server.output_limit import output_limit

# Codex writes its transcript in the background, so a call can arrive before the record of it.
_LAG_SECONDS = 1.0
# Without the record of its turn a call is sent to the native tools, so that one is worth a longer wait.
_TURN_LAG_FACTOR = 5
_POLL_SECONDS = 0.005
# Room for what comes on top of a page's lines: its notes, Codex's heading, and the short replies that follow.
_RESERVED_BYTES = 1_000
_SMALLEST_USEFUL_BYTES = 500


class Conversation:
    def __init__(self, name: str, guard: Guard) -> None:
        # The name under which the guard remembers what was seen.
        self.key = name
        self.journal: Journal | None = None
        self._transcript: Transcript | None = None
        self._delivery = Delivery(guard)
        self._lock = threading.Lock()
        self._latest: Origin | None = None
        # The replies of one script share a limit. These are in bytes.
        self._limit: int | None = None
        self._used = 0

    def can_follow_delivery(self, origin: Origin) -> bool:
        return origin.is_codex and (self._transcript is not None or bool(origin.item))

    def page_bytes(self, is_read: bool) -> int | None:
        """How many bytes of lines a reply may hold so that it reaches the model uncut, if that is known."""
        if self._limit is None:
            return None
        room = self._limit - self._used - _RESERVED_BYTES
        if is_read and room < _SMALLEST_USEFUL_BYTES and self._used:
            raise Refusal("Not read: more output from this script would be cut. Read it in the next one.")
        return room

    def catch_up(self, origin: Origin) -> Turn | None:
        """Take in all that happened before this call. Returns its turn, or None if Codex's files tell all there is."""
        if not origin.is_codex:
            return None
        with self._lock:
            latest, self._latest = self._latest, origin
            is_new_turn = latest is None or latest.turn != origin.turn
            if is_new_turn or (self._transcript is None and origin != latest):
                self._find_transcript(origin)
            is_new_script = origin != latest or not origin.script
            transcript = self._transcript
            if transcript is None:
                self._delivery.assume(origin.script)
                outputs = []
            else:
                _read_up_to(transcript, origin, _LAG_SECONDS if origin != latest else 0)
                outputs = transcript.take_delivered()
                self._delivery.check_against(outputs, origin.script)
            # A script that runs for long hands over its output in parts, each with a limit of its own.
            if is_new_script or outputs:
                self._limit, self._used = output_limit(origin, transcript), 0
            if transcript is None:
                # `codex exec` takes its policy and its machine from its files. An editor sets them for each thread.
                return None if origin.is_exec else UNKNOWN_TURN
            return _turn_of(transcript, origin) or UNKNOWN_TURN

    def note_reply(self, caller: Caller, text: str, was_cancelled: bool) -> None:
        with self._lock:
            if self._latest and self._latest.script == caller.script:
                self._used += len(text.encode())
            fits = self._limit is None or self._used <= self._limit
            self._delivery.sent(SentReply(caller, text, could_arrive=fits and not was_cancelled))

    def _find_transcript(self, origin: Origin) -> None:
        path = find_transcript(str(origin.home()), origin.thread)
        if path is not None and (self._transcript is None or self._transcript.path != path):
            self._transcript = Transcript(path)
            # A reverted thread goes on in a new file, and the model no longer has what it read in the dropped turns.
            self.key = f"{origin.conversation} {os.path.basename(path)}"
            self.journal = Journal(self.key, self._transcript)


def _read_up_to(transcript: Transcript, origin: Origin, seconds: float) -> None:
    began = time.monotonic()
    while True:
        transcript.update()
        if _turn_of(transcript, origin) is None:
            patience = seconds * _TURN_LAG_FACTOR
        else:
            patience = seconds if origin.item and origin.item not in transcript.calls else 0
        if time.monotonic() - began >= patience:
            return
        time.sleep(_POLL_SECONDS)


def _turn_of(transcript: Transcript, origin: Origin) -> Turn | None:
    turn = transcript.turn
    return turn if turn and (not origin.turn or turn.id == origin.turn) else None

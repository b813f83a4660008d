"""Replies on their way to the model. The lines in one count as seen only when it has arrived."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from codex_file_tools.seen.caller import Caller
from codex_file_tools.seen.guard import Guard
from codex_file_tools.seen.printed import readings

_MAX_WAITING = 1_000


class SentReply(NamedTuple):
    # It names the script, and the files whose lines are in the reply.
    caller: Caller
    text: str
    # For when there is no transcript to tell: whether the client still waited for it, and it was within the limit.
    could_arrive: bool


class Delivery:
    """For one conversation."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._waiting: deque[SentReply] = deque()

    def sent(self, reply: SentReply) -> None:
        if reply.caller.awaiting_delivery:
            self._waiting.append(reply)
        if len(self._waiting) > _MAX_WAITING:
            self._settle([(self._waiting.popleft(), False)], [])

    def check_against(self, outputs: Sequence[str], running_script: str) -> None:
        """`outputs` are all that the model has received since the last check."""
        if not outputs or not self._waiting:
            return
        texts = readings(outputs)
        due = self._take_all_but(running_script)
        # A script may well trim a reply.
        self._settle([(reply, any(reply.text.strip() in text for text in texts)) for reply in due], texts)

    def assume(self, running_script: str) -> None:
        """With no transcript, an earlier script is taken to have printed its replies."""
        self._settle([(reply, reply.could_arrive) for reply in self._take_all_but(running_script)], [])

    def _take_all_but(self, script: str) -> list[SentReply]:
        due, kept = [], deque[SentReply]()
        for reply in self._waiting:
            if script and reply.caller.script == script:
                kept.append(reply)
            else:
                due.append(reply)
        self._waiting = kept
        return due

    def _settle(self, replies: list[tuple[SentReply, bool]], texts: Sequence[str]) -> None:
        """Each reply comes with whether it arrived whole. Of the others, the lines that stand in `texts` count."""
        callers = {real: reply.caller for reply, _ in replies for real in reply.caller.awaiting_delivery or ()}
        if not callers:
            return
        in_doubt = [*self._waiting, *(reply for reply, is_whole in replies if not is_whole)]
        doubtful_files = {real for reply in in_doubt for real in reply.caller.awaiting_delivery or ()}
        for real, caller in callers.items():
            if real in doubtful_files:
                self._guard.note_printed(caller, real, texts)
            else:
                self._guard.note_delivered(caller, real)

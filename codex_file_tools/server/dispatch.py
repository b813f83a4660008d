"""One call, from raw arguments to the reply. The only place where an error becomes a reply."""

import functools
import re
import threading
import time
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from codex_file_tools.codex.config import Options
from codex_file_tools.codex.origin import origin_of
from codex_file_tools.codex.profile import sandbox_of
from codex_file_tools.codex.sandbox import Sandbox
from codex_file_tools.errors import Refusal
from codex_file_tools.seen.caller import Caller, FileChange
from codex_file_tools.server import approval
from codex_file_tools.server.arguments import edit_arguments, read_arguments, write_arguments
from codex_file_tools.server.aside import ALL_TOOLS, offer
from codex_file_tools.server.call import Call, Outcome, Reply
from codex_file_tools.server.conversation import Conversation
from codex_file_tools.server.diff_view import Diff, TurnDiffs
from codex_file_tools.settings import Settings
from codex_file_tools.text.encoding import displayable
from codex_file_tools.tools import FileTools
from codex_file_tools.wording import clip

# A long computation can keep the server from reading a cancellation, so a slow call pauses before it saves.
_SLOW_SECONDS = 0.2
_PAUSE_SECONDS = 0.02
_REMEMBERED = 64


@dataclass
class _TurnSoFar:
    """What the user has been shown, and has answered, in one turn."""

    diffs: TurnDiffs = field(default_factory=TurnDiffs)
    is_dismissed: bool = False


class Dispatcher:
    """Safe to use from several threads. Keeping calls in order is left to the caller."""

    def __init__(self, settings: Settings, roots: Sequence[str], options: Options | None = None) -> None:
        self.tools = FileTools(settings)
        self._roots = roots
        self.options = options or Options()
        # Codex may share a server among the threads of one folder. The lock keeps two calls from each making one.
        self._conversation = functools.lru_cache(_REMEMBERED)(lambda name: Conversation(name, self.tools.guard))
        self._turn_so_far = functools.lru_cache(_REMEMBERED)(lambda _turn_id: _TurnSoFar())
        self._lock = threading.Lock()

    def call(self, tool: str, arguments: Mapping[str, Any], meta: Mapping[str, Any]) -> Reply:
        """For use in process, where there is no one to ask."""
        return self.run(Call(tool, arguments, meta)).reply

    def run(self, call: Call) -> Outcome:
        try:
            return self._run(call)
        except approval.ApprovalNeeded as needed:
            return Outcome(Reply(approval.CANNOT_ASK, failed=True), question=needed.question)
        except Refusal as refusal:
            return Outcome(_reply(str(refusal), failed=True))
        except Exception as error:
            traceback.print_exc()
            text = f"codex-file-tools failed ({type(error).__name__}). Use the shell for this call."
            return Outcome(Reply(text, failed=True))

    def sandbox(self, meta: Mapping[str, Any]) -> Sandbox:
        return sandbox_of(meta, self._roots)

    def _run(self, call: Call) -> Outcome:
        began = time.monotonic()
        _require_wanted(call)
        sandbox, origin = self.sandbox(call.meta), origin_of(call.meta)
        with self._lock:
            conversation = self._conversation(origin.conversation)
            so_far = self._turn_so_far(origin.turn) if origin.turn else _TurnSoFar()
        turn = conversation.catch_up(origin)
        offered = offer(self.options, origin.home() if origin.is_codex else call.home, Path(sandbox.cwd), turn)
        if call.tool in ALL_TOOLS and call.tool not in offered.tools:
            raise Refusal(offered.refusal())
        so_far.is_dismissed |= call.is_dismissed
        if so_far.is_dismissed and call.tool != "read_file":
            raise Refusal(approval.DISMISSED)
        diff: Diff | None = None

        def confirm(change: FileChange) -> None:
            nonlocal diff
            if self.options.ask:
                approval.require_approval(change, sandbox.cwd, call.approved)
            diff = so_far.diffs.lay_out(change, sandbox.cwd)
            if time.monotonic() - began > _SLOW_SECONDS:
                call.cancelled.wait(_PAUSE_SECONDS)
            _require_wanted(call)

        caller = Caller(
            access=sandbox,
            conversation=conversation.key,
            script=origin.script,
            reply_bytes=conversation.page_bytes(call.tool == "read_file"),
            confirm=confirm,
            awaiting_delivery=set() if conversation.can_follow_delivery(origin) else None,
            journal=conversation.journal,
        )
        try:
            reply = _reply(self._operate(call, caller), failed=False)
        except Refusal as refusal:
            reply, diff = _reply(str(refusal), failed=True), None
        conversation.note_reply(caller, reply.text, call.cancelled.is_set())
        return Outcome(reply, so_far.diffs.show(diff) if diff else "")

    def _operate(self, call: Call, caller: Caller) -> str:
        if call.tool == "read_file":
            query = read_arguments(call.arguments)
            _require_whole_characters(*query.paths)
            return self.tools.read(caller, query)
        if call.tool == "edit_file":
            with self.tools.taking_edits(caller):
                path, edits = edit_arguments(call.arguments)
                _require_whole_characters(path)
            return self.tools.edit(caller, path, edits)
        if call.tool == "write_file":
            path, request = write_arguments(call.arguments)
            _require_whole_characters(path)
            return self.tools.write(caller, path, request)
        raise Refusal(f"There is no tool `{clip(call.tool)}`. The tools are read_file, edit_file and write_file.")


def _require_whole_characters(*paths: str) -> None:
    if half := re.search("[\ud800-\udfff]", " ".join(paths)):
        raise Refusal(f"`path` holds a lone surrogate (U+{ord(half[0]):X}), which is half a character. Type it again.")


def _require_wanted(call: Call) -> None:
    if call.cancelled.is_set():
        raise Refusal("The call was cancelled, so nothing was written.")


def _reply(text: str, failed: bool) -> Reply:
    # A file's name can hold lone surrogates, and one of those in a reply ends the server.
    return Reply(displayable(text), failed)

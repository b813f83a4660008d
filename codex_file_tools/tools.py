"""The three operations: check access, open the file, apply the guard, save, answer."""

import contextlib
from collections.abc import Iterator, Sequence

from codex_file_tools.disk.failures import NAME_WIDTH, explained
from codex_file_tools.disk.save import Target, locked
from codex_file_tools.disk.typed_path import locate, locate_for_creation
from codex_file_tools.edit.batch import Batch
from codex_file_tools.edit.copied_numbers import CopiedNumbers
from codex_file_tools.edit.request import Correction, Edit, Write
from codex_file_tools.edit.retry import RefusedBatches
from codex_file_tools.edit.whole_file import written
from codex_file_tools.errors import Refusal
from codex_file_tools.page import Page
from codex_file_tools.read import reader
from codex_file_tools.read.files.missing import Missing
from codex_file_tools.read.query import Query
from codex_file_tools.seen.caller import Caller, FileChange
from codex_file_tools.seen.guard import Guard, check_overwrite
from codex_file_tools.seen.numbers import PrintedNumbers
from codex_file_tools.settings import Settings
from codex_file_tools.text.document import Document
from codex_file_tools.wording import clip

_SMALLEST_PAGE_BYTES = 1_000


class FileTools:
    """Each method returns the reply, or raises a Refusal."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.guard = Guard()
        self._refused = RefusedBatches()
        self._printed = PrintedNumbers()

    def read(self, caller: Caller, query: Query) -> str:
        reply = reader.read(caller, self.guard, self._fitted_settings(caller), query)
        self._printed.note(caller.conversation, reply)
        return reply

    def edit(self, caller: Caller, path: str, requested: Sequence[Edit | Correction]) -> str:
        with explained(path, write=True), self.taking_edits(caller):
            real, name, _ = locate(caller.access, path, write=True)
        edits = self._refused.resolved(caller, real, requested)
        with explained(path, write=True):
            try:
                with locked(real, name, caller.access) as target:
                    return self._edit(caller, target, edits)
            except FileNotFoundError:
                self._refused.forget_all(caller)
                raise Refusal(f"{Missing(real, name, caller.access).message()} write_file creates files.") from None

    @contextlib.contextmanager
    def taking_edits(self, caller: Caller) -> Iterator[None]:
        """For the steps of a call before its file is known. If one fails, a `retry` must not reach an older call."""
        try:
            yield
        except Exception:
            self._refused.forget_all(caller)
            raise

    def write(self, caller: Caller, path: str, request: Write) -> str:
        if path.endswith("/"):
            raise Refusal(
                f"{clip(path, NAME_WIDTH)} names a folder. Give a file's path; its folders are created with it."
            )
        with explained(path, write=True):
            real, name, _ = locate_for_creation(caller.access, path, request.verbatim)
            with locked(real, name, caller.access, create_folders=True) as target:
                return self._write(caller, target, request)

    def _edit(self, caller: Caller, target: Target, edits: Sequence[Edit]) -> str:
        before = self._load(target)
        if before is None:
            raise FileNotFoundError
        knowledge = self.guard.recall(caller, target.real, before)
        numbers = CopiedNumbers(self._printed, caller.conversation, before)
        batch = Batch(before, knowledge, numbers, self._fitted_settings(caller))
        try:
            reply = batch.apply(edits)
        except Refusal as refusal:
            self.guard.remember_refusal(caller, target.real, before, knowledge)
            how_to_retry = self._refused.keep(caller, target.real, edits, batch.failures.numbers)
            self._printed.note(caller.conversation, str(refusal))
            # A script edits several files, and prints the replies one under the other.
            heading = "" if before.name in str(refusal).partition("\n")[0] else f"[{before.name}] "
            raise Refusal(f"{heading}{refusal}{how_to_retry}") from None
        if batch.document.data == before.data:
            self._refused.forget(caller, target.real)
            return f"No change: {before.name} already reads that way."
        self._save(caller, target, before, batch.document)
        self.guard.remember_edit(caller, target.real, batch.document, batch.check)
        self._refused.forget(caller, target.real)
        return reply

    def _write(self, caller: Caller, target: Target, request: Write) -> str:
        if target.exists and not request.may_overwrite:
            raise Refusal(f"{target.name} exists and `overwrite` is false, so nothing was written.")
        before = self._load(target)
        if before is not None:
            knowledge = self.guard.recall(caller, target.real, before)
            check_overwrite(before, knowledge, Page(self.settings).longest_line)
        after, reply = written(before, target.name, request, CopiedNumbers(self._printed, caller.conversation, before))
        if before is None or after.data != before.data:
            self._save(caller, target, before, after)
        self.guard.remember_write(caller, target.real, after.as_read())
        self._refused.forget(caller, target.real)
        return reply

    def _load(self, target: Target) -> Document | None:
        self._require_size(target.size, target.name)
        data = target.load()
        return None if data is None else Document.load(data, target.name, self.settings.encodings)

    def _save(self, caller: Caller, target: Target, before: Document | None, after: Document) -> None:
        self._require_size(len(after.data), f"The new {after.name}")
        caller.confirm(FileChange(target.real, before, after))
        target.save(after.data)

    def _require_size(self, size: int, what: str) -> None:
        if size > self.settings.max_edit_bytes:
            raise Refusal(
                f"{what} has {size:,} bytes, over the limit of {self.settings.max_edit_megabytes} MB for edits and "
                "writes (the setting max_edit_megabytes). Use the shell for it."
            )

    def _fitted_settings(self, caller: Caller) -> Settings:
        """With pages no longer than what the client passes on whole."""
        if caller.reply_bytes is None or caller.reply_bytes >= self.settings.page_bytes:
            return self.settings
        return self.settings._replace(page_bytes=max(caller.reply_bytes, _SMALLEST_PAGE_BYTES))

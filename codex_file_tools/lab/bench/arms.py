"""Each way to do a job, as the calls that a model would make and the replies that it would get.

Every arm batches all that it can into one script, knows which hits matter, and never makes a mistake.
"""

import shlex
from collections.abc import Iterator
from pathlib import Path

from codex_file_tools.codex.sandbox import Sandbox
from codex_file_tools.errors import Refusal
from codex_file_tools.harness.rpc import workspace_meta
from codex_file_tools.harness.scripted import Call
from codex_file_tools.lab.bench.history import Job, ripgrep
from codex_file_tools.lab.bench.reads import WINDOW, numbered
from codex_file_tools.lab.bench.tokens import Exchange
from codex_file_tools.lab.changes import FileChange, patch_of, patched
from codex_file_tools.seen.caller import Caller
from codex_file_tools.server.dispatch import Dispatcher
from codex_file_tools.settings import Settings
from codex_file_tools.text.document import Document

# Lines before and after each hit, for `rg` with context.
CONTEXTS = ((2, 5), (3, 10), (5, 20), (5, 30), (5, 40), (10, 60), (10, 100))
_USUAL_PATCH_CONTEXT = 3
_WIDE = 250
_LEAD_IN = 5
_MARGIN = 3
_ATTEMPTS = 5

Span = tuple[FileChange, range]


def native(job: Job, tree: Path) -> list[Exchange]:
    """rg, then 60 lines of sed at each place, then a patch."""
    return [_search(job, tree), _sed(list(_windows(job, WINDOW))), _patch(job, _USUAL_PATCH_CONTEXT)]


def native_with_context(job: Job, tree: Path, before: int, after: int) -> list[Exchange]:
    """rg with context, then the shortest patch that lands right; between them sed, if the context fell short."""
    seen = {
        change.path: {n for hit in _hits(job, change) for n in range(hit - before, hit + after + 1)}
        for change in job.changes
    }
    exchanges = [_search(job, tree, "--heading", f"-B{before}", f"-A{after}")]
    if missing := list(_missing(job, seen)):
        exchanges.append(_sed(missing))
    return [*exchanges, _patch(job, 0)]


def wide(job: Job, tree: Path, settings: Settings) -> list[Exchange]:
    """rg, then 250 numbered lines at each place, then edits without `through`."""
    spans = list(_windows(job, _WIDE))
    pages = [numbered([line[:-1] for line in change.old[span.start : span.stop]], span.start) for change, span in spans]
    server = _Server(tree, settings)
    # The real reads satisfy the guard; what is paid for is the pages as that server numbered them.
    reads = server.exchange([_read(change, span) for change, span in spans])._replace(replies=pages)
    return [_search(job, tree), reads, *server.make(job, use_through=False)]


def ours(job: Job, tree: Path, settings: Settings) -> list[Exchange]:
    """`find` in the folder, then edits; between them a read, if `find` fell short. The real tools answer."""
    server = _Server(tree, settings)
    terms = list(job.terms) if len(job.terms) > 1 else job.terms[0]
    exchanges = [server.exchange([Call("read_file", {"path": ".", "find": terms})])]
    while missing := list(_missing(job, {change.path: server.seen(change) for change in job.changes})):
        exchanges.append(server.exchange([_read(change, span) for change, span in missing]))
        if len(exchanges) > _ATTEMPTS:
            break
    return exchanges + server.make(job, use_through=True)


class _Server:
    def __init__(self, tree: Path, settings: Settings) -> None:
        self._tree = tree
        self._dispatcher = Dispatcher(settings, [])
        self._refused: list[Call] = []

    def exchange(self, calls: list[Call]) -> Exchange:
        replies = [self._dispatcher.call(call.tool, call.input, workspace_meta(self._tree)) for call in calls]
        self._refused = [call for call, reply in zip(calls, replies, strict=True) if reply.failed]
        return Exchange(calls, [reply.text for reply in replies])

    def seen(self, change: FileChange) -> set[int]:
        document = Document.load((change.before or "").encode(), change.path)
        marks = self._dispatcher.tools.guard.recall(
            Caller(Sandbox(str(self._tree), None)), str(self._tree / change.path), document
        ).marks
        return {line for line, mark in enumerate(marks) if mark}

    def make(self, job: Job, use_through: bool) -> list[Exchange]:
        """Make the changes, paying for each refusal and retry; check the bytes; and put the files back."""
        exchanges = [self.exchange([Call(*change.as_tool_call(use_through)) for change in job.changes])]
        while self._refused and len(exchanges) < _ATTEMPTS:
            refused = {call.input["path"] for call in self._refused}
            # The first refusal is usually the guard's. A second is of `through`, which is then left out.
            use_through = use_through and len(exchanges) == 1
            calls = [Call(*change.as_tool_call(use_through)) for change in job.changes if change.path in refused]
            if len(exchanges) > 2:
                calls = [Call(call.tool, {**call.input, "verbatim": True}) for call in calls]
            exchanges.append(self.exchange(calls))
        for change in job.changes:
            path = self._tree / change.path
            _require_right(job, change, path.read_bytes().decode() if path.exists() else "")
            if change.before is None:
                path.unlink()
            else:
                path.write_bytes(change.before.encode())
        return exchanges


def _read(change: FileChange, span: range) -> Call:
    return Call("read_file", {"path": change.path, "offset": span.start + 1, "limit": len(span)})


def _search(job: Job, tree: Path, *flags: str) -> Exchange:
    command = shlex.join(["rg", "-nF", *flags, *(word for term in job.terms for word in ("-e", term))])
    return Exchange([Call("shell", command)], [ripgrep(tree, job.terms, "-n", *flags)])


def _sed(spans: list[Span]) -> Exchange:
    commands = [f"sed -n {span.start + 1},{span.stop}p {shlex.quote(change.path)}" for change, span in spans]
    printed = "".join(line for change, span in spans for line in change.old[span.start : span.stop])
    return Exchange([Call("shell", "; ".join(commands))], [printed])


def _patch(job: Job, context: int) -> Exchange:
    for change in job.changes:
        _require_right(job, change, patched(change.before or "", change.patch_section(context)))
    return Exchange([Call("apply_patch", patch_of(job.changes, context))], ["{}"])


def _require_right(job: Job, change: FileChange, result: str) -> None:
    if result != change.after:
        raise Refusal(f"The replay of {job.commit[:12]} ended with wrong bytes in {change.path}. Please report this.")


def _hits(job: Job, change: FileChange) -> list[int]:
    return [n for n, line in enumerate(change.old) if any(term in line for term in job.terms)]


def _needed(change: FileChange) -> list[int]:
    hunks = change.hunks if change.before else []
    return sorted({line for hunk in hunks for line in change.needed_lines(hunk) if change.old[line].strip()})


def _windows(job: Job, size: int) -> Iterator[Span]:
    """Windows that start just above a hit and cover every needed line; as few as will do."""
    for change in job.changes:
        stop, hits = 0, _hits(job, change)
        for line in _needed(change):
            if line >= stop:
                above = max((hit for hit in hits if line - size + _LEAD_IN < hit <= line), default=line)
                start = max(stop, above - _LEAD_IN)
                stop = start + size
                yield change, range(start, stop)


def _missing(job: Job, seen: dict[str, set[int]]) -> Iterator[Span]:
    """The needed lines that were not shown, with a margin."""
    for change in job.changes:
        spans: list[range] = []
        for line in _needed(change):
            if line not in seen[change.path]:
                span = range(max(0, line - _MARGIN), line + _MARGIN + 1)
                if spans and span.start <= spans[-1].stop and span.stop - spans[-1].start <= _WIDE:
                    span = range(spans.pop().start, span.stop)
                spans.append(span)
        yield from ((change, span) for span in spans)

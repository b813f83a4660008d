"""Asking `rg` which files are worth opening. Only names come from it; content never does."""

import contextlib
import os
import shutil
import subprocess
import sys
import time
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from codex_file_tools.disk.access import Access
from codex_file_tools.errors import Refusal
from codex_file_tools.paths import is_inside, path_text
from codex_file_tools.read import tuning
from codex_file_tools.read.dialect import Regex
from codex_file_tools.read.files.checkouts import Checkout, checkout_around, checkouts_below, is_checkout

_FLAGS = ("--no-config", "--no-messages", "--no-ignore-messages", "--null", "--hidden")
_VERSION_CONTROL = (".git", ".hg", ".svn", ".jj")
# rg reads UTF-8 and UTF-16. To be found in a legacy file, a text is also spelt in these.
_LEGACY = (*(f"cp125{n}" for n in range(9)), "cp874", "koi8-u", "cp932", "euc_jp", "gb18030", "big5hkscs", "cp949")
# A regex cannot be spelt anew, so for one that can match beyond ASCII every legacy file is opened. Such a file has a
# continuation byte where none may be, or a first byte that no continuation follows.
_NOT_UTF8 = r"(?-u:(?:^|[\x00-\x7f])[\x80-\xbf]|[\xc0-\xff](?:[\x00-\x7f\xc0-\xff]|$))"
_MATCHES_BEYOND_ASCII = (".", "[^", r"\w", r"\W", r"\S", r"\D", r"\p", r"\P", r"\x", r"\u", r"\U")
# So much of a text is enough to choose files by.
_TEXT_CHARACTERS = 500
# Windows allows a command 32,767 characters.
_COMMAND_CHARACTERS = 24_000


class _Contents(NamedTuple):
    # What makes rg walk the folder in this way.
    flags: list[str]
    files: set[str]
    # Those of the files that git tracks although an ignore rule covers them. rg must be given their names.
    passed_over: list[str]


@dataclass(frozen=True)
class Tree:
    """The files under a folder: those that rg walks and those that git tracks, less the copies in other worktrees."""

    real: str
    access: Access
    with_ignored: bool = False
    depth: int | None = None
    seconds: float = tuning.SEARCH_SECONDS

    def files(self) -> list[str]:
        return sorted(filter(self.access.can_read, self.contents.files))

    @cached_property
    def contents(self) -> _Contents:
        deadline = time.monotonic() + self.seconds
        if not self.with_ignored:
            contents = self._unignored(deadline)
            if any(map(self.access.can_read, contents.files)):
                return contents
        # A folder that was named counts, even if all that it holds is ignored.
        return _Contents(["--no-ignore"], self._walk(["--no-ignore"], deadline), [])

    def _unignored(self, deadline: float) -> _Contents:
        project = self.access.cwd if is_inside(self.real, self.access.cwd) else self.real
        around = checkout_around(self.real, self.access)
        if around and not around.holds(project):
            around = None
        # In a repository rg stops at its root by itself.
        flags = [] if around else _flags_without_repository(project)
        walked = self._walk(flags, deadline)
        checkouts = [*filter(None, [around]), *checkouts_below(self.real, walked, self.access)]
        copies = tuple(os.path.join(one.folder, "") for one in checkouts if any(map(one.is_copy_within, checkouts)))
        passed_over = [path for path in self._tracked_beside(walked, checkouts) if not path.startswith(copies)]
        return _Contents(
            flags, {path for path in walked if not path.startswith(copies)}.union(passed_over), passed_over
        )

    def _walk(self, flags: list[str], deadline: float) -> set[str]:
        depth = [] if self.depth is None else [f"--max-depth={self.depth}"]
        return _run(["--files", *flags, *depth], [self.real], self.access, deadline)

    def _tracked_beside(self, walked: set[str], checkouts: list[Checkout]) -> Iterator[str]:
        start = os.path.join(self.real, "")
        known = set(map(_identity, walked))
        pending = {checkout.folder: checkout for checkout in checkouts}
        while pending:
            for path in pending.popitem()[1].tracked:
                if not path.startswith(start) or _identity(path) in known:
                    continue
                known.add(_identity(path))
                is_too_deep = self.depth is not None and path.count(os.sep, len(start)) >= self.depth
                if is_too_deep or not os.path.exists(path) or os.path.realpath(path) != path:
                    continue
                if os.path.isfile(path):
                    yield path
                elif is_checkout(path):
                    # A submodule.
                    pending[path] = Checkout(path, self.access)


class _Failed(Refusal):
    pass


def files_matching(
    matchers: Sequence[str | Regex], tree: Tree, access: Access, encodings: Sequence[str], seconds: float
) -> list[str]:
    """At least the files in which one of `matchers` has a hit."""
    deadline = time.monotonic() + seconds
    contents = tree.contents
    flags = ["--files-with-matches", "--crlf", "--file=-", *contents.flags]
    patterns = {pattern for matcher in matchers for pattern in _patterns(matcher, encodings)}
    if any(isinstance(matcher, Regex) and matcher.is_multiline for matcher in matchers):
        # rg sees a file's own line endings, so it cannot judge a file that has others than LF.
        flags.append("--multiline")
        patterns.add(r"\r")
    # Nor a notebook, whose JSON escapes and splits the text of its cells.
    found = {path for path in contents.files if path.lower().endswith(".ipynb")}
    try:
        for paths in ([tree.real], *_batches(contents.passed_over)):
            found |= _run(flags, paths, access, deadline, "\n".join(sorted(patterns)))
    except _Failed:
        # rg lacks look-arounds and back references. Then it cannot narrow the choice.
        return tree.files()
    return sorted(filter(access.can_read, found & contents.files))


def _flags_without_repository(project: str) -> list[str]:
    """A project's .gitignore holds before `git init` too, but one above the project does not."""
    has_one_above = any(os.path.exists(folder / ".gitignore") for folder in Path(project).parents)
    return ["--no-require-git", *(["--no-ignore-parent"] if has_one_above else [])]


def _identity(path: str) -> str:
    """The disks of macOS and Windows may spell a name otherwise than git does."""
    return path if sys.platform == "linux" else unicodedata.normalize("NFC", path).casefold()


def _batches(paths: Iterable[str]) -> list[list[str]]:
    batches: list[list[str]] = []
    room = 0
    for path in paths:
        if len(path) > room:
            batches.append([])
            room = _COMMAND_CHARACTERS
        batches[-1].append(path)
        room -= len(f'"{path}" ')
    return batches


def _patterns(matcher: str | Regex, encodings: Sequence[str]) -> list[str]:
    if isinstance(matcher, Regex):
        source = matcher.for_ripgrep
        if source.isascii() and not any(sign in source for sign in _MATCHES_BEYOND_ASCII):
            return [source]
        return [source, _NOT_UTF8]
    line = max(matcher.split("\n"), key=len)[:_TEXT_CHARACTERS]
    spellings = []
    for codec in ("utf-8", *(encodings or _LEGACY)):
        with contextlib.suppress(UnicodeEncodeError):
            escaped = "".join(f"\\x{byte:02x}" for byte in line.encode(codec))
            spellings.append(f"(?-u:{escaped})")
    return spellings


def _run(flags: list[str], paths: list[str], access: Access, deadline: float, patterns: str = "") -> set[str]:
    """The names that rg prints. The sandbox has yet to be asked about them."""
    command = [_executable(access), *_FLAGS, *flags, *(f"--glob=!{name}" for name in _VERSION_CONTROL), "--", *paths]
    seconds = deadline - time.monotonic()
    try:
        done = subprocess.run(
            command, input=patterns.encode(errors="replace"), capture_output=True, timeout=seconds, check=False
        )
    except subprocess.TimeoutExpired:
        raise Refusal(f"The search took over {tuning.SEARCH_SECONDS} seconds. Name a smaller folder.") from None
    if done.returncode > 1 and done.stderr:
        raise _Failed(f"`rg` failed with status {done.returncode}; version 13 or later is needed. Use the shell.")
    return set(path_text(done.stdout).split("\0")[:-1])


def _executable(access: Access) -> str:
    """The first `rg` on PATH that the model cannot have planted: it will run outside the sandbox."""
    for folder in filter(os.path.isabs, os.get_exec_path()):
        if found := shutil.which(os.path.join(folder, "rg.exe" if os.name == "nt" else "rg")):
            real = os.path.realpath(folder)
            in_workspace = is_inside(real, access.cwd) and access.can_write(real)
            if not in_workspace or os.path.basename(folder) == "codex-path":
                return found
    raise Refusal(
        "Folders and globs need ripgrep, and there is no `rg` on PATH outside the workspace. "
        "Install ripgrep, or name files in `path`."
    )

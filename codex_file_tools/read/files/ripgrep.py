"""Asking `rg` which files are worth opening. Only names come from it; content never does."""

import contextlib
import os
import shutil
import subprocess
from collections.abc import Sequence
from typing import NamedTuple

from codex_file_tools.disk.access import Access
from codex_file_tools.errors import Refusal
from codex_file_tools.paths import is_inside
from codex_file_tools.read import tuning
from codex_file_tools.read.dialect import Regex

_FLAGS = ("--no-config", "--no-messages", "--no-ignore-messages", "--no-require-git", "--null", "--hidden")
_VERSION_CONTROL = (".git", ".hg", ".svn", ".jj")
# rg reads UTF-8 and UTF-16. To be found in a legacy file, a text is also spelt in these.
_LEGACY = (*(f"cp125{n}" for n in range(9)), "cp874", "koi8-u", "cp932", "euc_jp", "gb18030", "big5hkscs", "cp949")
# A regex cannot be spelt anew, so for one that can match beyond ASCII every legacy file is opened. Such a file has a
# continuation byte where none may be, or a first byte that no continuation follows.
_NOT_UTF8 = r"(?-u:(?:^|[\x00-\x7f])[\x80-\xbf]|[\xc0-\xff](?:[\x00-\x7f\xc0-\xff]|$))"
_MATCHES_BEYOND_ASCII = (".", "[^", r"\w", r"\W", r"\S", r"\D", r"\p", r"\P", r"\x", r"\u", r"\U")
# So much of a text is enough to choose files by.
_TEXT_CHARACTERS = 500


class Tree(NamedTuple):
    """The files under a folder."""

    real: str
    with_ignored: bool = False


class _Failed(Refusal):
    pass


def files_matching(
    matchers: Sequence[str | Regex], tree: Tree, access: Access, encodings: Sequence[str], seconds: float
) -> list[str]:
    """At least the files in which one of `matchers` has a hit."""
    flags = ["--files-with-matches", "--crlf", "--file=-"]
    if any(isinstance(matcher, Regex) and matcher.is_multiline for matcher in matchers):
        flags.append("--multiline")
    patterns = {pattern for matcher in matchers for pattern in _patterns(matcher, encodings)}
    try:
        return _run(flags, tree, access, seconds, "\n".join(sorted(patterns)))
    except _Failed:
        # rg lacks look-arounds and back references. Then it cannot narrow the choice.
        return all_files(tree, access, seconds)


def all_files(tree: Tree, access: Access, seconds: float, depth: int | None = None) -> list[str]:
    flags = ["--files"] if depth is None else ["--files", f"--max-depth={depth}"]
    return _run(flags, tree, access, seconds)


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


def _run(flags: list[str], tree: Tree, access: Access, seconds: float, patterns: str = "") -> list[str]:
    command = [_executable(access), *_FLAGS, *flags, *(f"--glob=!{name}" for name in _VERSION_CONTROL)]
    if tree.with_ignored:
        command.append("--no-ignore")
    command += ["--", tree.real]
    try:
        done = subprocess.run(
            command, input=patterns.encode(errors="replace"), capture_output=True, timeout=seconds, check=False
        )
    except subprocess.TimeoutExpired:
        raise Refusal(f"The search took over {tuning.SEARCH_SECONDS} seconds. Name a smaller folder.") from None
    if done.returncode > 1 and done.stderr:
        raise _Failed(f"`rg` failed with status {done.returncode}; version 13 or later is needed. Use the shell.")
    paths = (os.fsdecode(name) for name in done.stdout.split(b"\0") if name)
    return sorted(path for path in paths if access.can_read(path))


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

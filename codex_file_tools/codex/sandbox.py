"""Who may read and write what. The server runs outside Codex's sandbox, so this is the only check."""

import contextlib
import enum
import errno
import os
import re
import stat
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from codex_file_tools import PROTECTED_NAMES
from codex_file_tools.disk.opening import open_file
from codex_file_tools.errors import Refusal
from codex_file_tools.paths import is_inside
from codex_file_tools.wording import clip

# Codex's sandbox has its own /proc and /dev; on macOS the others reach files under another name.
_ALIASING_TREES = ("/proc/", "/dev/", "/.vol/", "/.nofollow/", "/.resolve/", "/system/volumes/data/")
# Linux follows no more links than this in one path.
_MAX_LINKS = 40
# A replacement is over in an instant, so that one of so many further looks falls outside it.
_LOOKS_AT_A_NAME = 3
_MAX_GIT_POINTER_BYTES = 4_096
# What Windows ignores at the end of a name: dots and spaces, and a stream, as in `a.txt. ` or `a.txt:stream`.
# The colon of a drive is left alone.
_IGNORED_ON_WINDOWS = re.compile(r"(?<!^.)[. ]*(?::[^/]*)?(?=/|$)")


class Right(enum.IntEnum):
    """In the order in which they win at equal depth."""

    READ = 1
    WRITE = 2
    DENY = 3


class Rule(NamedTuple):
    path: str
    right: Right


def folded(path: str) -> str:
    """One spelling for all that a case-insensitive disk may take for the same path."""
    if not path.isascii():
        visible = (c for c in unicodedata.normalize("NFC", path) if unicodedata.category(c) != "Cf")
        path = "".join(visible)
    if sys.platform == "win32":
        path = _IGNORED_ON_WINDOWS.sub("", path.replace("\\", "/"))
    return path.casefold()


class Sandbox:
    """`rules=None` allows everything. Otherwise the deepest rule wins, and no rule means no access.

    `other_drives` is the right on a Windows drive other than that of `cwd`, where no rule gives more.
    """

    def __init__(
        self,
        cwd: str,
        rules: Sequence[Rule] | None,
        denied_globs: Sequence[re.Pattern[str]] = (),
        hint: str = "",
        other_drives: Right = Right.DENY,
    ) -> None:
        self._given_cwd = cwd
        self.cwd = os.path.realpath(cwd)
        self._given = rules
        self._globs = denied_globs
        self._hint = hint
        self._other_drives = other_drives
        self._denies = any(rule.right == Right.DENY for rule in rules or ())
        self._reads_everything = not self._denies and any(rule.path == os.sep for rule in rules or ())

    def resolve(self, path: str, *, write: bool = False) -> str:
        joined = os.path.join(self.cwd, os.path.expanduser(path) if path.startswith("~/") else path)
        if len(_drive(joined)) > len("c:") and _drive(joined) != _drive(self.cwd):
            raise Refusal(f"{clip(path, 300)} is a network or device path, which this server does not open.")
        real = _real_path(joined)
        if self._given is None:
            return real
        is_direct = real == os.path.normpath(joined) and ".." not in path
        if not self.can_read(real) or not (is_direct or all(map(self._can_pass, _detours(joined)))):
            raise Refusal(f"The sandbox does not allow access to {clip(path, 300)}.{self._hint}")
        if write and not self.can_write(real):
            raise Refusal(
                f"The sandbox does not allow writing {clip(path, 300)}."
                + (self._hint or " If the task needs it, ask for approval through apply_patch or the shell.")
            )
        return real

    def can_read(self, real: str) -> bool:
        if self._given is None:
            return True
        if self._is_hidden(real):
            return False
        return self._reads_everything or Right.DENY not in _rights(self._rules, real, self._right_without_rule(real))

    def can_write(self, real: str) -> bool:
        if self._given is None:
            return True
        if self._is_hidden(real):
            return False
        return _rights(self._rules + self._protections, real, self._right_without_rule(real)) == {Right.WRITE}

    def _right_without_rule(self, real: str) -> Right:
        is_other_drive = len(_drive(real)) == len("c:") and _drive(real) != _drive(self.cwd)
        return self._other_drives if is_other_drive else Right.DENY

    def _is_hidden(self, real: str) -> bool:
        name = folded(real)
        if (name + "/").startswith(_ALIASING_TREES) and not self._granted_within_aliasing_tree(real):
            return True
        return any(glob.fullmatch(name) or glob.fullmatch(real) for glob in self._globs)

    def _granted_within_aliasing_tree(self, real: str) -> bool:
        """A workspace may well lie in /dev/shm."""
        grants = (rule.path for rule in self._rules if rule.right != Right.DENY)
        return any(path.startswith("/dev/shm") and is_inside(real, path) for path in grants)

    def _can_pass(self, place: str) -> bool:
        """Whether a link or folder that a path only goes through is visible from inside the sandbox."""
        if self.can_read(place):
            return True
        # Where the root itself is denied, Codex's sandbox holds the granted places but not the links to them.
        given = () if Rule(os.sep, Right.DENY) in self._rules else self._given or ()
        granted = [self._given_cwd, *(rule.path for rule in given if rule.right != Right.DENY)]
        leads_to_a_grant = any(is_inside(path, place) for path in granted)
        return leads_to_a_grant and not _is_masked(place, self._rules)

    @cached_property
    def _rules(self) -> list[Rule]:
        """The rules by real path. The model can re-point a link in a writable folder, so no grant follows one."""
        given = [(rule, os.path.realpath(rule.path)) for rule in self._given or ()]
        writable = [real for rule, real in given if rule.right == Right.WRITE]

        def goes_through_writable_link(path: str) -> bool:
            return any(is_inside(link, folder) and link != folder for link in _detours(path) for folder in writable)

        fixed: list[Rule] = []
        movable: list[Rule] = []
        for rule, real in given:
            if real not in (rule.path, self.cwd) and goes_through_writable_link(rule.path) and rule.right != Right.DENY:
                movable.append(Rule(real, rule.right))
            else:
                fixed.append(Rule(real, rule.right))
        # Such a link may still take a right away.
        narrowing = [rule for rule in movable if rule.right == Right.READ and Right.WRITE in _rights(fixed, rule.path)]
        rules = fixed + narrowing
        if not self._denies:
            return rules
        # Inside a denied folder Codex's sandbox reopens what is writable, but not what is only readable.
        return [rule for rule in rules if rule.right != Right.READ or not _is_masked(rule.path, rules)]

    @cached_property
    def _protections(self) -> list[Rule]:
        """Metadata directly under a writable root is read-only, unless a rule names it."""
        named = {rule.path for rule in self._rules}
        places = []
        for root in (rule.path for rule in self._rules if rule.right == Right.WRITE):
            for name in PROTECTED_NAMES:
                if (place := os.path.join(root, name)) not in named:
                    places.append(place)
                    if os.path.islink(place):
                        places.append(os.path.realpath(place))
            places += _git_folder_of_worktree(root)
        return [Rule(place, Right.READ) for place in places if place not in named]


def _real_path(path: str) -> str:
    """Windows opens a file to learn its name. If another server replaces it just then, that gives the old file's."""
    real = os.path.realpath(path)
    if sys.platform == "win32":
        for _ in range(_LOOKS_AT_A_NAME):
            if os.path.normcase(real) == os.path.normcase(os.path.normpath(path)):
                break
            real = os.path.realpath(path)
    return real


def _is_masked(real: str, rules: list[Rule]) -> bool:
    """Whether `real` lies in a denied folder, with no writable one in between."""
    above = [rule for rule in rules if rule.right != Right.READ and is_inside(real, rule.path)]
    nearest = max(above, key=lambda rule: (len(rule.path), rule.right), default=None)
    return nearest is not None and nearest.right == Right.DENY and nearest.path != os.path.dirname(nearest.path)


def _drive(path: str) -> str:
    """Empty, except on Windows: a letter and a colon, or a network share."""
    return os.path.splitdrive(path)[0].casefold()


def _rights(rules: list[Rule], real: str, without_rule: Right = Right.DENY) -> set[Right]:
    """The winning right for the path as it is written, and as a case-insensitive disk would take it."""
    loose = folded(real).rstrip("/") + "/"
    # Each is the depth and the right of the best rule so far.
    by_exact = by_loose = (-1, without_rule)
    for path, right in rules:
        prefix = folded(path).rstrip("/") + "/"
        if loose.startswith(prefix):
            depth = prefix.count("/")
            by_loose = max(by_loose, (depth, right))
            if is_inside(real, path):
                by_exact = max(by_exact, (depth, right))
    return {by_exact[1], by_loose[1]}


def _detours(path: str) -> Iterator[str]:
    """Each link that `path` goes through, and each folder that it leaves by `..`."""
    drive, rest = os.path.splitdrive(path)
    here = drive + os.sep
    # The names still to be walked, with the next one last.
    pending = rest.replace(os.altsep or os.sep, os.sep).split(os.sep)[::-1]
    links = 0
    while pending:
        name = pending.pop()
        if name == "..":
            yield here
            here = os.path.dirname(here)
        elif name not in ("", "."):
            place = os.path.join(here, name)
            if not os.path.islink(place):
                here = place
                continue
            yield place
            links += 1
            if links > _MAX_LINKS:
                raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))
            # Windows puts \\?\ before an absolute target.
            drive, rest = os.path.splitdrive(os.readlink(place).removeprefix("\\\\?\\"))
            if rest.startswith(os.sep):
                here = drive + os.sep
            pending += rest.split(os.sep)[::-1]


def _git_folder_of_worktree(root: str) -> list[str]:
    """In a worktree or submodule, `.git` is a file that points at the real folder."""
    pointer = os.path.join(root, ".git")
    with contextlib.suppress(OSError, Refusal, ValueError):
        if stat.S_ISREG(os.stat(pointer).st_mode):
            with open_file(os.path.realpath(pointer), ".git") as (file, _):
                key, _, target = os.fsdecode(file.read(_MAX_GIT_POINTER_BYTES)).partition(":")
            if key.strip() == "gitdir":
                return [os.path.realpath(os.path.join(root, target.strip()))]
    return []

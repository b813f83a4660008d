"""What git knows of a folder: which files it tracks, and which folders are further worktrees.

git is never run, since a repository's config can make it run anything. Its files are only read, as the sandbox allows.
"""

import contextlib
import os
import re
import struct
from collections.abc import Iterable
from functools import cached_property
from pathlib import PurePath

from codex_file_tools.disk.access import Access
from codex_file_tools.disk.opening import open_file
from codex_file_tools.errors import Refusal
from codex_file_tools.paths import is_inside, path_text

# Enough for the index of over a million files.
_MAX_BYTES = 128 << 20
# git's index, as gitformat-index(5) has it. An entry is a file's status, its hash, flags and its name.
_HEADER = struct.Struct(">4sII")
_STATUS_BYTES = 40
_HASH_BYTES = (20, 32)
_NAME_LENGTH = 0xFFF
_HAS_MORE_FLAGS = 0x4000
_SHARED_INDEX = re.compile(rb"link\0\0..(.{20})", re.DOTALL)


class Checkout:
    def __init__(self, folder: str, access: Access) -> None:
        self.folder = folder
        self._access = access
        # In a worktree or a submodule, .git is a file that names the real one.
        pointer = path_text(self._read(os.path.join(folder, ".git"))).strip().removeprefix("gitdir: ")
        self._git = PurePath(os.path.normpath(os.path.join(folder, pointer or ".git")))
        self._repository = self._git.parent.parent if self._git.parent.name == "worktrees" else self._git

    def is_copy_within(self, outer: "Checkout") -> bool:
        """The folder that holds a bare repository and its worktrees has no index, and no files to be copied."""
        is_below = self.folder != outer.folder and is_inside(self.folder, outer.folder)
        return is_below and self._repository == outer._repository and os.path.exists(outer._git / "index")

    def holds(self, project: str) -> bool:
        """A repository above a project may have nothing to do with it, like one for the files of a home folder."""
        start = os.path.join(project, "")
        return is_inside(self.folder, project) or any(path.startswith(start) for path in self.tracked)

    @cached_property
    def tracked(self) -> list[str]:
        """The paths in the index. They may be missing, be links, or lead anywhere."""
        names, extensions = _index(self._read(self._git / "index"))
        # A split index leaves most names to a second file.
        if shared := _SHARED_INDEX.search(extensions):
            for path in _named_like(self._git, f"sharedindex.{shared[1].hex()}"):
                names += _index(self._read(path))[0]
        start = os.path.join(self.folder, "")
        return [start + name for name in path_text(b"\0".join(names)).replace("/", os.sep).split("\0") if name]

    def _read(self, path: str | PurePath) -> bytes:
        with contextlib.suppress(OSError, ValueError, Refusal):
            real = self._access.resolve(str(path))
            with open_file(real, "") as (file, size):
                return file.read(min(size, _MAX_BYTES))
        return b""


def checkout_around(real: str, access: Access) -> Checkout | None:
    folders = (str(folder) for folder in (PurePath(real), *PurePath(real).parents))
    return next((Checkout(folder, access) for folder in folders if is_checkout(folder)), None)


def checkouts_below(real: str, files: Iterable[str], access: Access) -> list[Checkout]:
    folders = {real}
    for folder in {path.rpartition(os.sep)[0] for path in files}:
        while len(folder) > len(real) and folder not in folders:
            folders.add(folder)
            folder = os.path.dirname(folder)
    return [Checkout(folder, access) for folder in folders - {real} if is_checkout(folder)]


def is_checkout(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, ".git"))


def _named_like(folder: PurePath, start: str) -> list[PurePath]:
    try:
        return [folder / name for name in os.listdir(folder) if name.startswith(start)]
    except OSError:
        return []


def _index(data: bytes) -> tuple[list[bytes], bytes]:
    """The names, and what follows them. The file does not say how long its hashes are, but only one length fits."""
    for hash_bytes in _HASH_BYTES:
        with contextlib.suppress(ValueError, IndexError, struct.error):
            return _entries(data, hash_bytes)
    return [], b""


def _entries(data: bytes, hash_bytes: int) -> tuple[list[bytes], bytes]:
    signature, version, count = _HEADER.unpack_from(data)
    if signature != b"DIRC":
        raise ValueError("not an index")
    names = []
    name = b""
    entry = _HEADER.size
    for _ in range(count):
        start = entry + _STATUS_BYTES + hash_bytes
        flags = data[start] << 8 | data[start + 1]
        start += 4 if flags & _HAS_MORE_FLAGS else 2
        kept = b""
        if version >= 4:
            # A name is the one before it, less so many bytes, with a new end.
            dropped = data[start] & 0x7F
            if data[start] & 0x80:
                start += 1
                dropped = (dropped + 1) << 7 | data[start]
            start += 1
            kept = name[: len(name) - dropped]
        stop = data.index(0, start)
        name = kept + data[start:stop]
        if len(name) != flags & _NAME_LENGTH:
            raise ValueError("a name of the wrong length")
        names.append(name)
        # Before version 4, entries are padded to a multiple of 8 bytes.
        entry = stop + 1 if version >= 4 else entry + (stop - entry) // 8 * 8 + 8
    return names, data[entry:]

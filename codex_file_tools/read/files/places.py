"""What each path of a call stands for: a file, a folder, or the files that a glob matches."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import BinaryIO

from codex_file_tools.disk import recovery
from codex_file_tools.disk.access import Access
from codex_file_tools.disk.attributes import is_read_only
from codex_file_tools.disk.failures import explained
from codex_file_tools.disk.opening import open_file
from codex_file_tools.disk.save import locked
from codex_file_tools.disk.typed_path import exists, locate
from codex_file_tools.errors import Refusal
from codex_file_tools.read import tuning
from codex_file_tools.read.files.globs import and_all_below, has_wildcards, matcher, spelt_out
from codex_file_tools.read.files.listing import names_below, shown_name
from codex_file_tools.read.files.missing import Missing
from codex_file_tools.read.files.ripgrep import Tree
from codex_file_tools.wording import clip

# Files under /sys and the like report a size of 0, so the read has its own bound.
_UNKNOWN_SIZE_BYTES = 1 << 20


@dataclass(frozen=True)
class File:
    real: str
    name: str
    # The line, from 1, that a path such as a.py:12 names, and the last one of a.py:12-20.
    line: int | None = None
    last_line: int | None = None

    @property
    def size(self) -> int:
        try:
            return os.lstat(self.real).st_size
        except OSError:
            return 0

    @contextlib.contextmanager
    def opened(self, access: Access) -> Iterator[tuple[BinaryIO, int]]:
        """The open file, and how many bytes to read of it."""
        with explained(self.name, write=False):
            # A write that was cut short is settled first, so that half of it is never shown.
            if recovery.pending(self.real) and os.path.isfile(self.real) and not is_read_only(os.stat(self.real)):
                with contextlib.suppress(PermissionError), locked(self.real, self.name, access) as target:
                    target.load()
            with open_file(self.real, self.name) as (file, size):
                yield file, size or _UNKNOWN_SIZE_BYTES


@dataclass(frozen=True)
class Folder:
    tree: Tree
    name: str
    # For a glob, the real paths that it matches.
    matches: Sequence[str] | None = None


@dataclass
class Places:
    found: list[File | Folder] = field(default_factory=list)
    # What is wrong with each path that stands for nothing.
    faults: list[str] = field(default_factory=list)
    # The files that missing ones very likely meant. They are shown to save a turn, but the path still failed.
    guessed: list[File] = field(default_factory=list)


def places_of(paths: Sequence[str], access: Access, is_search: bool) -> Places:
    places = Places()
    for path in paths:
        try:
            with explained(path, write=False):
                _add(places, path, access, is_search)
        except Refusal as refusal:
            places.faults.append(str(refusal))
    return places


def _add(places: Places, path: str, access: Access, is_search: bool) -> None:
    try:
        real, name, lines = locate(access, path)
        os.lstat(real)
    except (Refusal, OSError) as error:
        if has_wildcards(path):
            places.found += _expanded(path, access, is_search)
        elif isinstance(error, FileNotFoundError):
            _add_missing(places, path, access, is_search)
        else:
            raise
        return
    place = Folder(Tree(real, access), name) if os.path.isdir(real) else File(real, name, *lines)
    if place not in places.found:
        places.found.append(place)


def _add_missing(places: Places, path: str, access: Access, is_search: bool) -> None:
    # Folders in one string, as they would follow `rg`: "src tests"
    pieces = path.replace(",", " ").split()
    if 1 < len(pieces) <= tuning.MAX_PATHS and all(exists(access, piece) for piece in pieces):
        for piece in pieces:
            _add(places, piece, access, is_search)
        return
    real, name, _ = locate(access, path)
    missing = Missing(real, name, access)
    places.faults.append(missing.message())
    if missing.meant:
        places.guessed.append(File(missing.meant, shown_name(missing.meant, access)))


def _expanded(glob: str, access: Access, is_search: bool) -> list[Folder]:
    if os.name == "nt":
        glob = glob.replace("\\", "/")
    # Choices such as {src,tests}/*.py start in different folders.
    rests_by_start: dict[str, list[str]] = {}
    for choice in spelt_out(glob):
        start, rest = _split_at_first_wildcard(choice, access)
        rests_by_start.setdefault(start, []).append(rest)
    folders = []
    for start, rests in rests_by_start.items():
        real = access.resolve(start)
        if os.path.isdir(real):
            folders.append(_matches_in(real, glob, rests, access, is_search))
    if not any(folders):
        raise Refusal(f"No file matches {clip(glob)}.")
    return [folder for folder in folders if folder]


def _split_at_first_wildcard(glob: str, access: Access) -> tuple[str, str]:
    """The folder in which a glob starts, and the rest. A folder that exists, such as app/[id], is no wildcard."""
    parts = glob.split("/")
    count = 0
    while count < len(parts) - 1:
        if has_wildcards(parts[count]) and not exists(access, "/".join(parts[: count + 1])):
            break
        count += 1
    start = "".join(f"{part}/" for part in parts[:count])
    return start or ".", "/".join(parts[count:])


def _matches_in(real: str, typed: str, rests: list[str], access: Access, is_search: bool) -> Folder | None:
    """The first reading that matches anything. Ignored files count only if no other does, as for *.log."""
    at_any_depth = [f"**/{rest}" for rest in rests if "/" not in typed]
    # As for `rg -g`, *.py in a search means every such file. And a search goes into the folders that match.
    readings = [and_all_below(rests) + at_any_depth] if is_search else [rests, at_any_depth]
    for with_ignored in (False, True):
        for globs in filter(None, readings):
            # One level more than the globs have shows their folders.
            depth = None if "**" in "/".join(globs) else max(glob.count("/") for glob in globs) + 2
            tree = Tree(real, access, with_ignored, depth)
            if matches := _matching_paths(tree, globs):
                return Folder(tree, typed, matches)
    return None


def _matching_paths(tree: Tree, globs: list[str]) -> list[str]:
    """A folder has a separator at the end."""
    is_match = matcher(globs)
    matches: dict[str, None] = {}
    for path in tree.files():
        names = names_below(tree.real, path)
        if is_match(names):
            matches[path] = None
        elif len(names) > 1 and is_match(names[:-1]):
            matches[os.path.join(os.path.dirname(path), "")] = None
    return list(matches)

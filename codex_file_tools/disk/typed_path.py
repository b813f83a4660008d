"""From a path as people and models type it to the file that it means. A name that exists is taken as it is."""

import contextlib
import os
import re
import unicodedata
from pathlib import PurePath
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from codex_file_tools.disk.access import Access
from codex_file_tools.disk.failures import NAME_WIDTH
from codex_file_tools.disk.opening import entries
from codex_file_tools.disk.windows import name_fault
from codex_file_tools.errors import Refusal
from codex_file_tools.wording import clip

_QUOTES = ('""', "''", "``", "<>", "“”", "‘’")
# As compilers and code hosts write a place: a.py:12, a.py:12:5, a.py:12-20, a.py#L12, a.py#L12-L20.
_LINE_SUFFIX = re.compile(r"(?::|#L)(\d{1,9})(?:-L?(\d{1,9})|:\d+)?:?$")
# The shell would have expanded these: $HOME/a.py, ${PWD}/a.py.
_VARIABLE = re.compile(r"\$(?:(HOME|PWD)|\{(HOME|PWD)\})/")
# A drive as Git Bash and WSL write it: /c/a.py, /mnt/c/a.py.
_DRIVE_AS_FOLDER = re.compile(r"^(?:/mnt)?/([A-Za-z])/")
# The slash that a URI has before a Windows drive: /C:/a.py.
_SLASH_BEFORE_DRIVE = re.compile(r"^/(?=[A-Za-z]:)")


class Located(NamedTuple):
    real: str
    # For replies: the caller's own path, tidied. Unlike the real one, it gives away no link's target.
    name: str
    # The line, from 1, that a path such as a.py:12 names, or the first and last of a.py:12-20.
    lines: tuple[int, ...] = ()


def locate(access: Access, path: str, write: bool = False) -> Located:
    """The file that `path` means, which may not exist. The sandbox is asked about the path that is finally used."""
    path = _from_uri(path)
    for reading, lines in ((path, ()), *_tidier_readings(path)):
        if exists(access, spelled := _as_on_disk(access, reading)):
            return Located(access.resolve(spelled, write=write), clip(spelled, NAME_WIDTH), lines)
    _require_possible_name(path)
    return Located(access.resolve(path, write=write), clip(path, NAME_WIDTH))


def locate_for_creation(access: Access, path: str, verbatim: bool) -> Located:
    """Like `locate`, for write_file. A wrong guess would overwrite a file or make a stray one, so it makes none."""
    if not verbatim:
        path = _as_on_disk(access, _from_uri(path))
        readings = [] if exists(access, path) else _tidier_readings(path)
        if readings and _is_likely_meant(access, path, tidy := readings[-1][0]):
            raise Refusal(
                f"Nothing was written: the path {clip(path, NAME_WIDTH)!r} seems to mean {clip(tidy, NAME_WIDTH)!r}. "
                "Give the plain path, or add `verbatim: true` if the file really is to have that name."
            )
    _require_possible_name(path)
    if path.endswith(os.sep):
        raise Refusal(f"{clip(path, NAME_WIDTH)} names a folder. Give a file's path.")
    return Located(access.resolve(path, write=True), clip(path, NAME_WIDTH))


def _require_possible_name(path: str) -> None:
    if os.name == "nt" and (fault := name_fault(path)):
        raise Refusal(f"{clip(path, NAME_WIDTH)!r} is not the path of a regular file: on Windows, {fault}.")


def _from_uri(path: str) -> str:
    if not path.lower().startswith("file:/"):
        return path
    try:
        uri = urlsplit(path, allow_fragments=False)
    except ValueError:
        uri = None
    if uri is None or uri.netloc not in ("", "localhost") or uri.query or "%00" in path:
        raise Refusal(f"{clip(path, NAME_WIDTH)} is not the URI of a file on this machine. Give a plain path.")
    plain = unquote(uri.path, errors="surrogateescape")
    return _SLASH_BEFORE_DRIVE.sub("", plain) if os.name == "nt" else plain


def _tidier_readings(path: str) -> list[tuple[str, tuple[int, ...]]]:
    """`path` with one decoration after another taken off, each time with the lines that it names."""
    readings: list[tuple[str, tuple[int, ...]]] = []
    lines: tuple[int, ...] = ()

    def tidy(reading: str) -> None:
        nonlocal path
        if reading and reading != path and "\0" not in reading:
            path = reading
            readings.append((reading, lines))

    tidy(path.strip())
    # A mention in Codex's prompt, which has quotes after the @ if the name has spaces.
    tidy(path.removeprefix("@"))
    if path[:1] + path[-1:] in _QUOTES:
        tidy(_from_uri(path[1:-1].strip()))
        tidy(path.removeprefix("@"))
    if suffix := _LINE_SUFFIX.search(path):
        lines = tuple(sorted(max(1, int(number)) for number in suffix.groups() if number))
        tidy(path[: suffix.start()])
    if variable := _VARIABLE.match(path):
        start = "~/" if "HOME" in variable.groups() else "./"
        tidy(start + path[variable.end() :])
    if os.name == "nt":
        # The prefix for long paths, as in \\?\C:\a.py, and then the spellings of other shells.
        tidy(path.removeprefix("\\\\?\\"))
        tidy(_SLASH_BEFORE_DRIVE.sub("", path))
        tidy(_DRIVE_AS_FOLDER.sub(r"\1:/", path))
        if path.startswith("~\\"):
            tidy("~/" + path.removeprefix("~\\"))
    else:
        # A space that was escaped for the shell, and then the separators of Windows.
        tidy(path.replace("\\ ", " "))
        tidy(path.replace("\\", "/"))
    tidy(path.replace("%20", " "))
    return readings


def _is_likely_meant(access: Access, path: str, tidy: str) -> bool:
    """Some decorations are also real names: @scope/package, backup-12:30, a%20b."""

    def is_there(place: str) -> bool:
        return exists(access, _as_on_disk(access, place))

    if path == f"@{tidy}" and "/" in tidy:
        folder = tidy.partition("/")[0]
        return not is_there(f"@{folder}") and (folder in ("", "~") or is_there(folder))
    if _LINE_SUFFIX.sub("", path) == tidy:
        has_extension = os.path.splitext(tidy)[1].removeprefix(".").isalnum()
        return has_extension or is_there(tidy)
    if path.replace("%20", " ") == tidy:
        has_twin_folder = is_there(os.path.dirname(tidy)) and not is_there(os.path.dirname(path))
        return has_twin_folder or is_there(tidy)
    return True


def exists(access: Access, path: str) -> bool:
    """False for what the sandbox hides, so that no reply tells whether such a file is there."""
    try:
        _require_possible_name(path)
        return os.path.lexists(access.resolve(path))
    except (Refusal, OSError):
        return False


def _as_on_disk(access: Access, path: str) -> str:
    """`path`, with each name that is not there replaced by the one that looks the same, if there is one."""
    if (path.isascii() and " " not in path) or exists(access, path):
        return path
    found = ""
    for name in PurePath(path).parts:
        if not exists(access, os.path.join(found, name)):
            twins = [entry for entry in _visible_entries(access, found) if _appearance(entry) == _appearance(name)]
            if len(twins) > 1:
                raise Refusal(f"{clip(path, NAME_WIDTH)} could mean {' or '.join(map(ascii, twins))}. Name one.")
            name = twins[0] if twins else name
        found = os.path.join(found, name)
    return path if PurePath(found) == PurePath(path) else found


def _visible_entries(access: Access, folder: str) -> list[str]:
    with contextlib.suppress(Refusal, OSError):
        real = access.resolve(folder or ".")
        return sorted(name for name, _ in entries(real) if access.can_read(os.path.join(real, name)))
    return []


def _appearance(name: str) -> str:
    """One spelling for names that look alike. macOS decomposes accents, and puts a narrow space before AM and PM."""
    # Cf holds the invisible characters, such as a zero-width space.
    visible = (character for character in name if unicodedata.category(character) != "Cf")
    return unicodedata.normalize("NFC", "".join(" " if character.isspace() else character for character in visible))

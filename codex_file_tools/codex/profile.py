"""What Codex says about one call, in `_meta`: its working directory and permissions."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any
from urllib.parse import unquote, urlsplit

from codex_file_tools.codex import CAPABILITY as CAPABILITY
from codex_file_tools.codex.globs import escape_glob, glob_regex
from codex_file_tools.codex.sandbox import Right, Rule, Sandbox
from codex_file_tools.errors import Refusal
from codex_file_tools.wording import clip

_RIGHTS = {"read": Right.READ, "write": Right.WRITE, "deny": Right.DENY}
# What `:minimal` makes readable on Linux. Elsewhere it grants nothing here, which errs on the strict side.
_MINIMAL = ("/bin", "/sbin", "/usr", "/etc", "/lib", "/lib64", "/nix/store", "/run/current-system/sw")
# A backslash escapes the next character, except on Windows, where it separates names.
_WILDCARDS = "*?[{" if os.name == "nt" else "*?[{\\"


class _Unknown(Exception):
    """A form that this version does not know, and that could narrow access."""


def sandbox_state(meta: Mapping[str, Any]) -> Any:
    return meta.get(CAPABILITY, meta.get("codex/sandbox-state"))


def default_roots() -> list[str]:
    """For a client that sends no sandbox state: the start folder, unless that would open the whole disk or home."""
    start = os.path.realpath(os.getcwd())
    is_top = start == os.path.dirname(start)
    is_home = start == os.path.realpath(os.path.expanduser("~"))
    return [] if is_top or is_home else [start]


def sandbox_of(meta: Mapping[str, Any], roots: Sequence[str]) -> Sandbox:
    state = sandbox_state(meta)
    if state is None and "x-codex-turn-metadata" not in meta:
        if not roots:
            raise Refusal(
                "The client sent no sandbox state, and the server started in / or the home folder. "
                "Start it as `codex-file-tools serve --root DIR`."
            )
        hint = f" This client sent no sandbox state, so it is held to the --root folders: {', '.join(roots)}."
        return Sandbox(roots[0], [Rule(root, Right.WRITE) for root in roots], hint=hint)
    try:
        if state is None:
            raise _Unknown("the call carries none")
        return _from_profile(state["permissionProfile"], _absolute(state["sandboxCwd"]))
    except (_Unknown, KeyError, TypeError, AttributeError, ValueError, re.error) as error:
        what = f"no or unknown {error}" if isinstance(error, KeyError) else str(error)
        raise Refusal(
            f"Codex's sandbox state has a form that this server does not know ({clip(what, 200)}), so it refuses "
            "all access. Upgrade codex-file-tools; until then use the shell and apply_patch."
        ) from error


def _absolute(value: str) -> str:
    if value.startswith("file:"):
        uri = urlsplit(value)
        value = unquote(uri.path, errors="surrogateescape")
        if uri.netloc not in ("", "localhost"):
            value = f"\\\\{uri.netloc}{value}"
        elif sys.platform == "win32":
            value = value.lstrip("/")
    if not os.path.isabs(value) or "\0" in value:
        raise _Unknown(f"{value!r} is not an absolute path on this machine")
    return os.path.normpath(value)


def _only(table: Mapping[str, Any], *known: str) -> None:
    """A key that this version does not know could take a right away, unless its value is empty."""
    for key in sorted(table):
        if key not in known and table[key] not in (None, [], {}):
            raise _Unknown(f"key {key!r}")


def _from_profile(profile: Mapping[str, Any], cwd: str) -> Sandbox:
    if profile["type"] in ("disabled", "external"):
        _only(profile, "type", "network")
        return Sandbox(cwd, None)
    if profile["type"] != "managed":
        raise _Unknown(f"profile type {profile['type']!r}")
    _only(profile, "type", "network", "file_system")
    files = profile["file_system"]
    if files["type"] == "unrestricted":
        _only(files, "type")
        return Sandbox(cwd, None)
    if files["type"] != "restricted":
        raise _Unknown(f"file system type {files['type']!r}")
    _only(files, "type", "entries", "glob_scan_max_depth")
    return _from_entries(files.get("entries", ()), cwd)


def _from_entries(entries: Sequence[Mapping[str, Any]], cwd: str) -> Sandbox:
    rules, globs = [], []
    for entry in entries:
        _only(entry, "path", "access", "missing_path_behavior")
        right, place = _RIGHTS[entry["access"]], entry["path"]
        if place["type"] == "glob_pattern" and right == Right.DENY:
            globs += _globs(place["pattern"], cwd)
            continue
        paths = _paths(place, cwd)
        if paths is None:
            # An unknown grant can be left out, but a read entry may be what makes a folder read-only.
            # The kind "unknown" is one that Codex itself does not know, and ignores.
            if right == Right.WRITE or (right == Right.READ and _special_kind(place) == "unknown"):
                continue
            raise _Unknown(f"{entry['access']} entry {place}")
        if _special_kind(place) == "minimal" and right == Right.WRITE:
            right = Right.READ
        rules += [Rule(path, right) for path in paths]
    return Sandbox(cwd, rules, globs, other_drives=_right_on_other_drives(entries))


def _special_kind(place: Mapping[str, Any]) -> str | None:
    return place["value"]["kind"] if place["type"] == "special" else None


def _right_on_other_drives(entries: Sequence[Mapping[str, Any]]) -> Right:
    """On Windows `root` is the working directory's drive. Where no entry narrows it, Codex takes it for all drives."""
    rights = {_RIGHTS[entry["access"]] for entry in entries}
    has_root = any(_special_kind(entry["path"]) == "root" for entry in entries)
    if not has_root or Right.DENY in rights:
        return Right.DENY
    return Right.READ if Right.READ in rights else Right.WRITE


def _paths(place: Mapping[str, Any], cwd: str) -> Sequence[str] | None:
    if place["type"] == "path":
        _only(place, "type", "path")
        return [_absolute(place["path"])]
    if place["type"] != "special":
        return None
    special = place["value"]
    if special["kind"] == "project_roots":
        _only(special, "kind", "subpath")
        return [os.path.normpath(os.path.join(cwd, special.get("subpath") or ""))]
    if special["kind"] not in ("root", "minimal", "tmpdir", "slash_tmp"):
        return None
    _only(special, "kind")
    return _special(special["kind"], cwd)


def _special(kind: str, cwd: str) -> Sequence[str]:
    tmpdir = os.environ.get("TMPDIR", "")
    places: dict[str, Sequence[str]] = {
        "root": [os.path.splitdrive(cwd)[0] + os.sep],
        "minimal": _MINIMAL if sys.platform == "linux" else (),
        "tmpdir": [os.path.normpath(tmpdir)] if os.path.isabs(tmpdir) else [],
        "slash_tmp": ["/tmp"] if os.name == "posix" else [],
    }
    return places[kind]


def _globs(pattern: str, cwd: str) -> list[re.Pattern[str]]:
    """The glob as it is written and with its fixed start resolved, since paths are checked by their real names."""
    if pattern.startswith("codex-project-roots://"):
        pattern = pattern.removeprefix("codex-project-roots://")
    elif "://" in pattern:
        raise _Unknown(f"glob {pattern!r}")
    pattern = os.path.expanduser(pattern)
    before_wildcards = "".join(takewhile(lambda character: character not in _WILDCARDS, pattern))
    fixed = os.path.dirname(before_wildcards)
    # The workspace's own name may hold glob characters; taken literally, they must protect it too.
    if pattern.startswith(cwd + os.sep) and not fixed.startswith(cwd):
        return [glob_regex(pattern), *_globs(pattern.removeprefix(cwd + os.sep), cwd)]
    rest = pattern.removeprefix(fixed).lstrip("/" + os.sep)
    starts = {os.path.normpath(os.path.join(cwd, fixed)), os.path.realpath(os.path.join(cwd, fixed))}
    return [glob_regex(escape_glob(os.path.join(start, "")) + rest) for start in starts]

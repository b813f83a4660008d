"""Globs as a shell reads them, with `**` for any folders and `{a,b}` for choices."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from codex_file_tools.errors import Refusal
from codex_file_tools.wording import clip

# The innermost pair of braces with a comma in it: {py,md}
_CHOICES = re.compile(r"\{([^{},]*,[^{}]*)\}")
_MAX_CHOICES = 200


def has_wildcards(text: str) -> bool:
    return any(sign in text for sign in "*?[") or _CHOICES.search(text) is not None


def spelt_out(glob: str) -> list[str]:
    """`a.{py,md}` as `a.py` and `a.md`."""
    done: list[str] = []
    pending = [glob]
    while pending:
        text = pending.pop(0)
        if choices := _CHOICES.search(text):
            pending += [text[: choices.start()] + choice + text[choices.end() :] for choice in choices[1].split(",")]
        else:
            done.append(text)
        if len(done) + len(pending) > _MAX_CHOICES:
            raise Refusal(f"The glob {clip(glob)} has over {_MAX_CHOICES} choices in braces.")
    return list(dict.fromkeys(done))


class Glob:
    """Matches paths that are given as their names, from the folder in which the glob starts."""

    def __init__(self, choices: Sequence[str]) -> None:
        self._choices = [[part for part in choice.split("/") if part not in ("", ".")] for choice in choices]

    @property
    def depth(self) -> int | None:
        """The most names that a matching path can have, if there is a most."""
        if any("**" in parts for parts in self._choices):
            return None
        return max(map(len, self._choices))

    def matches(self, names: Sequence[str], or_a_folder_above: bool = False) -> bool:
        return any(_matches(parts, names, or_a_folder_above) for parts in self._choices)


class FileFilter:
    """Globs as `rg -g` takes them: one without a slash holds at any depth, and ! excludes."""

    def __init__(self, globs: Sequence[str]) -> None:
        self._wanted = [_at_any_depth(glob) for glob in globs if not glob.startswith("!")]
        self._unwanted = [_at_any_depth(glob[1:]) for glob in globs if glob.startswith("!")]

    def allows(self, *spellings: Sequence[str]) -> bool:
        """Each spelling is the same path, from another folder that the globs may have been written for."""
        if any(glob.matches(names, or_a_folder_above=True) for glob in self._unwanted for names in spellings):
            return False
        return not self._wanted or any(glob.matches(names) for glob in self._wanted for names in spellings)


def _at_any_depth(glob: str) -> Glob:
    return Glob(spelt_out(glob if "/" in glob.rstrip("/") else f"**/{glob}"))


def _matches(parts: Sequence[str], names: Sequence[str], or_a_folder_above: bool) -> bool:
    # All ways of matching are followed at once, so that many `**` cannot make this slow.
    names_used = {0}
    for part in parts:
        if part == "**":
            names_used = set(range(min(names_used), len(names) + 1))
        else:
            # A folder may really be called [id].
            names_used = {
                used + 1
                for used in names_used
                if used < len(names) and (names[used] == part or fnmatchcase(names[used], part))
            }
        if not names_used:
            return False
    return or_a_folder_above or len(names) in names_used

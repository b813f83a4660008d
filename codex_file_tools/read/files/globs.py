"""Globs as a shell reads them, with `**` for any folders and `{a,b}` for choices."""

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence

from codex_file_tools.errors import Refusal
from codex_file_tools.wording import clip

_WILDCARD = re.compile(r"[*?\[]|\{[^{}]*,")
_MAX_CHOICES = 200


def has_wildcards(text: str) -> bool:
    return _WILDCARD.search(text) is not None


def spelt_out(glob: str) -> list[str]:
    """`a.{py,md}` as `a.py` and `a.md`."""
    import bracex

    try:
        return bracex.expand(glob, keep_escapes=True, limit=_MAX_CHOICES)
    except (bracex.ExpansionLimitException, RecursionError):
        raise Refusal(f"The glob {clip(glob)} has over {_MAX_CHOICES} choices in braces.") from None


def matcher(globs: Iterable[str]) -> Callable[[Sequence[str]], bool]:
    """For globs that are spelt out, and a path that is given as its names from the folder in which they start."""
    from wcmatch import glob as wcmatch

    tidy = [posixpath.normpath(glob).lstrip("/") for glob in globs]
    # A folder may really be called [id].
    literal = [glob.replace("[", r"\[") for glob in tidy]
    compiled = wcmatch.compile(tidy + literal, flags=wcmatch.GLOBSTAR | wcmatch.DOTGLOB | wcmatch.FORCEUNIX, limit=0)
    return lambda names: compiled.match("/".join(names))


def and_all_below(globs: Sequence[str]) -> list[str]:
    return [*globs, *(f"{glob}/**" for glob in globs)]


class FileFilter:
    """Globs as `rg -g` takes them: one without a slash holds at any depth, and ! excludes."""

    def __init__(self, globs: Sequence[str]) -> None:
        wanted = _at_any_depth(glob for glob in globs if not glob.startswith("!"))
        unwanted = _at_any_depth(glob[1:] for glob in globs if glob.startswith("!"))
        self._is_wanted = matcher(wanted or ["**"])
        self._is_unwanted = matcher(and_all_below(unwanted))

    def allows(self, *spellings: Sequence[str]) -> bool:
        """Each spelling is the same path, from another folder that the globs may have been written for."""
        return any(map(self._is_wanted, spellings)) and not any(map(self._is_unwanted, spellings))


def _at_any_depth(globs: Iterable[str]) -> list[str]:
    return [choice if "/" in choice.rstrip("/") else f"**/{choice}" for glob in globs for choice in spelt_out(glob)]

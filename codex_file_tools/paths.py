"""Small facts about paths. The gate imports this, so it needs nothing slow."""

import os
import sys


def is_inside(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it, as spelt. A mere common prefix does not count."""
    return _with_separator(path).startswith(_with_separator(folder))


def _with_separator(path: str) -> str:
    return path if not path or path.endswith(os.sep) else path + os.sep


def path_text(data: bytes) -> str:
    """For names that git or `rg` wrote. On Windows, `os.fsdecode` would fail on a byte that is not UTF-8."""
    return data.decode(sys.getfilesystemencoding(), "surrogateescape")

"""Containment of one path in another. The gate imports this, so it needs nothing but `os`."""

import os


def is_inside(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it, as spelt. A mere common prefix does not count."""
    return _with_separator(path).startswith(_with_separator(folder))


def _with_separator(path: str) -> str:
    return path if not path or path.endswith(os.sep) else path + os.sep

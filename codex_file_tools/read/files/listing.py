"""Names for the model: how a path is shown, what a folder holds, and what a glob matches."""

import os
from collections.abc import Sequence

from codex_file_tools.disk.access import Access
from codex_file_tools.disk.opening import entries
from codex_file_tools.page import Page, shortened, size_of
from codex_file_tools.read.query import Query
from codex_file_tools.wording import plural

_LAST_NOTE_BYTES = 60


def shown_name(real: str, access: Access) -> str:
    if real == access.cwd:
        return "."
    return real.removeprefix(os.path.join(access.cwd, "")).replace(os.sep, "/")


def names_below(folder: str, real: str) -> list[str]:
    return real.removeprefix(os.path.join(folder, "")).split(os.sep)


def heading(name: str, page: Page) -> str:
    """The line that names a file. Even the longest name leaves most of a page to the file."""
    return f"[{shortened(name, page.settings.page_bytes // 4)}]"


def readable_entries(real: str, access: Access) -> list[str]:
    """Folders have a slash at the end."""
    names = []
    for name, is_folder in entries(real):
        if access.can_read(os.path.join(real, name)):
            names.append(f"{name}/" if is_folder else name)
    return sorted(names)


def list_folder(real: str, name: str, access: Access, query: Query, page: Page) -> None:
    names = readable_entries(real, access)
    page.note_what_fits(f"[{name} is a folder]" if names else f"[{name} is a folder, and empty]")
    _list(names, query, page)


def list_matches(paths: Sequence[str], glob: str, access: Access, query: Query, page: Page) -> None:
    page.note_what_fits(f"[{glob} matches {plural(len(paths), 'path')}]")
    _list([shown_name(path, access) for path in paths], query, page)


def _list(names: Sequence[str], query: Query, page: Page) -> None:
    first = query.first_line("the list", len(names))
    stop = min(len(names), first + min(query.limit or page.settings.page_lines, page.settings.page_lines))
    index = first
    while index < stop and size_of(names[index]) + _LAST_NOTE_BYTES <= page.bytes_left:
        page.note(names[index])
        index += 1
    if index < len(names):
        page.note_what_fits(f"[{len(names) - index:,} more entries; next offset={index + 1}]")

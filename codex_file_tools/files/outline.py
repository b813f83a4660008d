"""The outline that stands in for the rest of a long file."""

from collections.abc import Iterable

from codex_file_tools.errors import clip, plural
from codex_file_tools.files.page import Page


def add_outline(page: Page, entries: Iterable[tuple[int, int, str]], most: int = 120) -> None:
    """Add (line, depth, title) entries. Where there are too many, the deepest go first."""
    every = list(entries)
    if not every:
        return
    depths = sorted({depth for _, depth, _ in every})[:8]
    kept = sorted(sorted(every, key=lambda entry: entry[1])[:most])
    page.note("[outline]")
    shown = 0
    for line, depth, title in kept:
        if page.bytes_left < 0:
            break
        level = 0 if title.startswith("#") else sum(other < depth for other in depths)
        page.note(f"{line + 1} {' ' * level}{clip(title)}")
        shown += 1
    if shown < len(every):
        page.note(f"[{plural(len(every) - shown, 'more definition')}; use `find`]")

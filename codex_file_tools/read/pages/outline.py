"""The outline that stands in for the rest of a long file."""

from collections.abc import Iterable

from codex_file_tools.page import size_of
from codex_file_tools.wording import clip, plural

_DEEPEST_INDENT = 8
# For the first and the last line, which are no entries.
_NOTE_BYTES = 60


def outline_text(entries: Iterable[tuple[int, int, str]], room: int, most: int) -> str:
    """(line, depth, title) entries in at most `room` bytes. Where there are too many, the deepest go first."""
    shallowest_first = sorted(entries, key=lambda entry: entry[1])
    depths = sorted({depth for _, depth, _ in shallowest_first})
    room -= _NOTE_BYTES
    kept = {}
    for line, depth, title in shallowest_first[:most]:
        # A Markdown heading shows its own depth.
        indent = 0 if title.startswith("#") else min(depths.index(depth), _DEEPEST_INDENT)
        text = f"{line + 1} {' ' * indent}{clip(title)}"
        room -= size_of(text)
        if room < 0:
            break
        kept[line] = text
    if not kept:
        return ""
    rows = ["[outline]", *(kept[line] for line in sorted(kept))]
    if left_out := len(shallowest_first) - len(kept):
        rows.append(f"[{plural(left_out, 'more definition')}; use `find`]")
    return "\n".join(rows)

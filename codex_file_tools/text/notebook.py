"""A Jupyter notebook as its cells, and the way from changed cells back into its JSON.

The view has the cells' sources as they are. All else is folded into marker lines, which cannot be changed.
"""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from codex_file_tools.errors import Refusal
from codex_file_tools.wording import clip, plural

_HEAD = "# %% [notebook, shown as cells; outputs and metadata are folded, and a search shows their matching lines]"
_MARKER = re.compile(r"^(# %% \[(?:notebook|cell|output)\b.*)\n", re.MULTILINE)
_CELL_TYPES = ("code", "markdown", "raw")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_LINE_END = re.compile(r"\r\n?")
_SURROGATE = re.compile("[\ud800-\udfff]")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_BASE64_TYPE = re.compile(r"image/(?!svg)|audio/|video/|application/pdf")
_ESCAPE_BEYOND_ASCII = re.compile(r"\\u(?!00[0-7])[0-9a-fA-F]{4}")
_PUNCTUATION = re.compile(r"[\s,:]*")
_REVEALED_CHARACTERS = 1_500


class _Part(NamedTuple):
    marker: str
    folded: Any
    # The index of a cell. Only a cell's body, the lines below its marker, can be changed.
    cell: int | None = None
    body: str = ""


class Notebook:
    def __init__(self, stored: str) -> None:
        """Raises ValueError unless `stored` is a notebook that the view can stand for."""
        self._stored = stored
        try:
            self._parts = list(_parts(json.loads(stored)))
        except (KeyError, TypeError, AttributeError, RecursionError) as error:
            raise ValueError("not a notebook") from error

    def view(self, reveals: Callable[[str], bool] | None = None) -> str:
        """Folded lines that `reveals` picks are put behind their marker, so that every line keeps its number."""
        return "".join(
            f"{part.marker}{_revealed(part.folded, reveals) if reveals else ''}\n{part.body}" for part in self._parts
        )

    def splices(self, view: str) -> Iterator[tuple[int, int, str]]:
        """The start, end and new text of each `source` in the JSON that must change for it to read as `view`."""
        lead, *pieces = _MARKER.split(view)
        markers, bodies = pieces[::2], pieces[1::2]
        if markers != [part.marker for part in self._parts]:
            raise _only_cells("a `# %% [...]` line would be changed, added or removed")
        if lead or any(part.cell is None and body != part.body for part, body in zip(self._parts, bodies, strict=True)):
            raise _only_cells("text would stand outside any cell")
        cells = _values(self._stored, _members(self._stored, self._stored.index("{"))["cells"].start)
        escapes = self._stored.isascii() and _ESCAPE_BEYOND_ASCII.search(self._stored) is not None
        for part, body in zip(self._parts, bodies, strict=True):
            if part.cell is not None and body != part.body:
                source = _members(self._stored, cells[part.cell].start)["source"]
                yield source.start, source.stop, _source_json(self._stored, source, body, escapes)

    def require_kept_by(self, other: "Notebook") -> None:
        """What is folded was never shown, so a notebook that takes this one's place must still have it."""
        kept = {piece for part in other._parts for piece in _unseen(part)}
        for part in self._parts:
            if not kept.issuperset(_unseen(part)):
                raise Refusal(
                    f"Nothing was written: the notebook would lose the outputs or metadata behind `{clip(part.marker)}`"
                    ". Change its cells with edit_file, or delete the file first."
                )


def _only_cells(what: str) -> Refusal:
    return Refusal(
        f"Nothing was written: {what}. In a notebook only the text within cells can be changed. "
        "To add, remove or move cells, or to change outputs or metadata, use the shell."
    )


def _parts(notebook: Any) -> Iterator[_Part]:
    if not isinstance(notebook["cells"], list):
        raise ValueError("no list of cells")
    yield _Part(_HEAD, _without(notebook, "cells"))
    for index, cell in enumerate(notebook["cells"]):
        source = cell["source"]
        body = "" if source == [] else _LINE_END.sub("\n", "".join(source) + "\n")
        is_text = isinstance(source, str | list) and not _SURROGATE.search(body)
        if cell["cell_type"] not in _CELL_TYPES or not is_text or _MARKER.search(body):
            raise ValueError("a cell that the view cannot hold")
        marker = f"# %% [cell {index + 1}: {cell['cell_type']}]"
        yield _Part(marker, _without(cell, "cell_type", "source", "outputs"), index, body)
        if outputs := cell.get("outputs"):
            failed = ", with an error" if any(output.get("output_type") == "error" for output in outputs) else ""
            # Without a blank line, the marker would count as a comment on the next cell's first definition.
            gap = "" if cell is notebook["cells"][-1] else "\n"
            yield _Part(f"# %% [output folded{failed}]", {"outputs": outputs}, body=gap)


def _without(members: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in members.items() if key not in keys}


def _unseen(part: _Part) -> Iterator[str]:
    """Ids, counters and version numbers are nobody's work."""
    for key, value in _without(part.folded, "id", "execution_count", "nbformat", "nbformat_minor").items():
        if value:
            yield json.dumps([key, value], sort_keys=True)


def _revealed(folded: Any, reveals: Callable[[str], bool]) -> str:
    lines = list(filter(reveals, _folded_lines(folded)))
    text = ""
    for count, line in enumerate(lines):
        if text and len(text) + len(line) > _REVEALED_CHARACTERS:
            return f"{text} [and {plural(len(lines) - count, 'more line')}]"
        text += f" ⏎ {line}"
    return text


def _folded_lines(folded: Any) -> Iterator[str]:
    pending = [("", folded)]
    while pending:
        key, value = pending.pop()
        if isinstance(value, dict):
            pending += reversed(value.items())
        elif isinstance(value, list):
            pending += [(key, item) for item in reversed(value)]
        elif key in ("text", "traceback") or key.startswith("text/"):
            yield from _plain_lines(str(value))
        elif not _BASE64_TYPE.match(key):
            yield from _plain_lines(f"{key}: {value}")


def _plain_lines(text: str) -> list[str]:
    return _SURROGATE.sub("\ufffd", _TERMINAL_COLOUR.sub("", text)).splitlines()


def _values(text: str, opening: int) -> list[slice]:
    """Where the items of the array at `opening` lie, or the keys and values of an object in turn."""
    decoder = json.JSONDecoder()
    found = []
    end = opening + 1
    while (gap := _PUNCTUATION.match(text, end)) and text[gap.end()] not in "]}":
        _, end = decoder.raw_decode(text, gap.end())
        found.append(slice(gap.end(), end))
    return found


def _members(text: str, opening: int) -> dict[str, slice]:
    values = _values(text, opening)
    return {json.loads(text[key]): value for key, value in zip(values[::2], values[1::2], strict=True)}


def _source_json(text: str, old: slice, body: str, escapes: bool) -> str:
    """`body` in the form of the source that is there. A line that stays keeps its spelling."""
    if not body:
        return "[]"
    source = body.removesuffix("\n")
    ending = "\r\n" if "\r\n" in "".join(json.loads(text[old])) else "\n"

    def spelt(string: str) -> str:
        return json.dumps(string.replace("\n", ending), ensure_ascii=escapes)

    if text[old.start] == '"':
        return spelt(source)
    items = _values(text, old.start)
    spellings = {_LINE_END.sub("\n", json.loads(text[item])): text[item] for item in items}
    strings = [spellings.get(line) or spelt(line) for line in _LINE.findall(source) or [""]]
    if not items:
        return f"[{', '.join(strings)}]"
    opening, closing = text[old.start : items[0].start], text[items[-1].stop : old.stop]
    separator = text[items[0].stop : items[1].start] if len(items) > 1 else f",{opening[1:]}"
    return opening + separator.join(strings) + closing

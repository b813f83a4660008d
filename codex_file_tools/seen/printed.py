"""Finding our replies again in what a script printed, which may be escaped, cut or filtered."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from codex_file_tools.text.numbering import numbered_row

# An escape in a JSON string, or a quote that starts or ends one.
_JSON_PART = re.compile(r'\\u[0-9a-fA-F]{4}|\\.|"')
_UNESCAPED = {'"': "\n", "\\n": "\n", "\\t": "\t", "\\r": "\r", "\\b": "\b", "\\f": "\f"}


def readings(outputs: Sequence[str]) -> list[str]:
    """Each output as it stands, and also unescaped, for a script that printed a whole result as JSON."""
    return [*outputs, *(_JSON_PART.sub(_unescape, output) for output in outputs if "\\" in output)]


def printed_lines(texts: Sequence[str], hashes: Mapping[int, int]) -> set[int]:
    """Which lines of a file stand whole in `texts`. `hashes` maps the index of each line in question to its hash.

    A line is recognised by its number, or because no other reads the same, or because it lies in an unbroken run from
    such a line. A mere twin of a printed line is not.
    """
    times = Counter(hashes.values())
    unique = {value: line for line, value in hashes.items() if times[value] == 1}
    found: set[int] = set()
    for text in texts:
        rows = text.split("\n")
        # For each row, the hashes of what it may stand for: itself, or the part after a number.
        meanings = [{hash(row)} for row in rows]
        anchors = []
        for index, row in enumerate(rows):
            if numbered := numbered_row(row, after_a_label=True):
                content, line = hash(numbered.text), numbered.line
                meanings[index].add(content)
                if hashes.get(line) == content:
                    anchors.append((index, line))
            if row.strip():
                anchors += [(index, unique[value]) for value in meanings[index] if value in unique]

        walked: set[tuple[int, int]] = set()
        for anchor_row, anchor_line in anchors:
            for index, line, step in ((anchor_row, anchor_line, 1), (anchor_row - 1, anchor_line - 1, -1)):
                while 0 <= index < len(rows) and (index, line) not in walked and hashes.get(line) in meanings[index]:
                    walked.add((index, line))
                    index, line = index + step, line + step
        found.update(line for _, line in walked)
    return found


def _unescape(found: re.Match[str]) -> str:
    part = found[0]
    if len(part) == len("\\u0000"):
        return chr(int(part.removeprefix("\\u"), 16))
    return _UNESCAPED.get(part, part[-1])

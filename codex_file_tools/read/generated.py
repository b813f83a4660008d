"""The note on an excerpt of a generated file, whose head the model would otherwise never see."""

import re
from collections.abc import Container

from codex_file_tools.text.document import Document
from codex_file_tools.wording import clip

# A licence may stand above the notice.
_HEAD_LINES = 40
_HEAD_WIDTH = 300
_NOTICE = re.compile(
    r"@generated|\bdo not (edit|modify)\b|\b(auto-?|automatically |machine[- ])generated\b"
    r"|^\W*(code |(this )?file (is |was |has been )?)?generated (automatically|by|from|with|file|code)\b",
    re.IGNORECASE,
)


def generated_note(document: Document, shown: Container[int]) -> str:
    """It quotes the notice, which often says how to generate the file again."""
    for index, line in enumerate(document.lines[:_HEAD_LINES]):
        if _NOTICE.search(line[:_HEAD_WIDTH]):
            return "" if index in shown else f"[generated? Line {index + 1} says: {clip(line.strip(), 120)}]"
    return ""

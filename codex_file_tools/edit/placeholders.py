"""A comment that stands in for code, such as "# ... rest unchanged ...". Written to the file, it deletes that code."""

import re
from collections.abc import Iterable

from codex_file_tools.errors import Refusal
from codex_file_tools.wording import clip, plural

# Fewer lines than this are no "rest of the code".
_FEWEST_LOST = 2
_LONGEST = 160
_ELLIPSIS = r"(?:\.\.\.|…)"
_COMMENT = r"(?<![^\s{])(?:#+|//+|/\*+|<!--|--|;+|%+|\(\*|\"{3})"
# A comment, or a line of prose, with an ellipsis at both ends. A comment may also be the ellipsis alone.
_STAND_IN = re.compile(rf"(?:{_COMMENT} *{_ELLIPSIS}(?:.*{_ELLIPSIS})?|^[\[(]?{_ELLIPSIS}.*\w.*{_ELLIPSIS})\W*$")


def refuse_stand_ins(old: Iterable[str], new: Iterable[str]) -> None:
    """Refuse if the lines `new` drop some of the lines `old`, and have a new remark that claims to keep them."""
    new_lines = {line.strip() for line in new}
    remarks = {line for line in new_lines if len(line) <= _LONGEST and _STAND_IN.search(line)}
    old_lines = {line.strip() for line in old} - {""} if remarks else set()
    if remarks - old_lines and (lost := len(old_lines - new_lines)) >= _FEWEST_LOST:
        raise Refusal(
            f'Nothing was written: "{clip(min(remarks - old_lines))}" seems to stand in for text that is to stay, but '
            f"it would be written as it is, and {plural(lost, 'line')} would be lost. Change only the parts that "
            "differ, with edit_file. If the file really is to read that way, add `verbatim: true`."
        )

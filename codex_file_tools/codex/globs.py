"""The glob dialect of Codex's deny rules (Rust's globset), as regular expressions."""

import os
import re

_PART = re.compile(r"(?<![^/])\*\*(?:/|$)|\*+|\[[!^]?\]?[^\]]*\]|\\.|.", re.DOTALL)


def glob_regex(pattern: str) -> re.Pattern[str]:
    """Matches what the glob matches, and all below it. Raises re.error for a malformed glob."""
    parts, open_braces = [], 0
    for part in _PART.findall(pattern.replace("\\", "/") if os.name == "nt" else pattern):
        if part == "**/":
            parts.append("(?:.*/)?")
        elif part[0] == "*":
            parts.append("[^/]*")
        elif part == "?":
            # globset matches one byte, so a run of these may stand for one character beyond ASCII.
            parts.append("(?:[^/]|(?<=[^\\x00-\\x7f]))")
        elif part[0] == "[" and len(part) > 2:
            negated = part[1] in "!^"
            members = re.sub(r"[^\w-]", r"\\\g<0>", part[1 + negated : -1])
            parts.append(f"[{'^' * negated}{members}]")
        elif part == "{" or (part in ",}" and open_braces):
            open_braces += {"{": 1, ",": 0, "}": -1}[part]
            parts.append({"{": "(?:", ",": "|", "}": ")"}[part])
        else:
            parts.append(re.escape(part[-1]))
    return re.compile(f"{''.join(parts)}(?:/.*)?", re.DOTALL | re.IGNORECASE)

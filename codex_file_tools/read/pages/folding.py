"""Folding base64, such as a picture in a notebook. It costs a token for every other character and tells nothing."""

import re

from codex_file_tools.read import tuning

# Older notebooks break their base64 with an escaped newline.
_RUN = re.compile(r"(?:[A-Za-z0-9+/]{60,}+(?:\\n)?)++[A-Za-z0-9+/]*+={0,2}")
_KEPT_CHARACTERS = 16


def folded(line: str) -> str:
    if len(line) < tuning.FOLDED_BASE64:
        return line
    return _RUN.sub(_folded_run, line)


def _folded_run(found: re.Match[str]) -> str:
    run = found[0]
    # A long word or number is no base64, which mixes digits with letters of both cases.
    is_mixed = run != run.lower() and run != run.upper() and any(digit in run for digit in "0123456789")
    if len(run) < tuning.FOLDED_BASE64 or not is_mixed:
        return run
    return f"{run[:_KEPT_CHARACTERS]}…[{len(run):,} characters of base64 folded]"

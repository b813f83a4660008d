"""Names to suggest when a search finds nothing."""

import re
from collections.abc import Sequence
from itertools import islice

from rapidfuzz import fuzz, process

from codex_file_tools.read.dialect import Regex
from codex_file_tools.read.files.secret_files import holds_secrets
from codex_file_tools.read.search.scope import Scope

_NAME = re.compile(r"\w{4,60}")
# The letter of an escape such as \b is no part of the name after it.
_ESCAPE = re.compile(r"\\.")
_FILES = 100
_CHARACTERS_OF_A_FILE = 200_000
_NAMES_FOR_A_WORD = 3
_LEAST_LIKENESS = 77


def near_names(texts: Sequence[str], scope: Scope) -> list[str]:
    """Names that resemble the longest word of a text, if that word occurs nowhere."""
    words = [max(found, key=len) for text in texts if (found := _NAME.findall(_ESCAPE.sub(" ", text)))]
    if not words:
        return []
    # A typo leaves one half intact, so the halves lead to the files that hold the right name.
    halves = [half for word in words for half in (word[: (len(word) + 1) // 2], word[len(word) // 2 :])]
    names: set[str] = set()
    for file in islice(scope.files([Regex("|".join(halves), ignore_case=True)]), _FILES):
        if file.is_named or not holds_secrets(file.real):
            names.update(_NAME.findall(file.document.text, 0, _CHARACTERS_OF_A_FILE))
    near: dict[str, None] = {}
    for word in (word for word in words if word not in names):
        alike = process.extract(
            word,
            sorted(names),
            scorer=fuzz.ratio,
            processor=str.lower,
            limit=_NAMES_FOR_A_WORD,
            score_cutoff=_LEAST_LIKENESS,
        )
        near.update(dict.fromkeys(name for name, _, _ in alike))
    return list(near)

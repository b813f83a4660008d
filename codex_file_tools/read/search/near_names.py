"""Names to suggest when a search finds nothing."""

import re
from collections.abc import Iterable

from rapidfuzz import fuzz, process

_NAME = re.compile(r"\w{3,60}")
# The letter of an escape such as \b is no part of the name after it.
_ESCAPE = re.compile(r"\\.")
_CHARACTERS_LOOKED_AT = 4_000_000
_WORDS_OF_A_TEXT = 3
_NAMES_FOR_A_WORD = 3
_LEAST_LIKENESS = 77


def words_of(text: str) -> list[str]:
    return _NAME.findall(_ESCAPE.sub(" ", text))


def names_in(texts: Iterable[str]) -> set[str]:
    names: set[str] = set()
    room = _CHARACTERS_LOOKED_AT
    for text in texts:
        names.update(found[0] for found in _NAME.finditer(text, 0, room))
        room -= len(text)
        if room <= 0:
            break
    return names


def halves_of(text: str) -> list[str]:
    """Of the longest word. A typo leaves one half intact, so they lead to the files that hold the right name."""
    word = max(words_of(text), key=len, default="")
    if len(word) < 4:
        return []
    return [word[: (len(word) + 1) // 2], word[len(word) // 2 :]]


def near_names(text: str, names: set[str]) -> list[str]:
    """Those of `names` that resemble a word of `text` which is not among them."""
    unknown = [word for word in words_of(text) if word not in names]
    near: list[str] = []
    for word in unknown[:_WORDS_OF_A_TEXT]:
        alike = process.extract(
            word,
            sorted(names),
            scorer=fuzz.ratio,
            processor=str.lower,
            limit=_NAMES_FOR_A_WORD,
            score_cutoff=_LEAST_LIKENESS,
        )
        near += [name for name, _, _ in alike]
    return near

"""Regular expressions as `rg` reads them, run by the `regex` package, whose searches can time out."""

from __future__ import annotations

import re
import time
from typing import TYPE_CHECKING, NamedTuple

from codex_file_tools.errors import Refusal
from codex_file_tools.read import tuning
from codex_file_tools.wording import clip

if TYPE_CHECKING:
    import regex

# What a regex may take to reach its next match, and how that grows with the text.
_SECONDS = 2
_CHARACTERS_PER_SECOND = 4_000_000
# The `regex` package writes out each counted repetition while it compiles, and that cannot time out.
_MAX_WRITTEN_OUT = 100_000

_ESCAPE = r"\\(?:[pPxuUb]\{[\w=:^ -]+\}|[pP]\w|x\w{2}|u\w{4}|U\w{8}|.)"
_COUNT = re.compile(r"\{ *(?:(\d+) *,? *\d*|, *\d+) *\}")
_FLAGS = re.compile(r"\(\?([a-zA-OQ-Z]*)(-[a-zA-Z]+)?[:)]")
_TOKEN = re.compile(f"{_ESCAPE}|{_COUNT.pattern}|{_FLAGS.pattern}|.", re.DOTALL)
_CODE_POINT = re.compile(r"\\[xuU]\{?([0-9a-fA-F]{1,8})\}?")
# Hyphens or a bracket at the start of a class stand for themselves.
_CLASS_OPENING = re.compile(r"\[(\^?)(-+|\]?)")
_CLASS_MEMBER = re.compile(
    rf"\[:(?P<negated>\^?)(?P<posix>[a-z]+):\]|&&|--|~~|\]|(?P<first>{_ESCAPE}|.)(?:-(?![]-])(?P<last>{_ESCAPE}|.))?",
    re.DOTALL,
)
# These are ASCII for `rg`.
_POSIX_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "ascii": r"\x00-\x7f",
    "blank": r"\t ",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r"\t-\r ",
    "upper": "A-Z",
    "word": "0-9A-Za-z_",
    "xdigit": "0-9A-Fa-f",
}
_SET_OPERATIONS = {"&&": "(?:(?={right}){left})", "--": "(?:(?!{right}){left})"}
_SPELT_OTHERWISE = {
    r"\<": r"\m",
    r"\b{start}": r"\m",
    r"\b{start-half}": r"(?<!\w)",
    r"\>": r"\M",
    r"\b{end}": r"\M",
    r"\b{end-half}": r"(?!\w)",
    # The package would read a{e} as a request for fuzzy matching.
    "{": r"\{",
}
_WITHIN_A_LINE = {r"\A": "^", r"\z": "$"}
_CARRIAGE_RETURNS = {"\r", r"\r", r"\U0000000d", r"[\r]", r"[\U0000000d]"}
# Nobody writes these except to cross lines.
_CROSSES_LINES = {"\n", r"\n", r"[\s\S]", r"[\S\s]", r"[\w\W]", r"[\W\w]", r"[\d\D]", r"[\D\d]"}

# Flags for the whole pattern, such as (?i).
_LEADING_FLAGS = re.compile(r"\(\?[a-z]+\)")
# Later flags and references to groups reach from one alternative into the next: a(?i)b|c, (a)|b\1.
_TIES_ALTERNATIVES = re.compile(r"\(\?[a-z-]+\)|\\[1-9gk]|\(\?P=|\(\?\(")
# (?1), (?&name) and (?P>name), which `rg` lacks too.
_RECURSION = re.compile(r"\(\?(?:[+-]?\d|&|P[>&])")
# The end of an error message. It would count in the translated pattern, not in the one that was sent.
_POSITION = re.compile(r" at position \d+.*")


class _Invalid(Exception):
    pass


class _Token(NamedTuple):
    typed: str
    # The same for the `regex` package.
    translated: str


class Match(NamedTuple):
    start: int
    stop: int


class Regex:
    """It finds the lines that `rg` finds, or is refused. Some patterns that `rg` refuses are served as well."""

    def __init__(self, source: str, ignore_case: bool = False, multiline: bool = False) -> None:
        try:
            tokens = _tokens(source)
            _require_supported(tokens)
            self.is_multiline = multiline or any(map(_crosses_lines, tokens))
            self._compiled = self._compile(tokens, ignore_case)
        except _Invalid as why:
            raise Refusal(
                f"The regex `{clip(source)}` is not valid: {why}. Escape it with \\, or use `find` for literal text."
            ) from None
        pattern = "".join(r"\{" if token.typed == "{" else token.typed for token in tokens).replace("\n", r"\n")
        self.for_ripgrep = f"(?i){pattern}" if ignore_case else pattern

    def search(self, text: str, start: int, stop: int, deadline: float) -> Match | None:
        """The first match. Raises TimeoutError if it takes too long, or if the whole search is out of time."""
        allowed = _SECONDS + (stop - start) / _CHARACTERS_PER_SECOND
        seconds = min(allowed, deadline - time.monotonic())
        if seconds <= 0:
            raise TimeoutError
        try:
            found = self._compiled.search(text, start, stop, timeout=seconds)
        except MemoryError:
            raise TimeoutError from None
        return Match(*found.span()) if found else None

    def _compile(self, tokens: list[_Token], ignore_case: bool) -> regex.Pattern[str]:
        import regex

        pattern = "".join(token.translated if self.is_multiline else _within_a_line(token) for token in tokens)
        flags = regex.MULTILINE | (regex.IGNORECASE if ignore_case else 0)
        try:
            return regex.compile(pattern, flags, cache_pattern=False)
        except regex.error as error:
            raise _Invalid(_POSITION.sub("", str(error))) from None
        except (RecursionError, OverflowError, ValueError, KeyError):
            raise _Invalid("it cannot be compiled") from None


def alternatives(source: str) -> list[str]:
    """`(?i)a|b(c|d)` as `(?i)a` and `(?i)b(c|d)`, so that each gets its share of a reply and can be named as a miss."""
    leading = _LEADING_FLAGS.match(source)
    flags = leading[0] if leading else ""
    rest = source.removeprefix(flags)
    try:
        tokens = _tokens(rest)
    except _Invalid:
        return [source]
    parts = [""]
    depth = 0
    for typed, _ in tokens:
        if typed == "|" and depth == 0:
            parts.append("")
        else:
            parts[-1] += typed
            depth += typed.startswith("(") - (typed == ")")
    if not all(parts) or _TIES_ALTERNATIVES.search(rest):
        return [source]
    return [flags + part for part in parts]


def _tokens(source: str) -> list[_Token]:
    if len(source) > tuning.MAX_REGEX_CHARACTERS:
        raise _Invalid(f"it has over {tuning.MAX_REGEX_CHARACTERS:,} characters")
    tokens = []
    position = 0
    while found := _TOKEN.match(source, position):
        typed = found[0]
        if typed == "[":
            # A bracket that opens no class of its own is plain, as in [([].
            try:
                token = _class_at(source, position, nests=True) or _class_at(source, position, nests=False)
            except RecursionError:
                raise _Invalid("its classes are nested too deeply") from None
            if token is None:
                raise _Invalid("a [ is never closed")
        elif _COUNT.fullmatch(typed):
            token = _Token(typed, typed.replace(" ", ""))
        elif _RECURSION.match(source, position):
            raise _Invalid("recursion is not supported")
        else:
            token = _Token(typed, _SPELT_OTHERWISE.get(typed) or _with_code_point(typed))
        tokens.append(token)
        position += len(token.typed)
    return tokens


def _class_at(source: str, start: int, nests: bool) -> _Token | None:
    """None if it is never closed. The package reads nested classes otherwise, so they become look-aheads."""
    opening = _CLASS_OPENING.match(source, start)
    assert opening
    position = opening.end()
    # The members since the last operation, and what that operation makes of them.
    plain, nested = re.escape(opening[2]), list[str]()
    left, operation = "", "{right}"
    while member := _CLASS_MEMBER.match(source, position):
        position = member.end()
        if member["posix"] in _POSIX_CLASSES:
            nested.append(f"[{member['negated']}{_POSIX_CLASSES[member['posix']]}]")
        elif member[0].startswith("[") and nests:
            if (inner := _class_at(source, member.start(), nests)) is None:
                return None
            nested.append(inner.translated)
            position = member.start() + len(inner.typed)
        elif member["first"]:
            plain += "-".join(_class_member(end) for end in member.group("first", "last") if end)
        elif member[0] == "]" and not (nested or left):
            return _Token(source[start:position], f"[{opening[1]}{plain}]")
        elif member[0] == "]" or member[0] in _SET_OPERATIONS:
            choices = [f"[{plain}]", *nested] if plain else nested
            left = operation.format(left=left, right=f"(?>{'|'.join(choices) or '(?!)'})")
            if member[0] == "]":
                return _Token(source[start:position], f"(?:(?!{left})(?s:.))" if opening[1] else left)
            plain, nested, operation = "", [], _SET_OPERATIONS[member[0]]
        else:
            raise _Invalid(f"`{member[0]}` in a class is not supported")
    return None


def _class_member(typed: str) -> str:
    return _with_code_point(typed) if typed.startswith("\\") else re.escape(typed)


def _with_code_point(typed: str) -> str:
    found = _CODE_POINT.fullmatch(typed)
    return f"\\U{found[1].lower():0>8}" if found else typed


def _crosses_lines(token: _Token) -> bool:
    flags = _FLAGS.fullmatch(token.typed)
    return "s" in flags[1] if flags else token.typed in _CROSSES_LINES


def _within_a_line(token: _Token) -> str:
    """A whole file is searched at once, but as with `rg` a match stays within a line."""
    if token.typed.startswith(("[", r"\s", r"\W", r"\D", r"\p", r"\P")):
        return rf"(?:(?!\n){token.translated})"
    return _WITHIN_A_LINE.get(token.typed, token.translated)


def _require_supported(tokens: list[_Token]) -> None:
    # An upper bound. A count on one character adds to the size; one on a group may multiply all of it.
    size, factor = len(tokens), 1
    texts = [token.typed for token in tokens]
    for before, token, after in zip(["", *texts], tokens, [*texts[1:], ""], strict=False):
        is_after_repetition = before in ("?", "+", "*") or _COUNT.fullmatch(before) is not None
        flags = _FLAGS.fullmatch(token.typed)
        if flags and (set(flags[1]) - set("imsu") or set(flags[2] or "") - set("-is")):
            raise _Invalid("the only flags are (?i), (?s) and (?m)")
        if token.typed == "+" and is_after_repetition:
            raise _Invalid("a repetition is repeated")
        if token.translated in _CARRIAGE_RETURNS and after not in ("?", "*"):
            raise _Invalid(r"every line ending is read as \n, so only the shell can look for \r")
        if (count := _COUNT.fullmatch(token.typed)) and count[1]:
            if is_after_repetition or before == ")" or before.startswith("("):
                factor *= int(count[1]) + 1
            else:
                size += int(count[1])
    if size * factor > _MAX_WRITTEN_OUT:
        raise _Invalid("its counted repetitions are too large")

"""What a search looks for: the texts of `find` and the alternatives of `regex`."""

import re
from dataclasses import dataclass
from functools import cached_property

from codex_file_tools.errors import Refusal
from codex_file_tools.read import tuning
from codex_file_tools.read.dialect import Match, Regex, alternatives
from codex_file_tools.read.query import Query
from codex_file_tools.wording import clip

_KEYWORDS = (
    "def|class|fn|fun|func|function|sub|struct|enum|trait|impl|interface|type|module|mod|namespace|record|object"
    "|const|let|var|val|define"
)
# total, def total(, LIMIT =, Cart.total, Cart::total, Cart#total
_NAMES_A_DEFINITION = re.compile(
    rf"(?:(?:\w+ )*(?:{_KEYWORDS}) )?(?P<path>[\w$]+(?:(?:\.#?|::|#)[\w$]+)*[?!]?)(?: ?\(\)?|:| \{{| ?= ?)?"
)
_MODIFIERS = "public|private|protected|internal|static|override"
_DEFINITION_WIDTH = 300
_BETWEEN_NAMES = re.compile(r"\.|::|(?<!\.)#")
_REGEX_SPECIALS = re.compile(r"[][\\.+*?(){}|^$]")


@dataclass(frozen=True, eq=False)
class Pattern:
    # As the model wrote it.
    typed: str
    # `find` shows whole definitions, and `regex` lines.
    is_find: bool
    matcher: str | Regex
    # The name of the definition that this may be asking for, and the containers that it must be in.
    name: str = ""
    parents: tuple[str, ...] = ()
    # Only a file that holds these names, in its text or its path, is searched.
    needs: tuple[str, ...] = ()

    def search(self, text: str, start: int, stop: int, deadline: float) -> Match | None:
        if isinstance(self.matcher, Regex):
            return self.matcher.search(text, start, stop, deadline)
        position = text.find(self.matcher, start, stop)
        return Match(position, position + len(self.matcher)) if position >= 0 else None

    def may_be_defined_by(self, line: str) -> bool:
        """A guess that needs no parsing."""
        return bool(self.name) and self._likely.search(line, 0, _DEFINITION_WIDTH) is not None

    @cached_property
    def _likely(self) -> re.Pattern[str]:
        return re.compile(_likely_definition(self.name))

    def for_definitions(self, only_likely: bool, in_any_class: bool) -> "Pattern":
        """The name alone: for `Cart.total`, which is written nowhere in that way, and `func Get` with a receiver."""
        matcher = Regex(_likely_definition(self.name)) if only_likely else self.name
        parents = () if in_any_class else self.parents
        return Pattern(self.name, True, matcher, self.name, parents, needs=parents)

    @property
    def quoted(self) -> str:
        return f'"{clip(self.typed)}"'.replace("\n", "\\n")


def patterns_of(query: Query) -> tuple[list[Pattern], list[str]]:
    """The patterns, and what is wrong with each regex that cannot be used. One bad regex does not fail the rest."""
    patterns = [_text_pattern(text, query) for text in query.find]
    faults = []
    for source in query.regex:
        try:
            patterns += _regex_patterns(source, query)
        except Refusal as refusal:
            faults.append(str(refusal))
    if not patterns:
        raise Refusal(faults[0])
    return patterns, faults


def _likely_definition(name: str) -> str:
    """A regex, for `re` and `rg` alike, for lines that probably define `name`. It only decides what is parsed first."""
    word = _escaped(name)
    after_keyword = rf"\b(?:{_KEYWORDS}) +(?:\([^)\n]*\) *|self\.)?{word}\b"
    opens_a_body = rf"^[\w \t*&<>:,\[\]]*\b{word}\b.*\{{$"
    starts_the_line = rf"^(?:\w[\w *&<>:]*[ *&:])?{word} *[(:=]"
    after_modifier = rf"^[ \t]*(?:@\w+ )*(?:{_MODIFIERS}) [^=(\n]*\b{word}\b"
    return f"(?m){after_keyword}|{after_modifier}|{opens_a_body}|{starts_the_line}"


def _text_pattern(text: str, query: Query) -> Pattern:
    matcher: str | Regex = text
    if query.ignore_case or query.whole_words:
        matcher = _regex(_escaped(text), query)
    named = _NAMES_A_DEFINITION.fullmatch(text.strip()) if len(text) <= _DEFINITION_WIDTH else None
    if not named:
        return Pattern(text, True, matcher)
    *parents, name = _BETWEEN_NAMES.split(named["path"])
    # JavaScript's Cart.prototype.total is a method of Cart.
    return Pattern(text, True, matcher, name, tuple(parent for parent in parents if parent != "prototype"))


def _regex_patterns(source: str, query: Query) -> list[Pattern]:
    whole = Pattern(source, False, _regex(source, query))
    parts = list(dict.fromkeys(alternatives(source)))
    if parts == [source] or len(parts) * len(query.regex) > tuning.MAX_PATTERNS:
        return [whole]
    return [Pattern(part, False, _regex(part, query)) for part in parts]


def _regex(source: str, query: Query) -> Regex:
    if query.whole_words:
        source = rf"(?:^|\b|\W)(?:{source})(?:$|\b|\W)"
    return Regex(source, query.ignore_case, query.multiline)


def _escaped(text: str) -> str:
    """Unlike `re.escape`, this leaves blanks and line ends alone, which `rg` needs."""
    return _REGEX_SPECIALS.sub(r"\\\g<0>", text)

"""The answers that this package gives. Lines are indexed from 0."""

import enum
from collections.abc import Iterator
from typing import NamedTuple, Protocol

# A hit that lies in no function is shown with the largest enclosing block of at most this many lines.
SMALL_BLOCK = 40
# A lone line is shown with its neighbours if they make up at most this many lines.
SMALL_PARAGRAPH = 12
# Names are looked for this far into a line. Beyond it lies minified code or data.
HEADER_WIDTH = 500
MAX_OUTLINED_LINES = 100_000


class Kind(enum.Enum):
    # Also a CSS rule or an SQL statement: whatever is shown whole, wherever in it the hit lies.
    FUNCTION = enum.auto()
    # A function handed to a call under a name, such as a test case or a route.
    CALLBACK = enum.auto()
    # A class, a module, a section or a plain value.
    CONTAINER = enum.auto()


class Header(NamedTuple):
    """The line that holds a definition's name."""

    # The columns of the name, in characters.
    name: range
    kind: Kind
    # The names of the enclosing containers, outermost first.
    parents: tuple[str, ...] = ()
    # An anonymous function that is bound to a name, or handed to a call.
    is_expression: bool = False


class Block(NamedTuple):
    lines: range
    # False if the lines are a guess, which may have cut the definition.
    is_sure: bool = True


class Preamble(NamedTuple):
    """The comments and decorators that stand directly above a line."""

    start: int
    # Decorators and doc comments belong to what follows. A plain comment may be a heading, a marker or a licence.
    is_certain: bool
    has_decorator: bool = False


class SyntaxProblem(NamedTuple):
    line: int
    description: str


class Structure(Protocol):
    @property
    def has_grammar(self) -> bool: ...

    def header(self, line: int) -> Header | None:
        """The definition whose name stands on this line, if any."""

    def around(self, line: int) -> Block:
        """The definition that holds this line, with its decorators and leading comment; or else a small block."""

    def defined_on(self, line: int) -> Block:
        """For a line with a header: that definition alone, where `around` may give the one that holds it."""

    def preamble(self, line: int) -> Preamble | None:
        """What stands above the definition or statement on this line and goes with it, if a grammar says so."""
        return None

    def outline(self, lines: range) -> Iterator[tuple[int, int, str]]:
        """The line, depth and title of each definition that is not local to a function."""

    def inside_string(self, line: int) -> bool:
        """Whether the line starts inside a string or here-document, so that its indentation is content."""

"""What a language's grammar says of a file: its definitions, its outline and its syntax errors."""

from codex_file_tools.syntax.checking import added_error
from codex_file_tools.syntax.choice import structure
from codex_file_tools.syntax.languages import indent_is_syntax
from codex_file_tools.syntax.model import Block, Header, Kind, Structure, SyntaxProblem
from codex_file_tools.syntax.repeats import added_repeats

__all__ = [
    "Block",
    "Header",
    "Kind",
    "Structure",
    "SyntaxProblem",
    "added_error",
    "added_repeats",
    "indent_is_syntax",
    "structure",
]

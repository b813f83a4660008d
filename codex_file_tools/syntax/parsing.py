"""Running a grammar, within bounds on size and time."""

import importlib
import re
import time
from functools import cache, lru_cache

import tree_sitter

from codex_file_tools.syntax.languages import Language

# A tree takes some 50 times the size of its text. Larger files are generated, or data.
MAX_PARSED_CHARACTERS = 1_000_000
# The YAML grammar counts lines in 16 bits.
MAX_PARSED_LINES = 32_000
# Of processor time, so that a busy machine gives the same answers.
MAX_PARSE_SECONDS = 2.0
_CHUNK_BYTES = 1024
_CACHED_TREES = 4
_LINKS = b"<>|?"
_CHAIN_ENDS = b",;)]}"
_MAX_CHAIN = 1_000

# Three grammars keep what is open in a buffer of 1,024 bytes, and end the process by writing past it.
# Python's needs 384 different indents for that. A backslash carries one on to the next line.
_PYTHON_INDENT = re.compile(rb"[\n\f\0]((?:[ \t]|\\\n)++)")
_MAX_PYTHON_INDENTS = 300
_RUBY_HEREDOC = rb"(?<!['\"])<<[-~]?"
_OVERRUNS = {
    # 254 levels. Each column of an indent can open two, and each `-`, `?` or `:` after it one.
    "YAML": rb"(?m)^(?>[ \t]|.*?[?:-](?=\s)){120}",
    # The names of the open here-documents, and 5 bytes for each open string.
    "Ruby": b"|".join(
        [
            _RUBY_HEREDOC + rb"(?:[\w\x80-\xff]{32}|'[^']{32}|\"[^\"]{32}|`[^`]{32})",
            rb"(?m:^)(?>.*?<<[-~]?[\w\x80-\xff'\"`]){4}",
            rb"(?>#\{[^}]*?(?=#\{)){7}",
        ]
    ),
}


def is_parsable(text: str) -> bool:
    return len(text) <= MAX_PARSED_CHARACTERS and text.count("\n") <= MAX_PARSED_LINES


@cache
def _grammar(language: Language) -> tree_sitter.Language:
    module, function = language.grammar.split(":")
    return tree_sitter.Language(getattr(importlib.import_module(module), function)())


def _is_hazard(language: Language, source: bytes) -> bool:
    if language.name in _OVERRUNS and re.search(_OVERRUNS[language.name], source):
        return True
    if language.name == "Python" and len(set(_PYTHON_INDENT.findall(source))) > _MAX_PYTHON_INDENTS:
        return True
    if language.keys:
        return False
    # `a < a < a ...` can be read in many ways, and undoing thousands of links takes gigabytes in one step.
    others = bytes(byte for byte in range(256) if byte not in _LINKS + _CHAIN_ENDS)
    links = source.translate(bytes.maketrans(_LINKS, b"<" * len(_LINKS)), others)
    return b"<" * _MAX_CHAIN in links


@lru_cache(maxsize=_CACHED_TREES)
def parse(language: Language, source: bytes) -> tree_sitter.Node | None:
    """The root of the tree, or None if the grammar cannot read the source within the bounds."""
    if _is_hazard(language, source):
        return None
    parser = tree_sitter.Parser(_grammar(language))
    deadline = time.thread_time() + MAX_PARSE_SECONDS

    def is_late(*_: object) -> bool:
        return time.thread_time() > deadline

    def read(offset: int, _: tree_sitter.Point) -> bytes:
        # A scanner that looks far ahead reports no progress, and only the end of its input stops it.
        is_stuck = time.thread_time() > deadline + MAX_PARSE_SECONDS / 2
        return b"" if is_stuck else source[offset : offset + _CHUNK_BYTES]

    try:
        tree = parser.parse(read, progress_callback=is_late)
    except ValueError:
        return None
    return None if is_late() else tree.root_node

"""Names and keys that a change defines a second time in one scope."""

import re
from collections.abc import Callable, Hashable, Iterator
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from codex_file_tools.syntax.choice import structure
from codex_file_tools.syntax.definitions import ParsedCode
from codex_file_tools.syntax.languages import Language, file_name, language_of
from codex_file_tools.syntax.model import HEADER_WIDTH, Kind
from codex_file_tools.syntax.naming import Definition
from codex_file_tools.text.diff import gaps
from codex_file_tools.text.document import Document

# So many changed lines are looked at, and so many uses of each name.
_MAX_LINES = _MAX_USES = 500
# What may rightly come again under one name: signatures, blocks that add to an earlier one, and rules of style.
_REPEATABLE = re.compile(
    r"signature|impl_item|interface|namespace|module|table_array|^class$|^declaration$|rule|_statement$|selector"
)
# Python's `@overload`, `@size.setter` and `@f.register`, and Rust's `#[cfg(...)]`.
_SETS_APART = re.compile(r"@.*(?:overload|\.(?:setter|getter|deleter|register))\b|#\[cfg")
# Nodes that only hold a binding, as `const a = 1` does, and are no scope.
_HOLDERS = frozenset(
    {"expression_statement", "lexical_declaration", "variable_declaration"}
    | {"var_spec_list", "var_declaration", "const_declaration", "type_declaration"}
)
_SETTINGS = re.compile(r"\.(?:env|ini|cfg|properties)$|^\.env")
_SETTING = re.compile(r"(?:export +)?([\w.-]+) *[=:]")


class _Binding(NamedTuple):
    name: str
    # Equal for two bindings of a name if the later one hides the earlier.
    scope: Hashable


_Reader = Callable[[int], list[_Binding]]


def added_repeats(before: Document, after: Document) -> Iterator[tuple[str, list[int]]]:
    """Each name with the lines of `after` that define it."""
    read = _reader(after)
    if read is None:
        return
    read, read_before = cache(read), cache(_reader(before) or read)
    namesakes_of = cache(partial(_namesakes, after, read))
    changed = (
        line for gap in gaps(list(before.lines), list(after.lines)) for line in range(gap.new_start, gap.new_end)
    )
    for binding in dict.fromkeys(found for line in islice(changed, _MAX_LINES) for found in read(line)):
        namesakes = namesakes_of(binding.name)
        lines = [line for line, other in namesakes if other == binding]
        if len(lines) > 1 and len(namesakes) > len(_namesakes(before, read_before, binding.name)):
            yield binding.name, lines


def _namesakes(document: Document, read: _Reader, name: str) -> list[tuple[int, _Binding]]:
    uses = re.finditer(rf"{re.escape(name)}(?!\w)", document.text)
    lines = dict.fromkeys(document.line_at(use.start()) for use in islice(uses, _MAX_USES))
    return [(line, binding) for line in lines for binding in read(line) if binding.name == name]


def _reader(document: Document) -> _Reader | None:
    code, language = structure(document), language_of(document)
    if isinstance(code, ParsedCode) and language:
        return lambda line: [one for found in code.bindings(line) if (one := _in_code(document, code, language, found))]
    if _SETTINGS.search(file_name(document).name):
        return lambda line: _in_settings(document, line)
    return None


def _in_settings(document: Document, line: int) -> list[_Binding]:
    found = _SETTING.match(document.lines[line][:HEADER_WIDTH])
    section = document.text.rfind("\n[", 0, document.starts[line])
    return [_Binding(found[1], section)] if found else []


def _in_code(document: Document, code: ParsedCode, language: Language, definition: Definition) -> _Binding | None:
    node, raw = definition.node, definition.node.raw
    name = code.text_of(definition.name.start_byte, definition.name.end_byte).strip("\"'")
    if definition.kind is Kind.CALLBACK or _REPEATABLE.search(node.type) or node.type in language.calls:
        return None
    if name in ("", "_", "<<") or (name == "init" and language.name == "Go"):
        return None
    # `names = names + more` builds on the earlier value.
    is_assignment = "assignment" in node.type
    if is_assignment and re.search(rf"\b{re.escape(name)}\b", code.text_of(definition.name.end_byte, raw.end_byte)):
        return None
    line = definition.name.start_point[0]
    if (preamble := code.preamble(line)) and _SETS_APART.search("\n".join(document.lines[preamble.start : line])):
        return None

    # What else tells two of a name apart: `get` and `set`, an owner, or the parameters where there are overloads.
    lead = code.text_of(raw.start_byte, definition.name.start_byte) if is_assignment or "method" in node.type else ""
    marks = [word for word in re.findall(r"\w+", lead) if is_assignment or word in ("get", "set", "static", "self")]
    marks += (code.text_of(owner.start_byte, owner.end_byte) for owner in definition.owners)
    if language.has_overloads and not definition.is_value:
        marks += code.text_of(raw.start_byte, raw.end_byte).partition("{")[0].split()
    while node.parent and node.parent.type in language.wrappers | _HOLDERS:
        node = node.parent
    return _Binding(name, (node.parent, *marks))

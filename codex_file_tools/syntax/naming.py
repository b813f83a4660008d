"""Whether a node is a definition, and what its name is. One reading of the table serves every language."""

from typing import NamedTuple

import tree_sitter

from codex_file_tools.syntax.languages import Language
from codex_file_tools.syntax.model import Kind
from codex_file_tools.syntax.tree import Node

# The fields that lead to a name, in the words that the grammars share.
_NAME_FIELDS = ("name", "declarator", "key", "left", "property", "pattern", "method", "field")
# The fields that lead to a name's owner: `Class::name`, `object.name`, or a Go receiver's type.
_OWNER_FIELDS = ("scope", "object", "table")
# Nodes that only decorate the name in them: `&name`, `(*name)`, `Name<T>`.
_NAME_HOLDERS = frozenset(
    {"reference_declarator", "parenthesized_declarator", "generic_type", "pointer_type", "reference_type", "user_type"}
)
# Calls that group test cases.
_SUITES = frozenset({b"describe", b"context", b"suite", b"Describe", b"Context", b"namespace"})
# How far below a binding or call its function may lie, as in `const Row = memo(() => {`.
_FUNCTION_DEPTH = 3


class Definition(NamedTuple):
    node: Node
    kind: Kind
    name: tree_sitter.Node
    # Containers that the definition names itself, as `Class::` does.
    owners: tuple[tree_sitter.Node, ...] = ()
    # A constant, a field or a key, as opposed to a class or module.
    is_value: bool = False


class Definitions:
    def __init__(self, language: Language, source: bytes) -> None:
        self._language = language
        self._source = source
        self._known: dict[Node, Definition | None] = {}

    def of(self, node: Node) -> Definition | None:
        if node not in self._known:
            self._known[node] = self._read(node) if node.raw.is_named else None
        return self._known[node]

    def key(self, node: Node) -> Definition | None:
        """A key with its value, however short."""
        is_key = node.type == "pair" or node.type in self._language.keys
        return self._named(node, Kind.CONTAINER, is_value=True) if is_key else None

    def is_in_function(self, node: Node) -> bool:
        language = self._language
        return any(
            outer.type in language.functions or (outer.type in language.anonymous_functions and outer.raw.is_named)
            for outer in node.ancestors()
        )

    def text(self, node: tree_sitter.Node) -> bytes:
        return self._source[node.start_byte : node.end_byte]

    def _read(self, node: Node) -> Definition | None:
        language = self._language
        if node.type in language.functions:
            return self._named(node, Kind.FUNCTION)
        if node.type in language.containers:
            return self._named(node, Kind.CONTAINER)
        if node.type in language.containers_with_body and node.raw.child_by_field_name("body"):
            return self._named(node, Kind.CONTAINER)
        if node.type in language.keys and len(node.lines) > 1:
            return self._named(node, Kind.CONTAINER)
        if node.type in language.values or node.type in language.properties:
            return self._binding(node)
        if node.type in language.calls and len(node.lines) > 1:
            return self._callback(node)
        return None

    def _binding(self, node: Node) -> Definition | None:
        is_local = self.is_in_function(node)
        # In a function, `rows = items.map(item => ...)` is a step of the work and no definition.
        if self._function_in(node, 1 if is_local or node.type in self._language.properties else _FUNCTION_DEPTH):
            return self._named(node, Kind.FUNCTION)
        if is_local or node.type in self._language.properties:
            return None
        return self._named(node, Kind.CONTAINER, is_value=True)

    def _callback(self, node: Node) -> Definition | None:
        function = self._function_in(node, _FUNCTION_DEPTH)
        if not function or len(function.lines) == 1:
            return None
        for part in node.nodes_on(node.first_line, function.raw.start_byte - node.raw.start_byte + node.first_column):
            if part.raw.start_byte >= function.raw.start_byte:
                break
            if "string" in part.type and part.raw.is_named:
                callee = self._source[node.raw.start_byte : part.raw.start_byte].rstrip(b"( ")
                is_suite = not _SUITES.isdisjoint(callee.split(b"."))
                return Definition(node, Kind.CONTAINER if is_suite else Kind.CALLBACK, part.raw)
        return None

    def _function_in(self, node: Node, depth: int) -> Node | None:
        """The anonymous function that the node ends with, give or take closing brackets and short arguments."""
        for child in reversed(node.children):
            if child.last_line < node.last_line - 1:
                break
            if not child.raw.is_named:
                continue
            if child.type in self._language.anonymous_functions:
                return child
            # Lua and Go put even a single value in a list.
            remaining = depth if child.type == "expression_list" else depth - 1
            is_object = child.type in ("object", "array", "table_constructor", "hash")
            if remaining and not is_object and (function := self._function_in(child, remaining)):
                return function
        return None

    def _named(self, node: Node, kind: Kind, is_value: bool = False) -> Definition | None:
        owners = []
        if (receiver := node.raw.child_by_field_name("receiver")) and receiver.named_children:
            owners.append(receiver.named_children[0].child_by_field_name("type") or receiver)
        name = node.raw
        while inner := self._name_in(name):
            if name != node.raw:
                owners += filter(None, map(name.child_by_field_name, _OWNER_FIELDS))
            name = inner
        if name == node.raw:
            return None
        return Definition(node, kind, name, tuple(map(self._innermost_name, owners)), is_value)

    def _innermost_name(self, node: tree_sitter.Node) -> tree_sitter.Node:
        while inner := self._name_in(node):
            if self.text(inner) == b"prototype":
                inner = node.named_children[0]
            node = inner
        return node

    def _name_in(self, node: tree_sitter.Node) -> tree_sitter.Node | None:
        """The child that is the node's name, or holds it."""
        if wanted := self._language.named_by.get(node.type):
            children = (child for child in node.children if child.type in wanted.split())
            return node.child_by_field_name(wanted) or next(children, None)
        if node.type in _NAME_HOLDERS:
            names = (
                child for child in node.named_children if child.type.endswith(("identifier", "declarator", "_type"))
            )
            return next(names, None)
        return next(filter(None, map(node.child_by_field_name, _NAME_FIELDS)), None)

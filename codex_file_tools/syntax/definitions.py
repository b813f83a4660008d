"""The structure of a file that has a grammar."""

import re
from collections.abc import Iterator
from functools import cached_property

from codex_file_tools.syntax.branches import both_sides, first_branches, our_side
from codex_file_tools.syntax.indentation import IndentedText, paragraph
from codex_file_tools.syntax.languages import Language
from codex_file_tools.syntax.model import HEADER_WIDTH, MAX_OUTLINED_LINES, SMALL_BLOCK, Block, Header, Kind, Preamble
from codex_file_tools.syntax.naming import Definition, Definitions
from codex_file_tools.syntax.parsing import parse
from codex_file_tools.syntax.tree import Node
from codex_file_tools.text.document import Document
from codex_file_tools.text.lines import depth_of, indent_of

# Code within a string, whose indentation is no content.
_INTERPOLATIONS = frozenset({"interpolation", "template_substitution", "command_substitution"})
# Nodes that are only a run of statements or keys. Their first line is that of their first member.
_RUNS = frozenset(
    {"block", "statement_list", "statements", "body_statement", "block_mapping", "block_sequence", "block_node"}
    | {"document", "var_spec_list", "import_list"}
)
# Definitions whose name alone says too little: `impl Display for Path`, `[[bin]]`, `@media print`.
_TITLED_BY_LINE = frozenset({"impl_item", "table", "table_array_element", "media_statement", "supports_statement"})
# Comments and decorators are followed for this many lines.
_MAX_PREAMBLE = 300
# A callback of more lines that holds others is a suite by another name.
_MAX_CASE = 150
# Among the lines above a definition: a decorator or an attribute.
_DECORATOR = re.compile(r"\s*(?:@|#?\[)")


def _spanning(one: range, other: range) -> range:
    return range(min(one.start, other.start), max(one.stop, other.stop))


class ParsedCode:
    def __init__(self, document: Document, language: Language, text: str | None = None) -> None:
        """`text` is parsed in place of the document's own, and has the same lines or blank ones."""
        self._text = text
        self._document = document
        self._lines = document.lines
        self._language = language
        self._fallback = IndentedText(document)
        self._named: dict[int, Definition | None] = {}
        self._preambles: dict[int, range | None] = {}
        self._extents: dict[Node, range] = {}

    @cached_property
    def _source(self) -> bytes:
        text = both_sides(self._document.text) if self._text is None else self._text
        return text.encode(errors="replace")

    @cached_property
    def _one_branch(self) -> "ParsedCode | None":
        """The same code with only one side of each merge conflict and `#if`, if it has any."""
        text = our_side(self._document.text)
        if self._language.has_preprocessor:
            text = first_branches(text)
        return None if text == self._document.text else ParsedCode(self._document, self._language, text)

    @cached_property
    def _root(self) -> Node | None:
        root = parse(self._language, self._source)
        return Node(root) if root else None

    @cached_property
    def _definitions(self) -> Definitions:
        return Definitions(self._language, self._source)

    @property
    def has_grammar(self) -> bool:
        return self._root is not None

    def header(self, line: int) -> Header | None:
        if definition := self._named_on(line):
            is_function = definition.kind is not Kind.CONTAINER or definition.node.type in self._language.calls
            is_expression = is_function and definition.node.type not in self._language.functions
            return Header(self._name_columns(definition), definition.kind, self._parents(definition), is_expression)
        return self._fallback.header(line) if self._is_unparsed(line) else None

    def around(self, line: int) -> Block:
        subject = self._below_preamble(line)
        lines, node = self._block_of(subject)
        lines = _spanning(lines, range(line, line + 1))
        if not self._is_unparsed(subject) and not (node and node.raw.has_error):
            return Block(lines)
        if self._one_branch:
            simpler, node = self._one_branch._block_of(subject)
            if node and node.type in self._language.functions:
                lines = _spanning(lines, simpler)
        return Block(_spanning(lines, self._fallback.around(subject).lines), is_sure=False)

    def defined_on(self, line: int) -> Block:
        definition = self._named_on(line)
        if definition and self.around(line).is_sure:
            return Block(self._extent(definition.node))
        return Block(self._fallback.defined_on(line).lines, is_sure=False)

    def preamble(self, line: int) -> Preamble | None:
        if line >= len(self._lines) or not self._lines[line].strip():
            return None
        own = self._named_on(line) or self._starting_on(line)
        above = range(self._extent(own.node).start if own else self._above_preamble(line), line)
        # Go has no mark for a doc comment, but starts it with the name.
        marks = ("/// ", "/**", f"// {self.text_of(*own.name.byte_range)} ") if own else ()
        decorators = [n for n in above if _DECORATOR.match(self._lines[n]) and not self._path_to(n)[0].is_comment]
        # A comment that opens the file may be its licence.
        docs = [n for n in above if own and n and self._lines[n].lstrip().startswith(marks)]
        if not decorators and not docs:
            return Preamble(above.start, is_certain=False) if above else None
        opens_the_file = above.start == 0 or self._lines[above.start - 1].startswith("#!")
        return Preamble(min(decorators + docs) if opens_the_file else above.start, True, bool(decorators))

    def bindings(self, line: int) -> Iterator[Definition]:
        """All that gets its name on this line, with the keys of data and of dictionaries."""
        for node in self._root.nodes_on(line, HEADER_WIDTH) if self._root else ():
            found = self._definitions.of(node) or self._definitions.key(node)
            if found and found.name.start_point[0] == line:
                yield found

    def text_of(self, start_byte: int, end_byte: int) -> str:
        return self._source[start_byte:end_byte].decode(errors="replace")

    def outline(self, lines: range) -> Iterator[tuple[int, int, str]]:
        if not self._root:
            yield from self._fallback.outline(lines)
            return
        if len(lines) > MAX_OUTLINED_LINES:
            return
        previous = -1
        pending = self._root.children[::-1]
        while pending:
            node = pending.pop()
            if node.last_line < lines.start or node.first_line >= lines.stop or node.last_line <= previous:
                continue
            definition = self._definitions.of(node)
            if not definition or definition.kind is Kind.CONTAINER:
                pending += reversed(node.children) if len(node.lines) > 1 or not definition else ()
            if not definition:
                continue
            line = definition.name.start_point[0]
            depth = depth_of(self._lines[line])
            if line in lines and line > previous and not (definition.is_value and depth):
                previous = line
                yield line, depth, self._title(definition)

    def inside_string(self, line: int) -> bool:
        if not self._root:
            return self._fallback.inside_string(line)
        for node in self._root.path_to(line):
            if node.first_line < line and node.type in _INTERPOLATIONS:
                return False
            if node.first_line < line and node.type in self._language.strings:
                return True
        return False

    def _path_to(self, line: int) -> list[Node]:
        return self._root.path_to(line) if self._root else []

    def _is_unparsed(self, line: int) -> bool:
        if not self._root or self._root.raw.is_error:
            return True
        path = self._path_to(line)
        # After an error, the rest of a function may be read as statements of the file itself.
        is_adrift = bool(path) and self._root.raw.has_error and depth_of(self._lines[path[-1].first_line]) > 1
        return is_adrift or any(node.raw.is_error for node in path)

    def _named_on(self, line: int) -> Definition | None:
        """The first definition whose name starts on the line."""
        if line not in self._named:
            nodes = self._root.nodes_on(line, HEADER_WIDTH) if self._root else ()
            definitions = filter(None, map(self._definitions.of, nodes))
            self._named[line] = next((found for found in definitions if found.name.start_point[0] == line), None)
        return self._named[line]

    def _block_of(self, line: int) -> tuple[range, Node | None]:
        """The lines to show for a hit, and the node that they come from."""
        path = self._path_to(line)
        enclosing = list(filter(None, map(self._definitions.of, path)))
        function = next((found for found in enclosing if found.kind is Kind.FUNCTION), None)
        own = self._named_on(line) or self._starting_on(line)
        if own and self._stands_alone(own):
            return self._extent(own.node), own.node
        if own and function is own:
            function = next((found for found in enclosing if found.kind is Kind.FUNCTION and found is not own), own)
        callbacks = [found for found in enclosing if found.kind is Kind.CALLBACK]
        # A route or `page.evaluate("...", () => {` in a test case is a step of that case.
        short = [found for found in callbacks if len(found.node.lines) <= _MAX_CASE]
        callback = short[-1] if short else next(iter(callbacks), None)
        if whole := function or callback:
            return self._extent(whole.node), whole.node
        return self._small_block(line, path)

    def _starting_on(self, line: int) -> Definition | None:
        """A definition that the line belongs to though its name comes later, as after `@Override` or a C type."""
        for node in self._root.nodes_on(line, HEADER_WIDTH) if self._root else ():
            inner = node.children[-1] if node.type in self._language.wrappers and node.children else node
            definition = self._definitions.of(inner)
            if definition and definition.name.start_point[0] > line and node.type != "type_definition":
                return definition
        return None

    def _stands_alone(self, definition: Definition) -> bool:
        """Whether a hit on the name shows just this definition, or rather what it is a small part of."""
        node = definition.node
        outer = [found for found in map(self._definitions.of, node.ancestors()) if found]
        is_in_case = any(found.kind is Kind.CALLBACK and len(found.node.lines) <= _MAX_CASE for found in outer)
        if is_in_case and definition.kind is Kind.CALLBACK:
            return False
        if any(found.kind is Kind.FUNCTION for found in outer):
            return len(node.lines) > 1 and node.type not in self._language.calls
        return len(node.lines) > 1 or not definition.is_value or not depth_of(self._lines[node.first_line])

    def _small_block(self, line: int, path: list[Node]) -> tuple[range, Node | None]:
        """For a line in no named function: the largest small block, up to the nearest container."""
        best, best_node = range(self._above_preamble(line), line + 1), None
        is_in_function = False
        for node in path:
            definition = self._definitions.of(node)
            if node.type in self._language.anonymous_functions and not is_in_function:
                is_in_function = True
                if len(node.lines) > SMALL_BLOCK and not self._is_body_of_suite(node):
                    return self._extent(node), node
            if len(node.lines) > 1 and self._opens_a_line(node) and len(self._trimmed(node)) <= SMALL_BLOCK:
                best, best_node = self._extent(node), node
            if definition and not definition.is_value:
                break
        if len(best) == 1:
            return paragraph(self._lines, line, self._is_lone_line), None
        return best, best_node

    def _opens_a_line(self, node: Node) -> bool:
        """Whether the node is a statement or item with its own first line, not a body or a run of such items."""
        if self._definitions.of(node):
            return True
        if node.first_column > len(indent_of(self._lines[node.first_line])):
            return False
        return node.type not in _RUNS

    def _is_body_of_suite(self, function: Node) -> bool:
        nearest = next(filter(None, map(self._definitions.of, function.ancestors())), None)
        return nearest is not None and nearest.node.first_line == function.first_line

    def _is_lone_line(self, line: int) -> bool:
        """Whether the line is a whole statement, and no function or class."""
        definition = self._named_on(line)
        if definition and (not definition.is_value or len(definition.node.lines) > 1):
            return False
        return not any(
            node.first_line == line and len(node.lines) > 1 and node.type not in _RUNS for node in self._path_to(line)
        )

    def _extent(self, node: Node) -> range:
        """The node's lines, with what wraps it and the comments and decorators above it."""
        if node not in self._extents:
            outer = node
            while outer.parent and outer.parent.type in self._language.wrappers:
                outer = outer.parent
            lines = self._trimmed(outer)
            stop = lines.stop
            # Ruby's grammar puts a here-document after the statement that opens it.
            while stop < len(self._lines) and self.inside_string(stop):
                stop += 1
            self._extents[node] = range(self._above_preamble(lines.start), stop)
        return self._extents[node]

    def _trimmed(self, node: Node) -> range:
        """The node's lines, less the blank lines and comments that some grammars add at its end."""
        depth = depth_of(self._lines[node.first_line])
        last = min(node.last_line, len(self._lines) - 1)
        while last > node.first_line:
            text = self._lines[last]
            if text.strip() and not (depth_of(text) <= depth and self._preamble_on(last)):
                break
            last -= 1
        return range(node.first_line, last + 1)

    def _preamble_on(self, line: int) -> range | None:
        """The lines of the comment or decorator that fills this line, if one does."""
        if line not in self._preambles:
            self._preambles[line] = None
            for node in self._path_to(line):
                is_preamble = node.is_comment or node.type in self._language.decorators
                if is_preamble and self._fills_its_lines(node) and not self._lines[line].startswith("#!"):
                    self._preambles[line] = node.lines
        return self._preambles[line]

    def _fills_its_lines(self, node: Node) -> bool:
        if node.first_column > len(indent_of(self._lines[node.first_line])):
            return False
        following = node.parent.children_on(node.last_line) if node.parent else []
        return all(
            other.is_comment or other.type in self._language.decorators or not other.raw.is_named
            for other in following
            if other.raw.start_byte > node.raw.start_byte
        )

    def _above_preamble(self, line: int) -> int:
        """The first line of the comments and decorators that stand directly above this line."""
        depth, start = depth_of(self._lines[line]), line
        while start > max(0, line - _MAX_PREAMBLE) and (preamble := self._preamble_on(start - 1)):
            # A deeper comment is the last line of the block above.
            if depth_of(self._lines[preamble.start]) > depth + 1:
                break
            start = preamble.start
        return start

    def _below_preamble(self, line: int) -> int:
        """The line that this line is a comment or decorator for, or else the line itself."""
        below = line
        while below < min(len(self._lines), line + _MAX_PREAMBLE) and (preamble := self._preamble_on(below)):
            below = preamble.stop
        is_attached = below < len(self._lines) and self._lines[below].strip() and self._above_preamble(below) <= line
        return below if is_attached else line

    def _name_columns(self, definition: Definition) -> range:
        name = definition.name
        before = self._source[name.start_byte - name.start_point[1] : name.start_byte].decode(errors="replace")
        text = self._definitions.text(name).decode(errors="replace").partition("\n")[0]
        is_quoted = len(text) > 2 and text[0] == text[-1] and text[0] in "\"'`"
        margin = 1 if is_quoted else 0
        return range(len(before) + margin, len(before) + len(text) - margin)

    def _parents(self, definition: Definition) -> tuple[str, ...]:
        names = list(definition.owners)
        for outer in filter(None, map(self._definitions.of, definition.node.ancestors())):
            if outer.kind is Kind.CONTAINER:
                names[:0] = [*outer.owners, outer.name]
        return tuple(self._definitions.text(name).decode(errors="replace").strip("\"'`") for name in names)

    def _title(self, definition: Definition) -> str:
        text = self._lines[definition.name.start_point[0]]
        if definition.node.type in _TITLED_BY_LINE:
            return text[:HEADER_WIDTH].strip().rstrip(" {")
        return text[: self._name_columns(definition).stop].strip()

"""Inline Python that rewrites a file which it names."""

import ast

from codex_file_tools.gate.uses import Use, writing

_PATH_METHODS = {"read_text": "r", "write_text": "w", "read_bytes": "rb", "write_bytes": "wb"}
# Enough for `name = "a.py"; path = Path(name)`, and an end to `a = b; b = a`.
_MOST_STEPS_TO_A_LITERAL = 5


def python_edits(source: str) -> list[Use]:
    """Files that are read and written back, or given literal text. Computed output is a program's own business."""
    try:
        script = _Script(ast.parse(source))
    except (SyntaxError, ValueError):
        return []
    written = {path: modes for path, modes in script.modes.items() if modes & set("wax+")}
    # Our tools never convert an encoding or a line ending.
    converts = len(script.encodings) > 1 or script.sets_newline or "\\r" in source
    writes_a_literal = len(written) == len(script.contents) == 1 and script.contents[0] is not None
    uses = []
    for path, modes in written.items():
        if converts or "b" in modes:
            uses.append(Use("edit_file", path, is_replaceable=False))
        elif "r" in modes:
            # A change across files is left to the shell, as with sed.
            uses.append(Use("edit_file", path, is_replaceable=len(written) == 1))
        elif writes_a_literal:
            uses.append(writing(path, appends="a" in modes))
    return uses


class _Script:
    """What a script's calls say about files."""

    def __init__(self, tree: ast.AST) -> None:
        # For each file, the letters of all the modes in which it is opened.
        self.modes: dict[str, set[str]] = {}
        self.encodings: set[str] = set()
        self.sets_newline = False
        # What each call writes; None if it is computed.
        self.contents: list[str | None] = []

        self._variables: dict[str, ast.expr] = {}
        calls = []
        for node in ast.walk(tree):
            if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
                self._variables[node.targets[0].id] = node.value
            elif isinstance(node, ast.Call):
                calls.append(node)
        for call in calls:
            self._note(call)

    def _note(self, call: ast.Call) -> None:
        name = _called_name(call)
        keywords = {keyword.arg: self._literal(keyword.value) for keyword in call.keywords}
        arguments = [self._literal(argument) for argument in call.args]
        # With the object as first argument, `path.open("w")` reads like `open(path, "w")`.
        if isinstance(call.func, ast.Attribute):
            arguments.insert(0, self._literal(call.func.value))
        path, second, *_ = [*arguments, None, None]
        if name in ("write", "write_text"):
            self.contents.append(second)
        mode = (second or keywords.get("mode") or "r") if name == "open" else _PATH_METHODS.get(name)
        if path and mode:
            self.modes.setdefault(path, set()).update(mode)
            self.encodings.add((keywords.get("encoding") or "utf-8").lower().replace("-", ""))
            self.sets_newline = self.sets_newline or "newline" in keywords

    def _literal(self, node: ast.expr | None) -> str | None:
        for _ in range(_MOST_STEPS_TO_A_LITERAL):
            if isinstance(node, ast.Name):
                node = self._variables.get(node.id)
            elif isinstance(node, ast.Call) and _called_name(node) == "Path" and len(node.args) == 1:
                node = node.args[0]
        return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def _called_name(call: ast.Call) -> str:
    if isinstance(call.func, ast.Attribute):
        return call.func.attr
    return call.func.id if isinstance(call.func, ast.Name) else ""

"""The user's command rules that forbid a read in the shell, or have Codex ask first. They do not apply to read_file.

A rules file is Starlark, whose syntax is a part of Python's. It is parsed here and never run.
"""

import ast
import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from codex_file_tools.codex import layers

# The commands whose work read_file does.
_READERS = {"cat", "head", "tail", "sed", "nl", "grep", "rg", "ls", "type", "gc", "get-content", "select-string"}
_RESTRICTIONS = ("forbidden", "prompt")
# Codex adds such a line for each "don't ask again". A file may have hundreds, which need no parsing.
_PLAIN_ALLOW = re.compile(rb'^prefix_rule\(pattern=\[(?:"(?:[^"\\\n]|\\.)*"(?:, )?)+\], decision="allow"\)\r?$', re.M)

# For each word of a command, what it may be.
_Pattern = list[list[str]]


class ReadRule(NamedTuple):
    """`program` is empty for a file that could not be read, and so may hold any rule."""

    source: Path
    program: str = ""

    def __str__(self) -> str:
        if not self.program:
            return f"{self.source} cannot be read, so it may hold such rules"
        return f"rule on `{self.program}` in {self.source}"


def read_rules(home: Path, project: Path) -> list[ReadRule]:
    """For a session in the folder `project`."""
    folders = [layers.system_folder(), home, *(layer.path.parent for layer in layers.project_layers(home, project))]
    files = [path for folder in folders for path in sorted(folder.glob("rules/*.rules"))]
    found = []
    for path in (*files, layers.requirements_layer().path):
        try:
            patterns = _in_rules_file(path) if path.suffix == ".rules" else _in_requirements(path)
            found += [ReadRule(path, program) for pattern in patterns for program in _readers_in(pattern)]
        except (OSError, ValueError, SyntaxError, RecursionError, MemoryError, LookupError, TypeError, AttributeError):
            found.append(ReadRule(path))
    return list(dict.fromkeys(found))


def _readers_in(pattern: _Pattern) -> Iterator[str]:
    programs, *arguments = pattern
    is_in_place = any(all(word.startswith(("-i", "--in-place")) for word in words) for words in arguments)
    for program in programs:
        # This kind of path splits at both kinds of slash.
        name = PureWindowsPath(program).name.lower().removesuffix(".exe")
        if name in _READERS and not (name == "sed" and is_in_place):
            yield name


def _in_rules_file(path: Path) -> Iterator[_Pattern]:
    """The pattern of each rule that restricts."""
    content = _PLAIN_ALLOW.sub(b"", layers.read_bytes(path))
    if not any(word.encode() in content for word in _RESTRICTIONS):
        return
    tree = ast.parse(content)
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "prefix_rule":
            given = dict(zip(("pattern", "decision"), node.args, strict=False))
            given |= {keyword.arg or "": keyword.value for keyword in node.keywords}
            decision = given.get("decision", None if "" in given else ast.Constant("allow"))
            if not (isinstance(decision, ast.Constant) and decision.value == "allow"):
                yield _pattern(given.get("pattern"), tree)


def _pattern(node: ast.expr | None, tree: ast.Module) -> _Pattern:
    """A word that is computed, as in a loop, may be any word of the file."""
    pattern = []
    for element in node.elts if isinstance(node, ast.List) else [tree]:
        is_literal = all(isinstance(part, ast.Constant | ast.List | ast.Load) for part in ast.walk(element))
        pattern.append(_strings(element) if is_literal else " ".join(_strings(tree)).split())
    return pattern


def _strings(tree: ast.AST) -> list[str]:
    return [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and isinstance(node.value, str)]


def _in_requirements(path: Path) -> Iterator[_Pattern]:
    """An administrator's rules, all of which restrict."""
    rules: Any = layers.table_at(layers.read_layer(path).table, "rules").get("prefix_rules", [])
    for rule in rules:
        yield [word.get("any_of") or [word["token"]] for word in rule["pattern"]]

"""A shell command as pipelines of simple commands, by tree-sitter's Bash grammar."""

import re
from collections.abc import Iterator

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from codex_file_tools.gate.command import Command

# In a bare word: an unescaped *, ?, [ or {, or a leading ~.
_EXPANDS = re.compile(r"(?<!\\)[*?\[{]|^~")


def pipelines(command: str) -> list[list[Command]]:
    """The pipelines that run in sequence; none if the command does not parse. Loops and branches are opaque."""
    parser = Parser(Language(tree_sitter_bash.language()))
    root = parser.parse(command.encode(errors="replace")).root_node
    return [] if root.has_error else list(_sequence(root))


def _text(node: Node) -> str:
    return (node.text or b"").decode()


def _sequence(node: Node) -> Iterator[list[Command]]:
    if node.type in ("program", "list"):
        for child in node.named_children:
            yield from _sequence(child)
    elif node.type == "pipeline":
        # The grammar nests `a && b | c` inside the pipeline's first stage when a redirection is involved.
        found: list[list[Command]] = [[]]
        for child in node.named_children:
            first, *later = list(_sequence(child)) or [[]]
            found[-1] += first
            found += later
        yield from found
    elif node.type == "redirected_statement":
        yield from _redirected(node)
    elif node.type == "command":
        yield [_command(node)]
    elif node.type != "comment":
        yield [Command()]


def _command(node: Node) -> Command:
    command = Command()
    for child in node.named_children:
        if child.type.endswith("_redirect"):
            _redirect(command, child)
        elif child.type != "variable_assignment":
            command.words.append(_word(child))
    return command


def _redirected(node: Node) -> list[list[Command]]:
    body = node.child_by_field_name("body")
    found = list(_sequence(body)) if body else [[Command()]]
    last = found[-1][-1]
    for child in node.named_children:
        if child == body:
            continue
        _redirect(last, child)
        if child.type != "heredoc_redirect":
            continue
        # What follows a here-document's marker on the same line is parsed as a part of it.
        for part in child.named_children:
            if part.type.endswith("_redirect"):
                _redirect(last, part)
            elif part.type == "pipeline" and _text(part).startswith("|"):
                first, *later = _sequence(part)
                found[-1] += first
                found += later
            elif part.type in ("command", "list", "pipeline", "redirected_statement"):
                found += _sequence(part)
            elif not part.type.startswith("heredoc_"):
                last.words.append(_word(part))
    return found


def _redirect(command: Command, node: Node) -> None:
    parts = {child.type: child for child in node.children}
    if node.type == "heredoc_redirect":
        command.typed_input = _here_document(parts)
    elif node.type == "herestring_redirect":
        command.typed_input = _word(node.named_children[-1])
    elif node.type == "file_redirect":
        # In `echo a > file b`, the grammar takes b for a second destination.
        target, *arguments = [_word(child) for child in node.children_by_field_name("destination")] or [None]
        command.words += arguments
        if "<" in parts:
            command.input_file = target
        elif "file_descriptor" not in parts or _text(parts["file_descriptor"]) == "1":
            command.redirects_output = True
            command.output_file = None if ">&" in parts else target
            command.appends = ">>" in parts or "&>>" in parts


def _here_document(parts: dict[str, Node]) -> str | None:
    if "heredoc_body" not in parts:
        return ""
    body = _text(parts["heredoc_body"])
    if "<<-" in parts:
        body = "\n".join(line.lstrip("\t") for line in body.split("\n"))
    is_quoted = _text(parts["heredoc_start"])[0] in "'\"\\"
    is_computed = not is_quoted and any(character in body for character in "$`\\")
    return None if is_computed else body


def _word(node: Node) -> str | None:
    """The word as the program would get it, or None if the shell would compute it."""
    text = _text(node)
    if node.type in ("word", "number"):
        # Outside quotes, a backslash escapes any character.
        return None if _EXPANDS.search(text) else re.sub(r"\\(.)", r"\1", text)
    if node.type == "raw_string":
        return text[1:-1]
    if node.type == "string" and all(child.type == "string_content" for child in node.named_children):
        # Within double quotes, it escapes only these four.
        return re.sub(r'\\([$`"\\])', r"\1", text[1:-1])
    if node.type in ("concatenation", "command_name"):
        parts = [_word(child) for child in node.children]
        return None if None in parts else "".join(filter(None, parts))
    return None

"""Checks on the file that a change results in. Each gives a note for the reply, or none."""

from codex_file_tools.errors import Refusal
from codex_file_tools.syntax import added_error, added_repeats
from codex_file_tools.text.document import Document
from codex_file_tools.text.encoding import declared
from codex_file_tools.wording import clip, line_list, listed

_REPEATS_NAMED = 3


def syntax_note(before: Document | None, after: Document, needs_to_parse: bool) -> str:
    """The model's own error is written and named, since a later call may mend it. One that may be ours is refused."""
    problem = added_error(before, after)
    if problem is None:
        return ""
    line = after.lines[min(problem.line, len(after.lines) - 1)].strip() if after.lines else ""
    where = f'at line {problem.line + 1} ({problem.description}): "{clip(line)}"'
    if after.name.lower().endswith(".ipynb"):
        raise Refusal(
            f"Nothing was written: the notebook would no longer be valid JSON, {where}. Its cells are JSON strings, "
            'so write a quote as \\" and a line break as \\n.'
        )
    if needs_to_parse:
        raise Refusal(
            f"Nothing was written: the result would have a syntax error {where}. Check your text and its place, or add "
            "`verbatim: true` if a later call is to mend it."
        )
    return f"it now has a syntax error {where}"


def repeat_note(before: Document, after: Document) -> str:
    """After a partial read the model may not know the first definition, which the second one silently replaces."""
    repeats = [f"`{clip(name)}` ({line_list(lines)})" for name, lines in added_repeats(before, after)]
    return f"now defined more than once in one scope: {listed(repeats, _REPEATS_NAMED)}" if repeats else ""


def in_declared_encoding(before: Document | None, after: Document) -> tuple[Document, str]:
    """A file that names its own encoding, as Python, XML and HTML can, must be in it after a change too."""
    if after.encoding.bom or after.data.isascii():
        return after, ""
    wanted = declared(after.data, after.name)
    if wanted.codec == after.encoding.codec or (before and declared(before.data, before.name) == wanted):
        return after, ""
    if before and not before.data.isascii():
        return after, f"the file is still in {after.encoding.codec}, whatever it declares; convert it with the shell"
    # All that was there is ASCII, so no byte of it changes.
    data = Document(b"", wanted, after.name).encode(after.encoding.decode(after.data))
    return Document(data, wanted, after.name), f"written in {wanted.codec}, as it declares"

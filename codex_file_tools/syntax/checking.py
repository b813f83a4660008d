"""Whether an edit added a syntax error. A false alarm can stop a good edit, so doubt means silence."""

import textwrap

from codex_file_tools.syntax import exact
from codex_file_tools.syntax.branches import has_conflict, our_side
from codex_file_tools.syntax.choice import structure
from codex_file_tools.syntax.comparison import Comparison
from codex_file_tools.syntax.languages import Language, file_name, language_of
from codex_file_tools.syntax.model import SyntaxProblem
from codex_file_tools.syntax.parsing import is_parsable
from codex_file_tools.syntax.sql import sql_errors
from codex_file_tools.text.document import Document
from codex_file_tools.text.lines import depth_of

# JSON is checked without a tree, so it may be larger than other files. A notebook is checked at any size.
MAX_JSON_CHARACTERS = 16_000_000
# In a file that was already broken, this many changed places are checked on their own.
_MAX_PIECES = 20


def added_error(before: Document | None, after: Document) -> SyntaxProblem | None:
    """The first syntax error that `after` has and `before` had not. `before` is None for a new file."""
    language = language_of(after)
    if before and (not before.text or before.text.isspace()):
        before = None
    if not language:
        return _in_sql(before, after) if file_name(after).suffix == ".sql" else None
    if file_name(after).suffix == ".ipynb":
        problem = None if before and exact.json_error(before.text) else exact.json_error(after.text)
    elif language.name == "JSON":
        problem = _in_json(language, before, after)
    elif not is_parsable(after.text):
        problem = None
    elif language.name == "Python":
        problem = _in_python(language, before, after)
    elif language.name == "TOML":
        problem = _in_toml(language, before, after)
    else:
        problem = _by_grammar(language, before, after)
    if not problem or not after.lines:
        return problem
    line = max(0, min(problem.line, len(after.lines) - 1))
    return None if language.keys and exact.is_template(after, line) else SyntaxProblem(line, problem.description)


def _in_sql(before: Document | None, after: Document) -> SyntaxProblem | None:
    if not is_parsable(after.text) or (before and not is_parsable(before.text)):
        return None
    problems = sql_errors(after)
    old = sql_errors(before) if before and problems else []
    if len(problems) <= len(old):
        return None
    known = {before.lines[problem.line] for problem in old} if before else set()
    return next((problem for problem in problems if after.lines[problem.line] not in known), None)


def _in_json(language: Language, before: Document | None, after: Document) -> SyntaxProblem | None:
    if len(after.text) > MAX_JSON_CHARACTERS or not after.text.strip() or not exact.json_error(after.text):
        return None
    was_strict = not before or not exact.json_error(before.text)
    if was_strict and not exact.allows_comments(after.name):
        return exact.json_error(after.text)
    problem = exact.json_error(exact.as_strict_json(after.text))
    if problem and before and exact.json_error(exact.as_strict_json(before.text)):
        return _by_grammar(language, before, after)
    return problem


def _in_toml(language: Language, before: Document | None, after: Document) -> SyntaxProblem | None:
    problem = exact.toml_error(after.text)
    if problem and before and exact.toml_error(before.text):
        return _by_grammar(language, before, after)
    return problem


def _in_python(language: Language, before: Document | None, after: Document) -> SyntaxProblem | None:
    problem = exact.python_error(after.text)
    if not problem:
        return None
    if (before and exact.python_error(before.text)) or exact.may_be_newer_python(after.text, problem):
        return _by_grammar(language, before, after)
    return problem


def _by_grammar(language: Language, before: Document | None, after: Document) -> SyntaxProblem | None:
    old_text = before.text if before else ""
    if not is_parsable(old_text) or not is_parsable(after.text):
        return None
    # Markers that the edit itself brought in are an error like any other.
    had_conflict = has_conflict(old_text)
    old, new = (our_side(old_text), our_side(after.text)) if had_conflict else (old_text, after.text)
    comparison = Comparison(language, old, new)
    problem = comparison.added_error()
    if not problem and before and not had_conflict and language.name in ("Python", "YAML"):
        return _in_pieces(language, before, after, comparison)
    return problem


def _in_pieces(language: Language, before: Document, after: Document, comparison: Comparison) -> SyntaxProblem | None:
    """Where indentation is syntax, one old error hides all later ones. So each changed block is checked alone."""
    if language.name == "YAML" and not comparison.old_errors:
        return None
    blocks = structure(before)
    for hunk in comparison.hunks[:_MAX_PIECES]:
        # Lines that are only inserted belong with the line above them.
        edges = (hunk.old.start, hunk.old.stop - 1) if hunk.old else (max(0, hunk.old.start - 1),) * 2
        first, last = (blocks.around(min(line, len(before.lines) - 1)).lines for line in edges)
        old_lines = range(min(first.start, last.start), max(first.stop, last.stop))
        new_lines = comparison.after_edit(old_lines)
        old, new = _text_of(before, old_lines), _text_of(after, new_lines)
        if _margin(old) != _margin(new) or blocks.inside_string(old_lines.start):
            continue
        old, new = textwrap.dedent(old), textwrap.dedent(new)
        if language.name == "YAML":
            pieces = Comparison(language, old, new)
            problem = None if pieces.old_errors else pieces.added_error()
        else:
            problem = None if exact.python_error(old, is_whole=False) else exact.python_error(new, is_whole=False)
            if problem and exact.may_be_newer_python(new, problem):
                continue
        if problem:
            return SyntaxProblem(new_lines.start + problem.line, problem.description)
    return None


def _text_of(document: Document, lines: range) -> str:
    stop = min(lines.stop, len(document.lines))
    return document.text[document.starts[min(lines.start, stop)] : document.starts[stop]]


def _margin(text: str) -> int:
    return min((depth_of(line) for line in text.split("\n") if line.strip()), default=0)

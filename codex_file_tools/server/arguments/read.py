"""The arguments of read_file."""

from typing import Any

from codex_file_tools.errors import Refusal
from codex_file_tools.read import tuning
from codex_file_tools.read.query import Query
from codex_file_tools.server.arguments.common import (
    PATH_ALIASES,
    Values,
    flag_of,
    number_of,
    path_of,
    text_of,
    under_our_names,
    unpacked,
)
from codex_file_tools.text.document import with_newlines

_ALIASES = {
    "path": f"{PATH_ALIASES} paths files filepaths",
    "directory": "dir folder",
    "offset": "startline start fromline linestart line firstline",
    "end_line": "end toline lineend lastline",
    "view_range": "range linerange",
    "limit": "maxlines numlines nlines linecount count head headlimit maxresults",
    "tail": "",
    "find": "search query pattern patterns symbol symbols grep",
    "regex": "regexp regexes re e",
    # The flags of `rg`, and their names in other search tools.
    "files_with_matches": "l filesonly",
    "is_regex": "useregex isregexp",
    "ignore_case": "i caseinsensitive insensitive nocase",
    "case_sensitive": "matchcase",
    "whole_words": "w word wordregexp wholeword",
    "multiline": "u",
    "context": "c contextlines",
    "before_context": "b before",
    "after_context": "a after",
    "glob": "g globs include includepattern filepattern",
    "exclude": "excludes excludepattern excludepatterns",
    "line_numbers": "n linenumber",
}
_FLAGS = ("files_with_matches", "is_regex", "ignore_case", "case_sensitive", "whole_words", "multiline")
_COUNTS = ("context", "before_context", "after_context")


def read_arguments(given: Values) -> Query:
    values, unknown = under_our_names(given, _ALIASES)
    ignored = [key for key, value in unknown.items() if value is not False]
    ignored += _drop_unusable(values)
    find, regex = _patterns(values)
    offset, limit = _range(values)
    globs = _texts(values, "glob")
    if not (find or regex):
        ignored += [key for key in (*_FLAGS, *_COUNTS, "exclude") if key in values]
        return Query(_paths_with_globs(values, globs), offset, limit, ignored=ignored)
    return Query(
        _paths(values, default="."),
        offset,
        limit,
        find,
        regex,
        ignore_case=flag_of(values, "ignore_case") or not flag_of(values, "case_sensitive", default=True),
        whole_words=flag_of(values, "whole_words"),
        multiline=flag_of(values, "multiline"),
        context=_context(values),
        files_with_matches=flag_of(values, "files_with_matches"),
        globs=globs + [f"!{glob}" for glob in _texts(values, "exclude")],
        ignored=ignored,
    )


def _drop_unusable(values: dict[str, Any]) -> list[str]:
    """A flag or a count never fails a call: `context` may well hold a sentence. Returns their names."""
    unusable = []
    for keys, value_of in ((_FLAGS, flag_of), (_COUNTS, number_of), (("glob", "exclude"), _texts)):
        for key in keys:
            try:
                value_of(values, key)
            except Refusal:
                unusable.append(key)
                del values[key]
    if "directory" in values and values.setdefault("path", values["directory"]) != values["directory"]:
        unusable.append("directory")
    return unusable


def _range(values: dict[str, Any]) -> tuple[int | None, int | None]:
    span = unpacked(values.get("view_range"))
    if isinstance(span, list) and len(span) == 2:
        values["offset"], values["end_line"] = span
    offset, limit, end, tail = (number_of(values, key) for key in ("offset", "limit", "end_line", "tail"))
    if end is not None and end > 0 and (offset or 1) > 0:
        # The two ends may be swapped.
        offset, end = sorted((offset or 1, end))
        limit = end - offset + 1
    elif tail:
        offset = -abs(tail)
    if limit is not None and limit <= 0:
        return offset or 1, None
    return offset, limit


def _patterns(values: dict[str, Any]) -> tuple[list[str], list[str]]:
    # As in other tools, `regex: true` says how to take the text beside it.
    is_flag = isinstance(values.get("regex"), bool) or ("find" in values and values.get("regex") in ("true", "false"))
    if is_flag:
        values["is_regex"] = values.pop("regex")
    find, regex = _texts(values, "find"), _texts(values, "regex")
    if flag_of(values, "is_regex"):
        find, regex = [], find + regex
    if len(find) + len(regex) > tuning.MAX_PATTERNS:
        raise Refusal(f"`find` and `regex` take at most {tuning.MAX_PATTERNS} texts.")
    return find, regex


def _context(values: Values) -> tuple[int, int] | None:
    both, before, after = (number_of(values, key) for key in ("context", "before_context", "after_context"))
    if both is None and before is None and after is None:
        return None
    return max(0, before or both or 0), max(0, after or both or 0)


def _paths(values: Values, default: str | None = None) -> list[str]:
    if default and values.get("path") in (None, "", []):
        return [default]
    if values.get("path") in (None, []):
        raise Refusal("`path` is missing.")
    paths = [path_of({"path": path}) for path in _items(values, "path")]
    if len(paths) > tuning.MAX_PATHS:
        raise Refusal(f"`path` takes at most {tuning.MAX_PATHS} paths. Name their folder, or use a glob.")
    return list(dict.fromkeys(paths))


def _paths_with_globs(values: Values, globs: list[str]) -> list[str]:
    """Without a search, `glob` asks for the files below `path` that match it."""
    if not globs:
        return _paths(values)
    below = [glob if "/" in glob else f"**/{glob}" for glob in globs]
    return _paths({"path": [f"{path.rstrip('/')}/{glob}" for path in _paths(values, default=".") for glob in below]})


def _texts(values: Values, key: str) -> list[str]:
    texts = (with_newlines(text_of({key: item}, key)) for item in _items(values, key))
    return list(dict.fromkeys(text for text in texts if text.strip("\n")))


def _items(values: Values, key: str) -> list[Any]:
    """One value, or a list of them, which may have come as a JSON string."""
    value = values.get(key, [])
    if isinstance(value, list):
        return value
    sent = unpacked(value)
    is_list_of_texts = isinstance(sent, list) and all(isinstance(item, str) for item in sent)
    # As a text to find, ["name"] is more likely to be code than a list of one.
    if is_list_of_texts and len(sent) > (1 if key == "find" else 0):
        return list(sent)
    return [value]

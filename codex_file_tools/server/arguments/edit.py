"""The arguments of edit_file and write_file."""

import re
from collections.abc import Mapping
from typing import Any

from codex_file_tools.edit.request import Correction, Edit, Place, Write
from codex_file_tools.errors import Refusal
from codex_file_tools.server.arguments.common import (
    PATH_ALIASES,
    Values,
    flag_of,
    number_of,
    path_of,
    plain_key,
    text_of,
    under_our_names,
    unpacked,
)
from codex_file_tools.text.document import with_newlines
from codex_file_tools.wording import clip

MAX_EDITS = 1_000
_FAULTS_NAMED = 20
_WRITE_ALIASES = {"path": PATH_ALIASES, "content": "contents text filetext data body", "overwrite": "", "verbatim": ""}
_EDIT_ALIASES = {
    "path": PATH_ALIASES,
    "old_string": "oldtext oldstr old oldcontent",
    "new_string": "newtext newstr new newcontent replacement replace",
    "replace_all": "all global",
    "through": "",
    "before": "insertbefore",
    "after": "insertafter",
    "append": "",
    "start_at": "",
    "verbatim": "",
    "retry": "",
}
# Other tools' switches for things that we never do. Any other `false` may forbid something, as `overwrite` does.
_HARMLESS_WHEN_FALSE = {
    *("dryrun", "preview", "append", "prepend", "backup", "regex", "isregex", "useregex", "fuzzy"),
    *("ignorecase", "replaceall", "allowmultiple", "executable", "emptyfile", "modifiedbyuser"),
}
_PLACES: tuple[Place, ...] = ("old_string", "before", "after", "append")
# What a retry sends to take an argument off the edit that was kept.
_CLEARED = {"through": "", "start_at": "", "replace_all": False}
_LONE_CR = re.compile(r"\r(?!\n)")
_ENDINGS_ARE_KEPT = "Edits keep the file's own line endings, and see each as \\n. Convert them with the shell."


def write_arguments(given: Values) -> tuple[str, Write]:
    values = _known(given, _WRITE_ALIASES)
    lines = values.get("content")
    if isinstance(lines, list) and lines and all(isinstance(line, str) for line in lines):
        values["content"] = "".join(line if line.endswith("\n") else line + "\n" for line in lines)
    path, content = path_of(values), text_of(values, "content")
    return path, Write(content, flag_of(values, "overwrite", default=True), flag_of(values, "verbatim"))


def edit_arguments(given: Values) -> tuple[str, list[Edit | Correction]]:
    values = _known(given, {**_EDIT_ALIASES, "edits": "changes replacements"})
    path, items = path_of(values), unpacked(values.get("edits"))
    if items in (None, [], ""):
        return path, [_edit_or_correction(values)]
    for key in (*_PLACES, "new_string", "through", "start_at"):
        if values.get(key):
            raise Refusal(f"Give either `edits` or `{key}`, not both: their order would be a guess.")
    items = [items] if isinstance(items, dict) else items
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise Refusal("`edits` must be a list of objects, each with `old_string` and `new_string`.")
    if len(items) > MAX_EDITS:
        raise Refusal(f"`edits` takes at most {MAX_EDITS:,} edits.")
    shared = {key: values[key] for key in ("replace_all", "verbatim", "retry") if key in values}
    edits, faults = [], []
    for number, item in enumerate(items, 1):
        try:
            own = _known(item, _EDIT_ALIASES)
            if own.get("path", path) != path:
                raise Refusal("It names another file; make one call for each file.")
            edits.append(_edit_or_correction(shared | own))
        except Refusal as refusal:
            faults.append(f"Edit {number} of {len(items)} is not valid, so none was applied. {refusal}")
    if faults:
        raise Refusal("\n".join(faults[:_FAULTS_NAMED]))
    return path, edits


def _known(given: Values, aliases: Mapping[str, str]) -> dict[str, Any]:
    """An unknown argument, such as `dryRun`, could change what a write means, so it is refused."""
    values, unknown = under_our_names(given, aliases)
    for key, value in unknown.items():
        if value is not False or plain_key(key) not in _HARMLESS_WHEN_FALSE:
            raise Refusal(
                f"Unknown argument `{clip(key)}`; nothing was written. The arguments are {', '.join(aliases)}."
            )
    return values


def _edit_or_correction(given: Values) -> Edit | Correction:
    # Some models fill in every argument of the schema, with "" or false for those that they do not mean.
    values = {key: value for key, value in given.items() if key == "new_string" or not (value is False or value == "")}
    if isinstance(values.get("append"), str) and not values.get("new_string"):
        # The text to add was given as `append` itself.
        values |= {"new_string": values["append"], "append": True}
    if not flag_of(values, "append"):
        values.pop("append", None)
    if "retry" not in values:
        return _edit(values, is_old_string_empty=given.get("old_string") == "")
    number = 1 if values["retry"] is True else number_of(values, "retry") or 0
    changed: dict[str, Any] = {key: flag_of(values, key) for key in ("replace_all", "verbatim") if key in values}
    changed |= {key: _edit_text(values, key) for key in ("through", "start_at") if key in values}
    fills_in_everything = any(given.get(place) == "" for place in _PLACES)
    if not fills_in_everything:
        changed |= {key: empty for key, empty in _CLEARED.items() if key in given and key not in values}
    if any(place in values for place in _PLACES):
        place = _place_of(values)
        changed |= {"place": place, "anchor": "" if place == "append" else _edit_text(values, place)}
    # Such a model also sends an empty new_string, which would turn the kept edit into a deletion.
    if "new_string" in values and (values["new_string"] or not fills_in_everything):
        changed["new"] = _edit_text(values, "new_string")
    return Correction(number, changed)


def _edit(values: dict[str, Any], is_old_string_empty: bool = False) -> Edit:
    if "through" in values and "start_at" in values and not any(place in values for place in _PLACES):
        # "From this text through that one."
        values["old_string"] = values.pop("start_at")
    place = _place_of(values, is_old_string_empty)
    edit = Edit(
        anchor="" if place == "append" else _edit_text(values, place),
        new=_edit_text(values, "new_string", ' To delete the text, pass "".' if place == "old_string" else ""),
        place=place,
        replace_all=flag_of(values, "replace_all"),
        through=_edit_text(values, "through") if "through" in values else "",
        start_at=_edit_text(values, "start_at") if "start_at" in values else "",
        verbatim=flag_of(values, "verbatim"),
    )
    is_plain_replacement = place == "old_string" and not edit.through
    if is_plain_replacement and edit.anchor == edit.new and values["old_string"] != values["new_string"]:
        raise Refusal(f"The texts differ only in line endings. {_ENDINGS_ARE_KEPT}")
    return edit


def _place_of(values: Values, is_old_string_empty: bool = False) -> Place:
    places = [place for place in _PLACES if place in values]
    if not places:
        problem = "is empty" if is_old_string_empty else "is missing"
        raise Refusal(
            f"`old_string` {problem}. To insert, give `before`, `after` or `append`; to create, use write_file."
        )
    if len(places) > 1:
        raise Refusal(f"Give only one of `{places[0]}` and `{places[1]}`. `start_at` says where to begin looking.")
    return places[0]


def _edit_text(values: Values, key: str, hint: str = "") -> str:
    text = text_of(values, key, hint)
    # A model that removes "\r" means to convert CRLF. Taken for a line break, it would join all lines.
    if _LONE_CR.search(text):
        raise Refusal(f"`{key}` holds a carriage return that ends no CRLF. {_ENDINGS_ARE_KEPT}")
    return with_newlines(text)

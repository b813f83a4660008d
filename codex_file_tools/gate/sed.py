"""`sed -i`, as edits."""

import re

from codex_file_tools.gate.uses import Use

# -i, -i.bak, -Ei, -iE and --in-place, or -E and -r alone.
_FLAG = re.compile(r"-(?P<extended>[Er]*)(?P<in_place>i[Er]?|i\..*)?|--in-place(?:=.*)?")
# s/old/new/ or s/old/new/g with a usual delimiter, which within old and new must be escaped.
_SUBSTITUTION = re.compile(r"s([/|#,:@])(?P<old>(?:\\.|(?!\1).)+)\1(?P<new>(?:\\.|(?!\1).)*)\1(?P<all>g?)")


def sed_edits(arguments: list[str]) -> list[Use]:
    in_place = extended = False
    scripts, files = [], []
    words = iter(arguments)
    for word in words:
        if word in ("-e", "--expression"):
            scripts.append(next(words, ""))
        elif flag := _FLAG.fullmatch(word):
            in_place = in_place or bool(flag["in_place"]) or word.startswith("--in-place")
            extended = extended or bool(flag["extended"]) or flag["in_place"] in ("iE", "ir")
        elif word.startswith("-"):
            return []
        elif word:  # The empty word of macOS's `sed -i ''` is no file.
            files.append(word)
    if not in_place or not files:
        return []
    if not scripts:
        scripts.append(files.pop(0))

    # One change to several files is a rename, which takes our tools a read and an edit of each.
    is_bulk = len(files) > 1 or any(_is_bulk_rewrite(script, extended) for script in scripts)
    return [Use("edit_file", file, is_replaceable=not is_bulk) for file in files]


def _is_regex(pattern: str, extended: bool) -> bool:
    """Whether it is more than text. A dot or an anchor is nearly always meant as text, or changes nothing."""
    operators = "*[\\(){}+?|" if extended else "*[\\"
    # A backslash makes these plain. Without -E, it makes an operator of a bracket, + or ?.
    escapable = "./*[]^$\\|#(){}+?" if extended else "./*[]^$\\|#"
    unescaped = re.sub(rf"\\[{re.escape(escapable)}]", "", pattern)
    return any(operator in unescaped for operator in operators)


def _is_bulk_rewrite(script: str, extended: bool) -> bool:
    """Regex replacement throughout a file, and converting line endings, are beyond our tools."""
    if "\\r" in script:
        return True
    found = _SUBSTITUTION.fullmatch(script)
    if found is None:
        return False
    if found["old"] in ("^", "$"):
        return True
    uses_groups = re.search(r"\\\d", found["new"])
    hits_many_lines = found["all"] or found["old"].endswith(("*$", "+$")) or uses_groups
    return bool(hits_many_lines) and _is_regex(found["old"], extended)

"""Codex's patch format, as uses."""

import re

from codex_file_tools.gate.uses import Use

_HEADING = re.compile(r"^\*\*\* (Add|Update) File: (.*)", re.MULTILINE)
_TOOLS = {"Add": "write_file", "Update": "edit_file"}


def patch_uses(patch: str) -> list[Use]:
    """Nothing for a patch that deletes or moves a file, which our tools cannot do."""
    if "\n*** Delete File: " in patch or "\n*** Move to: " in patch:
        return []
    return [Use(_TOOLS[action], path.strip(), by_patch=True) for action, path in _HEADING.findall(patch)]

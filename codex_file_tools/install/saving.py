"""Writing one of the user's files, and showing what changed."""

import difflib
import os
from pathlib import Path

from codex_file_tools.codex.sandbox import Sandbox
from codex_file_tools.disk.save import locked
from codex_file_tools.errors import Refusal


def save(path: Path, before: bytes, after: bytes, dry_run: bool) -> None:
    """A link stays a link, and the file behind it is changed."""
    real = os.path.realpath(path)
    if not dry_run:
        with locked(real, str(path), Sandbox(os.sep, None), create_folders=True) as target:
            if (target.load() or b"") != before:
                raise Refusal(f"{path} was changed by another program just now. Retry.")
            target.save(after)
    print(f"{'Would change' if dry_run else 'Changed'} {path}{f', a link to {real}' if path.is_symlink() else ''}:")
    # No unchanged lines are shown: the neighbours may hold the user's tokens.
    old, new = (content.decode("utf-8-sig", "replace").splitlines() for content in (before, after))
    for kind, old_start, old_end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal":
            for line in filter(None, old[old_start:old_end]):
                print(f"  -{line}")
            for line in filter(None, new[new_start:new_end]):
                print(f"  +{line}")

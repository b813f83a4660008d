"""Codex's global instructions, while the advice is being put in or taken out."""

import os
from pathlib import Path

from codex_file_tools.errors import Refusal
from codex_file_tools.install import advice_block
from codex_file_tools.install.advice_block import OVERRIDE, PLAIN, content_of, with_block, without_block
from codex_file_tools.install.saving import save


class Instructions:
    """Nothing is written before `save`."""

    def __init__(self, home: Path) -> None:
        self._plain, self._override = home / PLAIN, home / OVERRIDE
        self._before = {self._plain: content_of(self._plain)}
        if os.path.realpath(self._override) != os.path.realpath(self._plain):
            self._before[self._override] = content_of(self._override)
        self._after = {path: without_block(content) for path, content in self._before.items()}

    def add_advice(self) -> None:
        """An override often lasts only a while, so the plain file gets the advice as well."""
        for path, content in self._before.items():
            # In an override with no text of the user's, the advice would hide their plain file.
            if path == self._plain or without_block(content).strip():
                after = with_block(content if path.exists() else None)
                if after != content:
                    _require_editable(path, content)
                self._after[path] = after

    def with_stray_marks(self) -> list[Path]:
        return [path for path, content in self._before.items() if advice_block.has_stray_mark(content)]

    def save(self, dry_run: bool) -> bool:
        changed = [path for path in self._before if self._after[path] != self._before[path]]
        for path in changed:
            save(path, self._before[path], self._after[path], dry_run)
            was_made_by_install = advice_block.is_only_the_block(self._before[path]) and not path.is_symlink()
            if was_made_by_install and not self._after[path] and not dry_run:
                path.unlink()
        return bool(changed)


def _require_editable(path: Path, content: bytes) -> None:
    if b"\0" in content:
        problem = "is not UTF-8, which Codex expects. Save it as UTF-8"
    elif advice_block.has_stray_mark(content):
        problem = "has one of the two marks around our advice without the other. Delete what is left of that block"
    elif path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
        problem = "cannot be written. Allow that"
    else:
        return
    raise Refusal(f"Nothing was changed: {path} {problem} and retry, or add `--advice off`.")

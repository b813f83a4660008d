"""Where the Codex that started this server keeps its files. It does not pass CODEX_HOME on unless the entry says so."""

import os
from pathlib import Path


def announced_home(helper: str = "") -> Path | None:
    """The home, or None if there is no sign that Codex started this process."""
    named = os.environ.get("CODEX_HOME", "")
    # A relative path would lead into the workspace.
    if os.path.isabs(named):
        return Path(named)
    folder = helper_folder(helper)
    return folder.parents[2] if folder else None


def helper_folder(helper: str = "") -> Path | None:
    """Codex makes a folder for its helper programs, such as HOME/tmp/arg0-linux/codex-arg0julGCY, and puts it on PATH.

    `helper` is the path of one of them, if a call has named it.
    """
    for folder in map(Path, (os.path.dirname(helper), *os.get_exec_path())):
        if folder.name.startswith("codex-arg0") and folder.parent.parent.name == "tmp" and folder.is_absolute():
            return folder
    return None

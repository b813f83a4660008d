"""A/B trials through real `codex exec`."""

import re
from pathlib import Path

from codex_file_tools.errors import Refusal

SHIPPED = Path(__file__).with_name("shipped")
# A run's path is shown to the model, so it must not name us. `stats` leaves such runs out.
RUN_FOLDER_PREFIX = "ab-run-"
SCRIPTED_LABEL = "SCRIPTED: no real model took part. This shows the plumbing, and is no evidence of adoption or cost."


def safe_name(name: str, path: Path) -> str:
    """The name of a task or an arm becomes part of a file's name."""
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise Refusal(f"{path}: the name {name!r} may hold only letters, digits, dots, dashes and underscores.")
    return name

"""The CODEX_HOME of an arm, whose global instructions hold our advice or do not.

No setting keeps Codex from reading the AGENTS.md there, and the user's own file is never changed. So an arm that needs
other instructions gets a stand-in: a folder with its own AGENTS.md, and links to the rest.
"""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import platformdirs

from codex_file_tools.errors import Refusal
from codex_file_tools.install.advice_block import OVERRIDE, PLAIN, content_of, has_stray_mark, with_block, without_block

# The user's databases would keep paths into the stand-in, and a new one would index all their old transcripts.
_NOT_LINKED = (PLAIN, OVERRIDE, "*.sqlite*", "sessions", "archived_sessions")


@contextlib.contextmanager
def home_with(advice: bool, home: Path) -> Iterator[Path]:
    """`home` itself if its instructions are the wanted ones."""
    # Codex reads the first of these that holds any text.
    files = [content_of(home / OVERRIDE), content_of(home / PLAIN)]
    users_own = _first_with_text([without_block(content) for content in files])
    if has_stray_mark(users_own):
        raise Refusal(f"The instructions in {home} hold our advice with one of its two marks missing. Delete the rest.")
    wanted = with_block(users_own or None) if advice else users_own
    if wanted.strip() == _first_with_text(files).strip():
        yield home
        return
    # The model sees this path, so it must not name us. In the temporary folder a run could write to it.
    cache = platformdirs.user_cache_path(ensure_exists=True)
    with tempfile.TemporaryDirectory(prefix="ab-home-", dir=cache, ignore_cleanup_errors=True) as folder:
        stand_in = Path(folder).resolve()
        _link_entries(home, stand_in)
        (stand_in / PLAIN).write_bytes(wanted)
        try:
            yield stand_in
        finally:
            if (stand_in / "sessions").is_dir():
                shutil.copytree(stand_in / "sessions", home / "sessions", dirs_exist_ok=True)


def _first_with_text(contents: list[bytes]) -> bytes:
    return next((content for content in contents if content.strip()), b"")


def _link_entries(home: Path, stand_in: Path) -> None:
    """Links, not copies: a login that Codex renews must be renewed in the user's own file."""
    for entry in home.glob("*"):
        if not any(map(entry.match, _NOT_LINKED)):
            try:
                (stand_in / entry.name).symlink_to(entry, target_is_directory=entry.is_dir())
            except OSError as error:
                raise Refusal(
                    f"A trial needs links to the files in {home}, and cannot make one: {error.strerror}. "
                    "On Windows, turn on Developer Mode."
                ) from None

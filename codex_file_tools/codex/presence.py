"""How the gate knows which tools its Codex was given. No file tells of `codex -c`, or of a server that has failed.

Each Codex process has a helper folder of its own, which it removes when it ends. A server holds a file there.
"""

import contextlib
import os
import sys
from collections.abc import Sequence

from codex_file_tools import SERVER_NAME
from codex_file_tools.codex.home import helper_folder

if sys.platform != "win32":
    import fcntl


def announce(tools: Sequence[str]) -> None:
    """This holds until the process ends, in whatever way. If it fails, the gate only blocks nothing."""
    if folder := helper_folder():
        path = folder / ".".join([SERVER_NAME, str(os.getpid()), *tools])
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
        with contextlib.suppress(OSError):
            if sys.platform == "win32":
                os.open(path, flags | os.O_TEMPORARY)
            else:
                fcntl.flock(os.open(path, flags, 0o600), fcntl.LOCK_EX)


def are_served(tools: set[str]) -> set[str]:
    """Those that a running server has announced. All if there is no helper folder to tell."""
    folder = helper_folder()
    if folder is None:
        return tools
    return tools & {word for path in folder.glob(f"{SERVER_NAME}.*") if _is_held(path) for word in path.name.split(".")}


def _is_held(path: os.PathLike[str]) -> bool:
    """Windows deletes the file when its server ends. Elsewhere only the lock goes."""
    if sys.platform != "win32":
        with open(path, "rb") as file, contextlib.suppress(BlockingIOError):
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            return False
    return True

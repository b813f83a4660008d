"""How the gate knows that its Codex runs our server. No file tells of `codex -c`, or of a server that has failed.

Each Codex process has a helper folder of its own, which it removes when it ends. A server holds a file there.
"""

import contextlib
import os
import sys

from codex_file_tools import SERVER_NAME
from codex_file_tools.codex.home import helper_folder

if sys.platform != "win32":
    import fcntl


def announce() -> None:
    """This holds until the process ends, in whatever way. If it fails, the gate only blocks nothing."""
    if folder := helper_folder():
        path, flags = folder / f"{SERVER_NAME}.{os.getpid()}", os.O_WRONLY | os.O_CREAT | os.O_EXCL
        with contextlib.suppress(OSError):
            if sys.platform == "win32":
                os.open(path, flags | os.O_TEMPORARY)
            else:
                fcntl.flock(os.open(path, flags, 0o600), fcntl.LOCK_EX)


def server_is_absent() -> bool:
    """False also if there is no helper folder to tell, as when someone tries the gate by hand."""
    folder = helper_folder()
    return folder is not None and not any(map(_is_held, folder.glob(f"{SERVER_NAME}.*")))


def _is_held(path: os.PathLike[str]) -> bool:
    if sys.platform == "win32":
        return True
    with open(path, "rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False

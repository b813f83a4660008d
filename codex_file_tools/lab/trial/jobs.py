"""What the commands that run tasks share: a scratch folder, and jobs that stop on Ctrl-C."""

import contextlib
import signal
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import platformdirs

from codex_file_tools import COMMAND


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    """Outside the temporary folder, which a run may write to. A SIGTERM cleans up as Ctrl-C does."""
    cache = platformdirs.user_cache_path(COMMAND, appauthor=False, ensure_exists=True)
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with tempfile.TemporaryDirectory(dir=cache, ignore_cleanup_errors=True) as folder:
            yield Path(folder).resolve()
    finally:
        signal.signal(signal.SIGTERM, previous)


@contextlib.contextmanager
def job_pool(jobs: int) -> Iterator[tuple[ThreadPoolExecutor, threading.Event]]:
    """However the block ends, waiting jobs are dropped, and the event tells running ones to end their processes."""
    pool, stop = ThreadPoolExecutor(jobs), threading.Event()
    try:
        yield pool, stop
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)

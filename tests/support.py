"""Helpers shared by the tests and the benchmarks."""

import contextlib
import ctypes
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from codex_file_tools.codex.config import own_command
from codex_file_tools.harness.rpc import McpClient, workspace_meta
from codex_file_tools.server.dispatch import Dispatcher
from codex_file_tools.settings import Settings

REPOSITORY = Path(__file__).resolve().parent.parent
FIXTURES = REPOSITORY / "fixtures"


def _can_make_symlinks():
    """Windows allows it only to some users, and Wine 8 reports success without making one."""
    with tempfile.TemporaryDirectory() as folder, contextlib.suppress(OSError):
        os.symlink("target", Path(folder) / "link")
        return (Path(folder) / "link").is_symlink()
    return False


def not_on_windows(lack):
    """A mark for a test that needs what Windows does not have, such as "FIFOs"."""
    return pytest.mark.skipif(os.name == "nt", reason=f"Windows has no {lack}")


needs_symlinks = pytest.mark.skipif(not _can_make_symlinks(), reason="needs symlinks")
is_wine = os.name == "nt" and hasattr(ctypes.CDLL("ntdll"), "wine_get_version")
needs_code_mode = pytest.mark.skipif(is_wine, reason="Codex's engine for code mode crashes under Wine")
needs_posix_shell = not_on_windows("POSIX shell")


def captured_meta(name, base):
    """A `_meta` captured from real Codex, moved so that its workspace is `base / "my proj"`."""
    text = (FIXTURES / "codex-meta" / f"{name}.json").read_text(encoding="utf-8")
    meta = json.loads(text.replace("file:///home/dev", base.as_uri()).replace("/home/dev", base.as_posix()))
    del meta["progressToken"]
    return meta


def entry(access, path=None, glob=None, **special):
    place = {"type": "special", "value": special}
    if path or glob:
        place = {"type": "path", "path": str(path)} if path else {"type": "glob_pattern", "pattern": glob}
    return {"path": place, "access": access}


def state(cwd, *entries):
    profile = {"type": "managed", "file_system": {"type": "restricted", "entries": [*entries]}, "network": "restricted"}
    return {"permissionProfile": profile, "sandboxCwd": cwd.as_uri()}


def start_server(cwd, *arguments, env=None):
    client = McpClient([*own_command(), *arguments], cwd, env)
    client.hello = client.initialize()
    return client


def cli(*arguments, cwd=None, typed="", **env):
    command = [*own_command(), *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, input=typed, env={**os.environ, **env}, capture_output=True, text=True)


def need_git():
    if not shutil.which("git"):
        pytest.skip("needs git")


def git(folder, *arguments):
    need_git()
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def commit(folder, files, message="change"):
    put(folder, files)
    git(folder, "init", "-q")
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "-m", message)


class Session:
    """The server's whole path from arguments to reply, without the process, in a writable workspace."""

    def __init__(self, root, meta=None, **settings):
        self.root = root
        self.meta = meta or workspace_meta(root)
        self.dispatcher = Dispatcher(Settings(**settings), [])

    def call(self, tool, arguments, meta=None):
        reply = self.dispatcher.call(tool, arguments, meta or self.meta)
        assert "codex-file-tools failed" not in reply.text
        assert len(reply.text.encode()) <= 32_000
        return reply

    def read(self, path="f.txt", **arguments):
        return self.call("read_file", {"path": path, **arguments})

    def edit(self, old, new, path="f.txt", **arguments):
        return self.call("edit_file", {"path": path, "old_string": old, "new_string": new, **arguments})

    def write(self, content, path="f.txt"):
        return self.call("write_file", {"path": path, "content": content})

    def given(self, content, path="f.txt"):
        """A file that exists and was read."""
        put(self.root, {path: content})
        assert not self.read(path, offset=1, limit=250).failed
        return self.root / path

"""Running the Codex binary."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from codex_file_tools.errors import Refusal
from codex_file_tools.harness.app_server import AppServer

_POLL_SECONDS = 0.2
_SECONDS_TO_END = 3


@dataclass(frozen=True)
class Finished:
    """`status` is None if the process was stopped."""

    status: int | None
    output: str
    errors: str
    seconds: float

    def events(self) -> Iterator[dict[str, Any]]:
        for line in self.output.split("\n"):
            with contextlib.suppress(ValueError):
                if isinstance(event := json.loads(line), dict):
                    yield event


def run_bounded(
    command: Sequence[str],
    cwd: Path,
    seconds: float,
    env: Mapping[str, str] | None = None,
    typed: str = "",
    stop: threading.Event | None = None,
) -> Finished:
    """Run a command; at the time limit, or when `stop` is set, end it and all that it started."""
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        source.write(typed.encode())
        source.seek(0)
        began = time.monotonic()
        process = subprocess.Popen(
            command, cwd=cwd, env=env, stdin=source, stdout=output, stderr=errors, start_new_session=True
        )
        status = None
        try:
            while status is None and time.monotonic() - began < seconds and not (stop and stop.is_set()):
                with contextlib.suppress(subprocess.TimeoutExpired):
                    status = process.wait(_POLL_SECONDS)
        finally:
            if status is None:
                _end_tree(process)
        return Finished(status, _text_of(output), _text_of(errors), time.monotonic() - began)


def _text_of(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="replace")


def _end_tree(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
    else:
        # Codex's own children have their own groups, and it ends them when interrupted.
        for ending in (signal.SIGINT, signal.SIGKILL):
            with contextlib.suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
                os.killpg(process.pid, ending)
                process.wait(_SECONDS_TO_END)
    process.wait()


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_toml(key)}={_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_toml, value)) + "]"
    # A JSON string is a TOML string, except that TOML wants DEL escaped.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def merged(*layers: Mapping[str, Any]) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            both_tables = isinstance(value, dict) and isinstance(result.get(key), dict)
            result[key] = merged(result[key], value) if both_tables else value
    return result


@dataclass(frozen=True)
class Codex:
    """`settings` arguments are config tables that apply to one process and are never saved."""

    executable: str
    home: Path

    @classmethod
    def find(cls, given: str | None, home: Path) -> "Codex | None":
        found = shutil.which(given or "codex")
        if given and not found:
            raise Refusal(f"--codex {given} is not a program.")
        return cls(os.path.abspath(found), home) if found else None

    @classmethod
    def required(cls, given: str | None, home: Path) -> "Codex":
        codex = cls.find(given, home)
        if codex is None:
            raise Refusal("Codex is not on PATH. Install it, or pass --codex PATH.")
        return codex

    @property
    def env(self) -> dict[str, str]:
        return {**os.environ, "CODEX_HOME": str(self.home)}

    def version(self) -> str:
        return run_bounded([self.executable, "--version"], Path.cwd(), 60, self.env).output.strip()

    def exec(
        self,
        workspace: Path,
        prompt: str,
        settings: Mapping[str, Any],
        flags: Sequence[str] = (),
        seconds: float = 120,
        stop: threading.Event | None = None,
    ) -> Finished:
        """`flags` come last, so they may end in `resume ID`. The prompt goes by standard input, as plain text."""
        command = [self.executable, "exec", "--json", "--skip-git-repo-check", *_flags(settings), *flags, "-"]
        return run_bounded(command, workspace, seconds, self.env, prompt, stop)

    def sandboxed(self, state: Mapping[str, Any], command: Sequence[str]) -> list[str]:
        return [self.executable, "sandbox", "--sandbox-state-json", json.dumps(state), "--", *command]

    def app_server(self, workspace: Path, settings: Mapping[str, Any]) -> AppServer:
        """Codex as an editor runs it. Use it in a `with` statement."""
        return AppServer([self.executable, "app-server", *_flags(settings)], workspace, self.env)

    def hooks(self, workspace: Path, settings: Mapping[str, Any]) -> list[dict[str, Any]]:
        """Codex's own list of hooks, each with the key and hash under which it is trusted."""
        with self.app_server(workspace, settings) as server:
            listing = server.request("hooks/list", {"cwds": [str(workspace)]})
        return [hook for folder in listing["data"] for hook in folder["hooks"]]


def _flags(settings: Mapping[str, Any]) -> list[str]:
    flags = []
    for key, value in settings.items():
        flags += ["-c", f"{key}={_toml(value)}"]
    return flags

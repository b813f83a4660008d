"""Whether our tools are there in this session, and would do the job. The gate blocks nothing else."""

import os
from functools import cached_property
from pathlib import Path

from codex_file_tools.codex import config, installed
from codex_file_tools.codex.config import Edits, Options
from codex_file_tools.codex.presence import are_served
from codex_file_tools.codex.profile import CAPABILITY, sandbox_of
from codex_file_tools.codex.sandbox import Sandbox
from codex_file_tools.codex.transcript import UNKNOWN_TURN, are_declared, latest_turn
from codex_file_tools.errors import Refusal
from codex_file_tools.gate.uses import Use
from codex_file_tools.paths import is_inside
from codex_file_tools.server.aside import ALL_TOOLS, offer
from codex_file_tools.text.encoding import detect

# max_edit_megabytes is at least 1. Below that size the settings, which are slow to load, cannot matter.
_LOWEST_SIZE_LIMIT = 1 << 20
_SAMPLE_BYTES = 64_000
_ANY_WRITE_PERMISSION = 0o222


class Coverage:
    """`given_server` is the edits choice of a server that Codex got on its command line, and not from a file."""

    def __init__(self, project: str, transcript: str | None, given_server: Edits | None, in_session: bool) -> None:
        self._project = project
        # A hook cannot tell whether a thread with no transcript is one that the server serves.
        self._turn = (latest_turn(transcript) or UNKNOWN_TURN) if in_session else None
        self._transcript = transcript
        self._given_server = given_server

    def covers(self, use: Use) -> bool:
        real = os.path.realpath(use.path)
        if not use.is_replaceable or not is_inside(real, self._project) or use.tool not in self._tools:
            return False
        if os.path.exists(real) and not _is_text_file(real):
            return False
        return self._may_read(use) if use.is_read else self._may_write(use)

    @cached_property
    def _tools(self) -> set[str]:
        """The tools that are offered whichever profile is in use."""
        home, project = config.codex_home(), Path(self._project)
        tools = set(ALL_TOOLS)
        choices = set()
        if self._given_server:
            # A trial does not start unless its server offers reads, whichever hooks and rules there are.
            choices.add(Options(self._given_server, reads="on"))
        else:
            if self._turn is not None:
                # One Codex process may run many threads, and have the server switched off in one of them.
                tools = are_declared(are_served(tools), self._transcript or "")
            for files in installed.possible_layers(home, project):
                server = installed.find_server(home, files)
                if server is None or not all(file.is_readable for file in files):
                    return set()
                tools -= set(installed.switched_off(server))
                choices.add(config.serve_flags(server.entry))
        return tools.intersection(*(offer(options, home, project, self._turn).tools for options in choices))

    @cached_property
    def _sandbox(self) -> Sandbox | None:
        """None outside a session. A hook is told nothing of the sandbox, but the transcript has it."""
        if self._turn is None:
            return None
        state = {"permissionProfile": self._turn.permission_profile, "sandboxCwd": self._project}
        try:
            return sandbox_of({CAPABILITY: state}, [])
        except Refusal:
            # The server refuses all access under a profile that it does not understand.
            return Sandbox(self._project, [])

    def _may_read(self, use: Use) -> bool:
        return self._sandbox is None or _allows(self._sandbox, use)

    def _may_write(self, use: Use) -> bool:
        # Where the user can be asked to widen the sandbox, the native route stays open.
        if self._sandbox is None or not _allows(self._sandbox, use):
            return False
        size = use.typed_bytes
        if os.path.exists(use.path):
            status = os.stat(use.path)
            if not status.st_mode & _ANY_WRITE_PERMISSION:
                return False
            size += status.st_size
        return size <= _LOWEST_SIZE_LIMIT or size <= _size_limit()


def _allows(sandbox: Sandbox, use: Use) -> bool:
    try:
        sandbox.resolve(use.path, write=not use.is_read)
    except Refusal:
        return False
    return True


def _is_text_file(path: str) -> bool:
    """By the tools' own judgement."""
    if not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as file:
            detect(file.read(_SAMPLE_BYTES), path)
    except (OSError, Refusal):
        return False
    return True


def _size_limit() -> int:
    from codex_file_tools.settings import load_settings

    return load_settings().max_edit_bytes

"""What a person does with Codex, for the tests of the installer and the gate."""

import contextlib
import socket
import subprocess

from codex_file_tools.harness.binary import merged
from codex_file_tools.harness.scripted import OFFLINE, scripted_model

WITH_PLUGINS = {"features": {"plugins": True}}
# On a busy machine, Codex would send its first request before the server has listed its tools.
PATIENT = {"mcp_optional_startup_grace_ms": 60_000}


def trust_hooks(codex, workspace, settings=None, disable=lambda hook: False):
    """What the user does in /hooks."""
    with codex.app_server(workspace, merged(OFFLINE, settings or {})) as server:
        (listing,) = server.request("hooks/list", {"cwds": [str(workspace)]})["data"]
        states = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in listing["hooks"]}
        for hook in filter(disable, listing["hooks"]):
            states[hook["key"]]["enabled"] = False
        edit = {"keyPath": "hooks.state", "value": states, "mergeStrategy": "upsert"}
        server.request("config/batchWrite", {"edits": [edit]})


def play(codex, workspace, calls, *flags, settings=None):
    """The requests that the model gets when it makes `calls` under `codex exec`."""
    with scripted_model([[call] for call in calls]) as model:
        done = codex.exec(workspace, "go", merged(model.settings, PATIENT, settings or {}), flags)
    assert done.status == 0, done.errors
    return model.requests


def add_plugins(codex, marketplace, *keys):
    for arguments in (["marketplace", "add", str(marketplace)], *(["add", key] for key in keys)):
        subprocess.run([codex.executable, "plugin", *arguments], env=codex.env, check=True, capture_output=True)


@contextlib.contextmanager
def no_network(monkeypatch):
    """With plugins on, Codex would fetch its catalog of them. This proxy is a port of ours that refuses all."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for name in ("http_proxy", "https_proxy", "all_proxy"):
            for spelling in (name, name.upper()):
                monkeypatch.setenv(spelling, f"http://127.0.0.1:{closed.getsockname()[1]}")
        for spelling in ("no_proxy", "NO_PROXY"):
            monkeypatch.setenv(spelling, "127.0.0.1")
        monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
        yield

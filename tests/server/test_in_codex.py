"""The real Codex binary with a scripted model. This shows plumbing and mechanism, never adoption."""

import json
import os

import pytest

from codex_file_tools.cli import run
from codex_file_tools.harness.binary import merged
from codex_file_tools.harness.scripted import Call, offered_tools, outputs, scripted_model
from codex_user import PATIENT
from support import commit, git, needs_code_mode, put

MODELS = pytest.mark.parametrize(
    "model", [pytest.param([], marks=needs_code_mode), ["-m", "gpt-5.5"]], ids=["code mode", "gpt-5.5"]
)
READ = Call("read_file", {"path": "a.py"})
EDIT = Call("edit_file", {"path": "a.py", "old_string": "1", "new_string": "2"})


@pytest.fixture
def workspace(home):
    return put(home / "my proj", {"a.py": "n = 1\r\n"})


def play(codex, workspace, calls, *flags):
    no_tmp = {"sandbox_workspace_write": {"exclude_slash_tmp": True, "exclude_tmpdir_env_var": True}}
    with scripted_model([[call] for call in calls]) as model:
        done = codex.exec(workspace, "go", merged(model.settings, PATIENT, no_tmp), flags)
    assert done.status == 0, done.errors
    return model.requests


@MODELS
def test_workspace_write(codex, workspace, model):
    run(["install"])
    writes = [Call("write_file", {"path": path, "content": "x\n"}) for path in ("new/b.py", "../out", ".git/config")]
    search = Call("read_file", {"path": ".", "find": "n = "})
    requests = play(codex, workspace, [search, EDIT, *writes], "-s", "workspace-write", *model)
    assert "NEVER use apply_patch" in json.dumps(offered_tools(requests[0]))
    assert (requests[1]["input"][-2]["name"] == "exec") == (not model)
    said = outputs(requests[-1])
    assert "[a.py]\n1|n = 1" in said[0]
    assert "sandbox does not allow" in said[3] and "sandbox does not allow" in said[4]
    assert (workspace / "a.py").read_bytes() == b"n = 2\r\n" and (workspace / "new/b.py").read_text() == "x\n"
    assert not (workspace.parent / "out").exists() and not (workspace / ".git/config").exists()


@MODELS
def test_read_only_with_settings_that_moved_after_install(codex, workspace, model, home, monkeypatch):
    run(["install"])
    put(home, {"xdg/codex-file-tools/settings.toml": 'page_lines = 77\ndescriptions = "neutral"'})
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "xdg"))
    requests = play(codex, workspace, [READ, EDIT], "-s", "read-only", *model)
    # Windows has no XDG_CONFIG_HOME.
    assert os.name == "nt" or "at most 77" in json.dumps(requests[0])
    read, edited = outputs(requests[-1])
    assert "1|n = 1" in read and "sandbox does not allow" in edited
    assert (workspace / "a.py").read_bytes() == b"n = 1\r\n"


def test_a_git_worktree(codex, workspace, home):
    run(["install"])
    commit(workspace, {})
    git(workspace, "worktree", "add", "-q", str(home / "tree"))
    escapes = [Call("write_file", {"path": path, "content": ""}) for path in (".git", f"{workspace}/b.py")]
    said = outputs(play(codex, home / "tree", [READ, EDIT, *escapes], "-s", "workspace-write")[-1])
    assert [(folder / "a.py").read_bytes() for folder in (workspace, home / "tree")] == [b"n = 1\r\n", b"n = 2\r\n"]
    assert all("sandbox does not allow" in text for text in said[2:])

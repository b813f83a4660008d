"""Finding the user's hooks on apply_patch and on the shell."""

import json
import os

import pytest
import tomlkit

from codex_file_tools.codex import config, layers
from codex_file_tools.codex.hooks import PATCH, SHELL, Hook, hooks_on
from codex_file_tools.harness.scripted import Call
from codex_user import WITH_PLUGINS, add_plugins, no_network, play, trust_hooks
from support import commit, git, needs_posix_shell, put


def as_json(matcher="apply_patch", event="PreToolUse", command="mine"):
    group = {"hooks": [{"type": "command", "command": command}]}
    if matcher is not None:
        group["matcher"] = matcher
    return json.dumps({"hooks": {event: [group]}})


def as_toml(event="PreToolUse"):
    return f'[[hooks.{event}]]\nmatcher = "Edit"\nhooks = [{{type = "command", command = "mine"}}]\n'


PLUGIN = "codex/plugins/cache/market/lint/1.0"
PLACES = {
    "config.toml": {"codex/config.toml": as_toml()},
    "hooks.json": {"codex/hooks.json": as_json(event="PostToolUse")},
    "BOM and CRLF": {"codex/config.toml": "\ufeff" + as_toml().replace("\n", "\r\n")},
    "profile": {"codex/work.config.toml": as_toml("PostToolUse")},
    "project root": {"my proj/.codex/hooks.json": as_json()},
    "project folder": {"my proj/src/.codex/config.toml": as_toml()},
    "system config": {"etc/config.toml": as_toml()},
    "system hooks.json": {"etc/hooks.json": as_json()},
    "requirements": {"etc/requirements.toml": as_toml()},
    "plugin": {f"{PLUGIN}/hooks/hooks.json": as_json(), f"{PLUGIN}/.codex-plugin/plugin.json": "{}"},
    "plugin's named file": {
        f"{PLUGIN}/h.json": as_json(),
        f"{PLUGIN}/.claude-plugin/plugin.json": '{"hooks": ["./h.json"]}',
    },
    "plugin's manifest": {f"{PLUGIN}/.codex-plugin/plugin.json": f'{{"hooks": {as_json()}}}'},
}
MATCHING = [None, "", "*", "apply_patch", "Edit", "Write", "Bash|Write", ".*", "^apply", "(?i)edit", "^[[:alpha:]]{4}$"]
NOT_MATCHING = ["Bash", "apply", "edit", "MultiEdit|Read", "^Bash$", "mcp__.*"]


@pytest.fixture
def found(home, monkeypatch):
    monkeypatch.setattr(layers, "system_folder", lambda: home / "etc")
    put(home, {"my proj/.git/HEAD": "", "my proj/src/a.py": ""})

    def found(files, project="my proj/src"):
        put(home, files)
        return hooks_on(PATCH, home / "codex", home / project)

    return found


@pytest.mark.parametrize("place", PLACES)
def test_a_hook_is_found_with_its_source(found, home, place):
    (hook,) = found(PLACES[place])
    assert (hook.source, hook.action) == (home / next(iter(PLACES[place])), "mine")


@pytest.mark.parametrize("matcher", MATCHING + NOT_MATCHING)
def test_matchers(found, matcher):
    assert bool(found({"codex/hooks.json": as_json(matcher)})) == (matcher in MATCHING)


def test_other_events_and_other_folders_do_not_count(found):
    elsewhere = {".codex/hooks.json": as_json(), "my proj/docs/.codex/hooks.json": as_json()}
    assert found({"codex/hooks.json": as_json(None, "Stop"), **elsewhere}) == []


def test_our_gate_does_not_count_but_a_command_that_also_runs_it_does(found):
    gate = config.gate_hook("hard")["hooks"][0]["command"]
    assert found({"codex/hooks.json": as_json(command=gate)}) == []
    assert found({"codex/hooks.json": as_json(command=f"./check && {gate}")})


def test_what_the_user_has_switched_off_does_not_count(found, home):
    key = json.dumps(f"{home / 'codex/hooks.json'}:pre_tool_use:0:0")
    switches = f'hooks.state.{key}.enabled = false\nplugins."lint@market".enabled = false\n'
    switches += f'projects.{json.dumps(str(home / "my proj"))}.trust_level = "untrusted"\n'
    assert len(found({"codex/hooks.json": as_json(), **PLACES["plugin"], **PLACES["project root"]})) == 3
    assert found({"codex/config.toml": switches}) == []
    assert found({"codex/config.toml": "features.hooks = false"}) == []
    assert len(found({"codex/work.config.toml": "features.hooks = true"})) == 3


def test_a_workspace_cannot_hide_a_hook(found, home):
    key = json.dumps(f"{home / 'codex/hooks.json'}:pre_tool_use:0:0")
    hiding = f"features.hooks = false\nhooks.state.{key}.enabled = false"
    assert found({"codex/hooks.json": as_json(), "my proj/.codex/config.toml": hiding})


def test_a_linked_worktree_has_the_hooks_of_its_main_checkout(found, home):
    commit(home / "main", {"a.py": ""})
    git(home / "main", "worktree", "add", "-q", str(home / "tree"))
    assert found({"main/.codex/hooks.json": as_json()}, "tree")


@pytest.mark.parametrize("content", ["{", "[]", b"\xff", '{"hooks": 3}', '{"hooks": {"PreToolUse": [3]}}', as_json(3)])
def test_a_file_that_cannot_be_understood_may_hold_hooks(found, home, content):
    assert found({"codex/hooks.json": content}) == [Hook(home / "codex/hooks.json")]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe_does_not_stall_the_search(found, home):
    os.mkfifo(put(home, {"my proj/.codex/config.toml": ""}) / "my proj/.codex/hooks.json")
    assert found({}) == []


def test_a_hook_that_is_added_later_is_found(found):
    assert found({"codex/hooks.json": as_json("Bash")}) == []
    assert found({"codex/hooks.json": as_json("Edit")})


@needs_posix_shell
def test_codex_runs_the_same_hooks_that_are_found(codex, home, monkeypatch):
    """Each hook leaves a file with its name when Codex runs it, in a folder for the tool."""

    def group(name, matcher="Edit"):
        hooks = [{"type": "command", "command": f"grep -q Bash && touch shell/{name} || touch patch/{name}"}]
        return {"hooks": hooks} if matcher is None else {"matcher": matcher, "hooks": hooks}

    def pair(name):
        return {"hooks": {"PostToolUse": [group(name), group(f"{name}-disabled")]}}

    by_matcher = [group(f"matcher-{n}", matcher) for n, matcher in enumerate(MATCHING + NOT_MATCHING)]
    commit(home / "main", {"src/a.py": "", ".codex/config.toml": ""})
    git(home / "main", "worktree", "add", "-q", str(home / "tree"))
    trust = {"projects": {str(home / "main"): {"trust_level": "trusted"}}}
    market = [{"name": name, "source": {"source": "local", "path": f"./{name}"}} for name in ("lint", "inline")]
    files = {
        "codex/config.toml": tomlkit.dumps(trust | pair("user")),
        "codex/hooks.json": json.dumps({"hooks": {"PreToolUse": by_matcher}}),
        "main/.codex/hooks.json": json.dumps(pair("project")),
        "market/.agents/plugins/marketplace.json": json.dumps({"name": "market", "plugins": market}),
        "market/lint/.codex-plugin/plugin.json": '{"name": "lint", "hooks": "./h.json"}',
        "market/lint/h.json": json.dumps(pair("plugin")),
        "market/inline/.codex-plugin/plugin.json": json.dumps({"name": "inline", "hooks": pair("inline")}),
    }
    put(home, files)
    workspace = home / "tree/src"
    for tool in ("patch", "shell"):
        (workspace / tool).mkdir()
    with no_network(monkeypatch):
        add_plugins(codex, home / "market", "lint@market", "inline@market")
        trust_hooks(codex, workspace, WITH_PLUGINS, disable=lambda hook: hook["command"].endswith("disabled"))
        patch = Call("apply_patch", "*** Begin Patch\n*** Update File: a.py\n@@\n+x\n*** End Patch")
        play(
            codex,
            workspace,
            [patch, Call("shell", "ls")],
            "-s",
            "workspace-write",
            "-m",
            "gpt-5.5",
            settings=WITH_PLUGINS,
        )
    for folder, tool, some in (
        ("patch", PATCH, {"user", "project", "plugin", "inline"}),
        ("shell", SHELL, {"matcher-0"}),
    ):
        ran = {path.name for path in (workspace / folder).iterdir()}
        assert some < ran == {hook.action.rpartition("/")[2] for hook in hooks_on(tool, codex.home, workspace)}

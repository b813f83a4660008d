"""The plugin in this repository, added to the real Codex binary."""

import json
import os
import tomllib
from pathlib import Path

import pytest

from codex_file_tools import COMMAND, __version__
from codex_file_tools.advice import ADVICE
from codex_file_tools.cli import run
from codex_file_tools.codex import config
from codex_file_tools.harness.binary import merged
from codex_file_tools.harness.scripted import OFFLINE, scripted_model
from codex_file_tools.server.hook_entry import diff_hook
from codex_user import WITH_PLUGINS, add_plugins, no_network, play, trust_hooks
from support import REPOSITORY, cli, is_wine

PLUGIN = "file-tools@codex-file-tools"
runs_a_command_hook = pytest.mark.skipif(is_wine, reason="Wine's PowerShell runs nothing")
QUOTED_ADVICE = json.dumps(ADVICE)[1:-1]


@pytest.fixture(autouse=True)
def command_on_path(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(config.own_command()[0]).parent}{os.pathsep}{os.environ['PATH']}")
    with no_network(monkeypatch):
        yield


def shipped(name):
    return json.loads((REPOSITORY / "plugin" / name).read_text())


def test_the_plugin_holds_what_install_writes():
    assert shipped(".mcp.json") == {"mcpServers": {"file_tools": config.server_entry() | {"command": COMMAND}}}
    assert shipped("hooks/hooks.json")["hooks"]["PostToolUse"] == [diff_hook()]
    assert shipped(".codex-plugin/plugin.json")["version"] == __version__


@runs_a_command_hook
def test_the_plugin_alone_passes_doctor_and_can_be_switched_off_for_a_run(codex, home):
    add_plugins(codex, REPOSITORY, PLUGIN)
    trust_hooks(codex, home, WITH_PLUGINS)
    done = cli("doctor", "--codex", codex.executable, cwd=home)
    assert done.returncode == 0, done.stdout
    for claim in (
        f"the plugin {PLUGIN} is on",
        "an edit lands",
        "you see an edit as a diff",
        "the model gets the advice",
    ):
        assert f"ok    {claim}" in done.stdout
    native = play(codex, home, [], settings=merged(WITH_PLUGINS, config.without_us(codex.home)))
    assert "mcp__file_tools" not in json.dumps(native) and QUOTED_ADVICE not in json.dumps(native)


def test_to_disable_the_advice_hook_is_a_choice_and_no_failure(one_codex, home):
    add_plugins(one_codex, REPOSITORY, PLUGIN)
    trust_hooks(one_codex, home, WITH_PLUGINS, disable=lambda hook: not config.is_diff_hook(hook))
    done = cli("doctor", "--codex", one_codex.executable, cwd=home)
    assert done.returncode == 0 and "note  The advice is off" in done.stdout


@runs_a_command_hook
def test_the_plugins_advice_stands_once_after_a_resume_and_after_compaction(one_codex, home):
    add_plugins(one_codex, REPOSITORY, PLUGIN)
    trust_hooks(one_codex, home, WITH_PLUGINS)
    with scripted_model([]) as model:
        settings = merged(model.settings, WITH_PLUGINS)
        with one_codex.app_server(home, settings) as server:
            thread = server.start_thread()
            server.run_turn(thread, "first")
            server.request("thread/compact/start", {"threadId": thread})
            server.messages_until("turn/completed")
            server.run_turn(thread, "after compaction")
        one_codex.exec(home, "resumed", settings, ["resume", thread])
    assert [json.dumps(request).count(QUOTED_ADVICE) for request in model.requests] == [1, 1, 1, 1]


def test_with_install_as_well_there_is_one_server_and_one_diff_hook(one_codex, home, capsys):
    run(["install"])
    add_plugins(one_codex, REPOSITORY, PLUGIN)
    trust_hooks(one_codex, home, WITH_PLUGINS)
    assert "FAIL  each diff is shown once" in cli("doctor", "--codex", one_codex.executable, cwd=home).stdout

    run(["install"])
    assert "/hooks" not in capsys.readouterr().out.rpartition("This entry takes")[2]
    run(["install", "--edits", "off"])
    (hook,) = [hook for hook in one_codex.hooks(home, merged(OFFLINE, WITH_PLUGINS)) if config.is_diff_hook(hook)]
    assert (hook["source"], hook["trustStatus"], config.is_our_hook(hook)) == ("plugin", "trusted", True)
    offered = json.dumps(play(one_codex, home, [], settings=WITH_PLUGINS)[0])
    assert "read_file" in offered and "old_string" not in offered
    assert offered.count(QUOTED_ADVICE) == 1

    run(["uninstall"])
    assert f"codex plugin remove {PLUGIN}" in capsys.readouterr().out
    assert "mcp_servers" not in tomllib.loads((one_codex.home / "config.toml").read_text())


def test_without_the_command_codex_starts_and_doctor_says_what_is_missing(one_codex, home, monkeypatch):
    add_plugins(one_codex, REPOSITORY, PLUGIN)
    trust_hooks(one_codex, home, WITH_PLUGINS)
    folders = [folder for folder in os.get_exec_path() if not any(Path(folder).glob(f"{COMMAND}*"))]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    (request,) = play(one_codex, home, [], settings=WITH_PLUGINS)
    assert "mcp__file_tools" not in json.dumps(request)
    done = cli("doctor", "--codex", one_codex.executable, cwd=home)
    assert done.returncode == 1 and f"FAIL  the plugin {PLUGIN} is on, and finds {COMMAND} on PATH" in done.stdout

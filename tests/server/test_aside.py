"""The rule for stepping aside, without Codex. test_safeguards_in_codex.py has it with Codex."""

import json
import os
import subprocess
import sys
import threading

import pytest
import tomlkit

from codex_file_tools.codex.config import Options, parse_options
from codex_file_tools.codex.home import announced_home
from codex_file_tools.codex.presence import are_served
from codex_file_tools.codex.profile import CAPABILITY
from codex_file_tools.server import conversation
from codex_file_tools.server.aside import ALL_TOOLS, offer
from codex_file_tools.server.dispatch import Dispatcher
from codex_file_tools.settings import Settings
from fake_thread import FakeThread
from support import needs_symlinks, put, start_server

ALL, READS, NOTHING = ALL_TOOLS, ("read_file",), ()
CREATE = {"path": "new/f.txt", "content": "a\n"}
ALLOW = 'prefix_rule(pattern=["cat", "prompt.txt"], decision="allow")\nprefix_rule(pattern=["rg"])\n'
FORBID = 'prefix_rule(pattern=["cat", ".env"], decision="forbidden")\n'


def hook(matcher, event="PreToolUse", **more):
    handler = {"type": "command", "command": "my-check", **more}
    return {"hooks.json": json.dumps({"hooks": {event: [{"matcher": matcher, "hooks": [handler]}]}})}


def marks(**levels):
    return {"projects": {folder: {"trust_level": level} for folder, level in levels.items()}}


def served(meta, root, **options):
    """The tools that do their work when they are called. The others must leave no trace, and name the native tool."""
    put(root, {"f.txt": "old secret\n"})
    (root / "new/f.txt").unlink(missing_ok=True)
    dispatcher = Dispatcher(Settings(), [str(root)], Options(**options))
    replies = {
        "read_file": dispatcher.call("read_file", {"path": ".", "find": "old"}, meta),
        "edit_file": dispatcher.call("edit_file", {"path": "f.txt", "old_string": "old", "new_string": "new"}, meta),
        "write_file": dispatcher.call("write_file", CREATE, meta),
    }
    worked = {
        "read_file": any("secret" in reply.text for reply in replies.values()),
        "edit_file": (root / "f.txt").read_text() != "old secret\n",
        "write_file": (root / "new/f.txt").exists(),
    }
    assert all(worked[tool] or "apply_patch" in reply.text for tool, reply in replies.items()), replies
    return tuple(tool for tool in ALL if worked[tool])


@pytest.fixture(autouse=True)
def no_wait_for_the_transcript(monkeypatch):
    monkeypatch.setattr(conversation, "_LAG_SECONDS", 0)


SET_UPS = {
    "nothing": ({}, {}, ALL),
    "allow rules": ({"rules/default.rules": ALLOW}, {}, ALL),
    "a rule on git": ({"rules/a.rules": 'prefix_rule(pattern=["git", "push"], decision="prompt")'}, {}, ALL),
    "a rule on cat": ({"rules/default.rules": ALLOW + FORBID}, {}, NOTHING),
    "a rule on cat, reads on": ({"rules/default.rules": FORBID}, {"reads": "on"}, ALL),
    "a hook on the shell": (hook("Bash"), {}, NOTHING),
    "a hook on the shell, edits on": (hook("Bash"), {"edits": "on"}, NOTHING),
    "a hook on the shell, reads on": (hook("Bash"), {"reads": "on"}, ALL),
    "a hook on the shell's output": (hook("^Bash$", "PostToolUse"), {}, NOTHING),
    "a hook in the background": (hook("Bash", **{"async": True}), {}, ALL),
    "a hook that also fires for us": (hook("Bash|mcp__file_tools__read_file"), {}, NOTHING),
    "a hook on everything": (hook("*"), {}, NOTHING),
    "a hook on everything, reads on": (hook("*"), {"reads": "on"}, READS),
    "a hook on everything, both on": (hook("*"), {"reads": "on", "edits": "on"}, ALL),
    "a hook on our tools alone": (hook("mcp__file_tools__.*"), {}, ALL),
    "a hook at the end of a turn": (hook("*", "Stop"), {}, ALL),
    "a hook on patches": (hook("Edit"), {}, READS),
    "edits off": ({}, {"edits": "off"}, READS),
    "another environment": ({"environments.toml": '[[environments]]\nid = "far"'}, {"reads": "on"}, NOTHING),
    "no other environment": ({"environments.toml": "# none yet"}, {}, ALL),
    "environments not recorded": ({"config.toml": "include_environment_context = false"}, {}, NOTHING),
}


@pytest.mark.parametrize("name", SET_UPS)
def test_what_is_offered_is_what_is_served(root, home, name):
    files, options, expected = SET_UPS[name]
    offered = offer(Options(**options), put(home / "codex", files), root)
    assert offered.tools == served(FakeThread(root).script(), root, **options) == expected
    assert expected == ALL or (offered.reason and offered.remedy)


@pytest.mark.parametrize(
    ("matcher", "command", "expected"),
    [
        ("*", 'python3 "{home}/my hooks/judge.py" --strict', ALL),
        ("Bash|Edit|mcp__file_tools__.*", "~/judge.sh", ALL),
        ("Bash|mcp__file_tools__read_file", "~/judge.sh", READS),
        ("Edit|mcp__file_tools__edit_file", "~/judge.sh", READS),
        ("Bash", "~/judge.sh", NOTHING),
        ("(", "~/judge.sh", NOTHING),
        ("*", "~/commands-only.sh", NOTHING),
        ("*", "~/commands-only.sh --log ~/calls.log", NOTHING),
        ("*", "./judge.sh", NOTHING),
    ],
)
def test_a_hook_that_fires_for_our_calls_and_was_written_for_them(root, home, monkeypatch, matcher, command, expected):
    put(home, dict.fromkeys(["my hooks/judge.py", "judge.sh", "calls.log"], "mcp__file_tools__read_file"))
    monkeypatch.chdir(put(home, {"commands-only.sh": "jq .tool_input.command"}))
    put(home / "codex", hook(matcher, command=command.format(home=home)))
    assert served(FakeThread(root).script(), root) == expected


def test_the_user_is_told_the_cause_and_the_way_out_and_the_model_neither(root, home):
    offered = offer(Options(), put(home / "codex", hook("Bash") | {"rules/my.rules": FORBID}), root)
    for words in ("my-check", "my.rules", "install --reads on"):
        assert words in offered.explanation() and words not in offered.refusal()


def test_the_mark_on_a_project(root, home):
    inner = put(root, {".git/HEAD": "", "src/a": ""}) / "src"

    def tools(config):
        return offer(
            Options("on", reads="on"), put(home / "codex", {"config.toml": tomlkit.dumps(config)}), inner
        ).tools

    untrusted = marks(**{str(root): "untrusted"})
    assert tools(untrusted) == tools(marks(**{str(root): "trusted", str(inner): "untrusted"})) == NOTHING
    assert tools(marks(**{str(root): "untrusted", str(inner): "trusted"})) == ALL
    assert tools(untrusted | {"approval_policy": "on-request"}) == tools(marks(**{str(home): "untrusted"})) == ALL


def test_a_mark_in_a_profile(root, home):
    put(home, {"codex/strict.config.toml": tomlkit.dumps(marks(**{str(root): "untrusted"}))})
    put(root, {".codex/config.toml": 'approval_policy = "never"'})
    assert "strict.config.toml" in offer(Options(), home / "codex", root).explanation()


@needs_symlinks
def test_a_mark_that_names_the_project_through_a_link(root, home):
    (home / "link").symlink_to(root)
    put(home, {"codex/config.toml": tomlkit.dumps(marks(**{str(home / "link"): "untrusted"}))})
    assert offer(Options(), home / "codex", root).tools == NOTHING


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        ("never", ALL),
        ("on-request", ALL),
        ({"granular": {"sandbox_approval": False}}, ALL),
        ("untrusted", NOTHING),
        ("a later policy", NOTHING),
        ({"granular": {}, "patches": "ask"}, NOTHING),
        (["never"], NOTHING),
    ],
)
def test_each_policy(root, policy, expected):
    assert served(FakeThread(root, policy).script(), root, reads="on", edits="on") == expected


def test_with_ask_edits_go_to_apply_patch_where_no_question_is_allowed(root):
    assert served(FakeThread(root, "never").script(), root, ask=True) == READS


@pytest.mark.parametrize(
    ("fault", "trigger", "expected"),
    [("no transcript", "exec", ALL), ("no transcript", None, NOTHING), ("an earlier turn", "exec", NOTHING)],
)
def test_a_turn_that_is_not_recorded(root, fault, trigger, expected):
    thread = FakeThread(root, "never")
    meta = thread.script()
    meta["x-codex-turn-metadata"] = {"turn_id": "later", "turn_trigger": trigger}
    if fault == "no transcript":
        thread.path.unlink()
    assert served(meta, root) == expected


def test_a_turn_that_is_recorded_late_is_waited_for(root, monkeypatch):
    monkeypatch.setattr(conversation, "_LAG_SECONDS", 60)
    thread = FakeThread(root, "untrusted")
    before = thread.path.read_text()
    thread.turn("never")
    meta, rest = thread.script(), thread.path.read_text().removeprefix(before)
    thread.path.write_bytes(before.encode())
    threading.Timer(0.1, thread.append, [rest]).start()
    assert served(meta, root) == ALL


@pytest.mark.parametrize(
    ("edits", "hooks", "is_codex", "offered"),
    [("off", None, True, 1), ("auto", "project", True, 1), ("auto", "home", False, 3)],
)
def test_which_tools_are_listed(root, home, edits, hooks, is_codex, offered):
    if hooks:
        put((home if hooks == "home" else root) / ".codex", hook("Edit"))
    env = {"PATH": os.defpath, "HOME": str(home)} | ({"CODEX_HOME": str(home / ".codex")} if is_codex else {})
    with start_server(root, "serve", "--edits", edits, env=env) as server:
        assert len(server.request("tools/list", {})["tools"]) == offered
        assert server.call("write_file", CREATE, {}).failed == (offered == 1)
    assert offered == 3 or "apply_patch" in server.hello["instructions"]


def test_hooks_are_looked_for_in_the_home_that_the_call_names(root, home, monkeypatch):
    monkeypatch.delenv("CODEX_HOME")
    meta = FakeThread(root, home=put(home / "other", hook("Edit"))).script()
    meta[CAPABILITY]["codexLinuxSandboxExe"] = str(home / "other/tmp/arg0-linux/codex-arg0AB/codex-linux-sandbox")
    assert served(meta, root) == READS


def test_nothing_relative_names_the_home(home, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", "planted")
    monkeypatch.setenv("PATH", "planted/tmp/arg0/codex-arg0AB")
    assert announced_home() is None
    monkeypatch.setenv("PATH", str(home / "h/tmp/arg0/codex-arg0AB"), prepend=os.pathsep)
    assert announced_home() == home / "h"


def test_the_tools_are_present_for_as_long_as_their_server_runs(root, home, monkeypatch):
    helpers = put(home / "codex/tmp/arg0/codex-arg0AB", {"apply_patch": ""})
    monkeypatch.setenv("PATH", str(helpers), prepend=os.pathsep)
    assert are_served(set(ALL)) == set()
    with start_server(root, "serve", "--edits", "off") as server:
        assert are_served(set(ALL)) == {"read_file"}
        server.request("ping", {})
    assert are_served(set(ALL)) == set()


def test_only_the_usual_flags_go_round_the_parser():
    assert parse_options(["--ask", "--edits", "off"]) == Options("off", True)
    assert parse_options(["--reads=on", "--edits", "on"]) == Options("on", reads="on")
    for flags in ([], ["--edits"], ["--edits", "no"], ["--root", "."]):
        assert parse_options(flags) == Options("auto", False, others=tuple(flags))


def test_the_rule_is_light_enough_for_the_first_listing():
    code = "import sys, codex_file_tools.server.aside; print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "codex_file_tools.server.aside" in imported
    assert not {"pydantic", "tomlkit", "fastmcp", "dataclasses", "subprocess"} & set(imported)

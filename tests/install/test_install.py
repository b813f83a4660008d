import json
import os
import subprocess
import tomllib

import pytest

from codex_file_tools.cli import run
from codex_file_tools.codex.config import server_entry
from codex_file_tools.harness.scripted import OFFLINE
from codex_file_tools.server.hook_entry import diff_hook
from codex_user import trust_hooks
from support import REPOSITORY, cli, not_on_windows, put

CONFIGS = {
    "empty": b"",
    "comments": b"# mine\nmodel = \"x\"  # why\n\n[mcp_servers.other]\ncommand = 'o'\n\n# about tui\n[tui]\na=1\n# end\n",
    "no final newline": b'model = "x"',
    "CRLF and BOM": b'\xef\xbb\xbfmodel = "x"\r\n\r\n[tui]\r\na = 1\r\n',
    "trailing blank lines": b"[tui]\na = 1\n\n\n",
    "own hook": b'[[hooks.PreToolUse]]\nmatcher = "Bash"\n[[hooks.PreToolUse.hooks]]\ntype = "command"\ncommand = "mine"\n',
    "a table after an own hook": b'[[hooks.PreToolUse]]\n[[hooks.PreToolUse.hooks]]\ntype = "command"\ncommand = "mine"\n[tui]\na = 1\n',
    "dotted keys": b'mcp_servers.other.command = "o"\n',
    "inline table": b'mcp_servers = {other = {command = "o"}}\n',
}


@pytest.fixture
def config(home):
    return home / "codex/config.toml"


def loaded(config):
    return tomllib.loads(config.read_text("utf-8-sig"))


@pytest.mark.parametrize("name", CONFIGS)
def test_install_is_repeatable_and_uninstall_restores_every_byte(config, name):
    config.write_bytes(CONFIGS[name])
    assert run(["install", "--gate", "hard"]) == 0
    once = config.read_bytes()
    entry = loaded(config)["mcp_servers"]["file_tools"]
    assert os.path.isabs(entry["command"]) and os.access(entry["command"], os.X_OK)
    assert entry["omit_tools_from"] == ["deferred"] and "required" not in entry
    assert name == "inline table" or once.startswith(CONFIGS[name])
    assert (b"\r\n" in once) == (once.count(b"\r\n") == once.count(b"\n"))
    assert run(["install"]) == 0 and config.read_bytes() == once
    assert run(["uninstall"]) == 0 and config.read_bytes() == CONFIGS[name]


def test_what_the_user_adds_later_survives(config):
    run(["install", "--gate", "soft"])
    later = "\n# My theme.\n[tui]\ntheme = 'dark'\n\n[hooks.state.key]\ntrusted_hash = 'x'\n"
    text = config.read_text().replace('["serve"]', '["serve", "--descriptions", "polite"]\ntool_timeout_sec = 5')
    config.write_text(text.replace("timeout = 10", "timeout = 3") + later)
    run(["install", "--ask", "--gate", "hard"])
    entry = loaded(config)["mcp_servers"]["file_tools"]
    assert (entry["args"], entry["tool_timeout_sec"]) == (["serve", "--ask", "--descriptions", "polite"], 5)
    ((gate,),) = [group["hooks"] for group in loaded(config)["hooks"]["PreToolUse"]]
    assert gate["command"].endswith(" gate --mode hard") and gate["timeout"] == 3
    assert run(["uninstall"]) == 0
    assert config.read_text().strip() == later.strip()


def test_a_choice_stays_until_another_is_made(config):
    for flags, arguments in [
        (["--ask"], ["--ask"]),
        ([], ["--ask"]),
        (["--edits", "on"], ["--ask", "--edits", "on"]),
        (["--no-ask"], ["--edits", "on"]),
        (["--edits", "off"], ["--edits", "off"]),
        ([], ["--edits", "off"]),
        (["--reads", "on"], ["--edits", "off", "--reads", "on"]),
        (["--edits", "auto"], ["--reads", "on"]),
        (["--reads", "auto"], []),
    ]:
        assert run(["install", *flags]) == 0
        entry = loaded(config)["mcp_servers"]["file_tools"]
        assert (entry["args"], entry["default_tools_approval_mode"]) == (["serve", *arguments], "approve")


def test_an_entry_written_by_hand_keeps_its_flags(config):
    arguments = '["--from", "git+file:///x", "codex-file-tools", "serve", "--edits=off", "--root", "/my notes"]'
    config.write_text(
        f'[mcp_servers]\nfile_tools.command = "uvx"\nfile_tools.args = {arguments}\nfile_tools.enabled = false\n'
    )
    assert run(["install"]) == 0
    expected = server_entry(edits="off")
    expected["args"] += ["--root", "/my notes"]
    assert loaded(config) == {"mcp_servers": {"file_tools": expected | {"enabled": True}}}


def test_the_diff_hook_is_added_where_there_are_edits_and_is_never_trusted_for_the_user(config, capsys):
    run(["install", "--edits", "off"])
    assert "hooks" not in loaded(config) and "/hooks" not in capsys.readouterr().out
    run(["install", "--edits", "auto"])
    assert loaded(config)["hooks"] == {"PostToolUse": [diff_hook()]} and "/hooks" in capsys.readouterr().out


def test_install_names_the_hooks_that_keep_edits_with_apply_patch(config, home, capsys, monkeypatch):
    hooks = {
        "hooks": {"PostToolUse": [{"matcher": "Edit|Write", "hooks": [{"type": "command", "command": "ruff format"}]}]}
    }
    monkeypatch.chdir(put(home / "project", {".codex/hooks.json": json.dumps(hooks)}))
    run(["install"])
    said = capsys.readouterr().out
    assert f"PostToolUse hook in {home / 'project/.codex/hooks.json'}: ruff format" in said
    assert "Only read_file is offered" in said and "--edits on" in said
    run(["install", "--edits", "on"])
    said = capsys.readouterr().out
    assert "All three" in said and "You chose `--edits on`" in said and "ruff format" in said


def test_install_names_the_rule_that_keeps_the_tools_away_and_asks_for_no_trust(home, capsys):
    put(home, {"codex/rules/mine.rules": 'prefix_rule(pattern=["cat", ".env"], decision="forbidden")'})
    run(["install", "--gate", "hard"])
    said = capsys.readouterr().out
    assert "No tool is offered" in said and "mine.rules" in said and "--reads on" in said and "/hooks" not in said
    run(["install", "--reads", "on"])
    said = capsys.readouterr().out
    assert "All three" in said and "mine.rules" in said and "--reads auto" in said and "/hooks" in said


def test_install_asks_to_trust_only_what_codex_does_not_trust(one_codex, home, capsys):
    def asked(*flags):
        run(["install", *flags])
        said = capsys.readouterr().out
        return [event for event in ("PreToolUse", "PostToolUse") if f"the {event} hook" in said]

    assert asked("--gate", "hard") == asked() == ["PreToolUse", "PostToolUse"]
    trust_hooks(one_codex, home)
    assert asked() == []
    assert asked("--gate", "soft") == asked() == ["PreToolUse"]
    assert sorted(hook["trustStatus"] for hook in one_codex.hooks(home, OFFLINE)) == ["trusted", "untrusted"]


@pytest.mark.parametrize(
    "program", ["/opt/my tools/it's & more/codex-file-tools", "C:\\Users\\A B\\new\\codex-file-tools.exe"]
)
def test_a_path_with_spaces_quotes_or_backslashes(config, monkeypatch, program):
    monkeypatch.setattr("codex_file_tools.codex.config.own_command", lambda: [program])
    if program.startswith("C:"):
        monkeypatch.setattr("codex_file_tools.codex.config.shell_line", subprocess.list2cmdline)
    assert run(["install", "--gate", "hard"]) == 0
    once = config.read_bytes()
    assert loaded(config)["mcp_servers"]["file_tools"]["command"] == program
    assert run(["install"]) == 0 and config.read_bytes() == once
    assert run(["uninstall"]) == 0 and config.read_bytes() == b""


@pytest.mark.parametrize(("marked", "status"), [("cache", 1), ("cache/archive/environment", 0)])
def test_a_copy_that_runs_from_a_cache_is_refused(config, home, monkeypatch, marked, status):
    put(home, {f"{marked}/CACHEDIR.TAG": ""})
    program = home / "cache/archive/environment/bin/codex-file-tools"
    monkeypatch.setattr("codex_file_tools.codex.config.own_command", lambda: [str(program)])
    assert run(["install"]) == status
    assert config.exists() == (status == 0)


def test_uninstall_names_a_copy_that_it_did_not_write(config, capsys):
    config.write_text('[mcp_servers.mine]\ncommand = "codex-file-tools"\n')
    assert run(["uninstall"]) == 0
    assert "codex mcp remove mine" in capsys.readouterr().out and "mine" in config.read_text()


def test_the_gate_joins_a_hooks_file_and_is_never_trusted_for_the_user(config, capsys):
    group = {"matcher": "^web_search$", "hooks": [{"type": "command", "command": "mine"}]}
    own = json.dumps({"hooks": {"PreToolUse": [group]}}, indent=4) + "\n"
    hooks = put(config.parent, {"hooks.json": own}) / "hooks.json"
    run(["install", "--gate", "hard"])
    commands = [group["hooks"][0]["command"] for group in json.loads(hooks.read_text())["hooks"]["PreToolUse"]]
    assert commands[0] == "mine" and commands[1].endswith("gate --mode hard")
    assert "hooks" not in loaded(config) and "until you trust it" in capsys.readouterr().out
    run(["install", "--gate", "off"])
    assert "gate" not in hooks.read_text() and "file_tools" in hooks.read_text()
    run(["uninstall"])
    assert hooks.read_text() == own


@pytest.mark.parametrize(
    "content", [b"model = ", b"\xff\xfea\0", b"mcp_servers = 3", b'[mcp_servers.file_tools]\ncommand = "theirs"\n']
)
def test_a_broken_config_or_a_foreign_entry_is_left_alone(config, content, capsys):
    config.write_bytes(content)
    assert run(["install"]) == 1
    assert "left alone" in capsys.readouterr().err
    run(["uninstall"])
    assert config.read_bytes() == content


def test_an_entry_that_only_names_a_folder_like_ours_is_not_ours(config):
    content = b'[mcp_servers.file_tools]\ncommand = "theirs"\nargs = ["/src/codex-file-tools"]\n'
    config.write_bytes(content)
    assert run(["install"]) == 1
    run(["uninstall"])
    assert config.read_bytes() == content


def test_a_dry_run_shows_the_entry_and_writes_nothing(home):
    done = cli("install", "--dry-run", CODEX_HOME=str(home / "new"))
    assert "+[mcp_servers.file_tools]" in done.stdout and "What the entry sets" in done.stdout
    assert not (home / "new").exists()


@not_on_windows("modes")
def test_a_linked_private_config_stays_so(config, home):
    real = put(home, {"dotfiles/config.toml": 'model = "x"\n'}) / "dotfiles/config.toml"
    real.chmod(0o600)
    config.symlink_to(real)
    run(["install"])
    assert config.is_symlink() and "file_tools" in real.read_text() and real.stat().st_mode & 0o777 == 0o600


def test_the_manual_shows_the_entry_that_install_writes(config):
    run(["install"])
    shown = tomllib.loads((REPOSITORY / "docs/setup.md").read_text().split("```toml\n")[1].split("```")[0])
    shown["mcp_servers"]["file_tools"]["command"] = server_entry()["command"]
    assert shown == loaded(config)

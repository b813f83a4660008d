"""`doctor`, with the real Codex binary."""

import json

import pytest

from codex_file_tools.cli import run
from codex_file_tools.install.check_config import check_config
from codex_file_tools.install.findings import Findings
from codex_user import trust_hooks
from support import cli, needs_posix_shell, put

PROTECT = {"type": "command", "command": "protect.sh"}
OWN_HOOK = json.dumps({"hooks": {"PreToolUse": [{"matcher": "Edit", "hooks": [PROTECT]}]}})
WRAP = ["descriptions", "wrap", "git.toml", "--", "mcp-server-git"]


def doctor(codex):
    return cli("doctor", "--codex", codex.executable, cwd=codex.home.parent)


def test_doctor_needs_no_codex(home):
    put(home, {"codex/hooks.json": OWN_HOOK})
    done = cli("doctor", PATH=str(home))
    assert done.returncode == 0 and "< Edited greet.py" in done.stdout and "not on PATH" in done.stdout


@needs_posix_shell
def test_doctor_reports_whether_our_hooks_fire(codex, home):
    run(["install", "--gate", "hard"])
    untrusted = doctor(codex)
    assert untrusted.returncode == 1 and untrusted.stdout.count("FAIL") == 1
    assert "FAIL  the hard gate fires" in untrusted.stdout and "no diffs of edits yet" in untrusted.stdout
    trust_hooks(codex, home)
    before = (codex.home / "config.toml").read_bytes()
    trusted = doctor(codex)
    assert trusted.returncode == 0, trusted.stdout
    assert "ok    the hard gate fires" in trusted.stdout and "ok    you see an edit as a diff" in trusted.stdout
    assert (codex.home / "config.toml").read_bytes() == before and not list(codex.home.rglob("rollout-*"))


def test_doctor_answers_the_question_of_ask(one_codex):
    run(["install", "--ask"])
    done = doctor(one_codex)
    assert done.returncode == 0 and "ok    an edit asks for your approval" in done.stdout


def test_doctor_says_why_edits_are_left_to_apply_patch(one_codex):
    run(["install"])
    put(one_codex.home, {"hooks.json": OWN_HOOK})
    done = doctor(one_codex)
    assert done.returncode == 0 and "ok    edits are left to apply_patch" in done.stdout
    assert "hooks.json: protect.sh" in done.stdout and "install --edits on" in done.stdout


def test_doctor_says_why_no_tool_is_offered(one_codex):
    run(["install"])
    put(one_codex.home, {"hooks.json": OWN_HOOK.replace("Edit", "Bash")})
    done = doctor(one_codex)
    assert done.returncode == 0 and "ok    reads and edits are left to the native tools" in done.stdout
    assert "hooks.json: protect.sh" in done.stdout and "install --reads on" in done.stdout


@pytest.mark.parametrize(
    ("line", "replacement", "failure"),
    [
        ('omit_tools_from = ["deferred"]', "", "the model sees the descriptions"),
        ('default_tools_approval_mode = "approve"', "", "an edit lands"),
        ('command = "', 'command = "/missing', "the entry is in"),
        ("mcp_servers.file_tools", "mcp_servers.other", "the entry is in"),
    ],
)
def test_doctor_names_each_failure_and_its_fix(one_codex, line, replacement, failure):
    run(["install"])
    config = one_codex.home / "config.toml"
    config.write_text(config.read_text().replace(line, replacement))
    done = doctor(one_codex)
    assert done.returncode == 1
    assert "Fix: run `codex-file-tools install`" in done.stdout.partition(f"FAIL  {failure}")[2]


def test_doctor_names_the_command_of_a_server_that_does_not_start(codex):
    run(["install"])
    config = codex.home / "config.toml"
    config.write_text(config.read_text().replace('["serve"]', '["serve", "--descriptions", "gone.toml"]'))
    done = doctor(codex)
    assert (
        done.returncode == 1 and "--descriptions gone.toml` to" in done.stdout.partition("FAIL  the server starts")[2]
    )


@pytest.mark.parametrize(
    ("file", "text", "failures", "said"),
    [
        ("codex/config.toml", '[mcp_servers.old]\ncommand = "codex-file-tools"', 1, "remove [mcp_servers.old] from"),
        ("codex/config.toml", '[mcp_servers.old]\ncommand = "codex-file-tools"\nenabled = false', 0, "no second copy"),
        (
            "codex/config.toml",
            f'[mcp_servers.git]\ncommand = "codex-file-tools"\nargs = {WRAP}',
            0,
            "no second copy",
        ),
        ("app/.codex/config.toml", 'mcp_servers.ft = {command = "uvx", args = ["codex-file-tools"]}', 1, "ft] from"),
        ("app/.codex/config.toml", "mcp_servers.file_tools.enabled = false", 1, "config.toml sets enabled = false"),
        ("app/.codex/config.toml", 'mcp_servers.file_tools.disabled_tools = ["write_file"]', 0, "write_file is not"),
        (
            "app/.codex/config.toml",
            'mcp_servers.file_tools.args = ["serve", "--edits", "off"]',
            0,
            "switched off",
        ),
        ("app/.codex/hooks.json", OWN_HOOK, 0, "Only read_file is offered"),
    ],
)
def test_what_doctor_finds_in_the_config(home, capsys, file, text, failures, said):
    run(["install"])
    path = put(home, {"app/.codex/config.toml": ""}) / file
    put(home, {file: (path.read_text() if path.exists() else "") + text})
    capsys.readouterr()
    findings = Findings()
    check_config(findings, home / "codex", home / "app")
    assert findings.failures == failures and said in capsys.readouterr().out


def test_an_entry_that_does_not_forward_codex_home_fails(home, capsys):
    put(home, {"codex/config.toml": '[mcp_servers.file_tools]\ncommand = "codex-file-tools"'})
    check_config(Findings(), home / "codex", home)
    assert "FAIL  the server finds Codex's hooks and transcripts" in capsys.readouterr().out


def test_doctor_checks_another_server_by_name(one_codex):
    done = cli("doctor", "--server", "absent", "--codex", one_codex.executable)
    assert done.returncode == 1 and "absent" in done.stdout + done.stderr and "greet.py" not in done.stdout

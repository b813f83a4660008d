"""Codex starts and works, whatever has become of our installation."""

import json

import pytest

from codex_file_tools.cli import run
from codex_file_tools.codex.config import own_command
from codex_file_tools.harness.binary import merged
from codex_file_tools.harness.scripted import NAMESPACE, Call, outputs, scripted_model
from codex_user import PATIENT, play, trust_hooks
from support import needs_posix_shell, put

pytestmark = needs_posix_shell
USUAL_WAIT = {"mcp_optional_startup_grace_ms": 1_000}
BROKEN = {
    "removed": None,
    "no interpreter": "#!/no/such/python\n",
    "no package": "#!/bin/sh\necho 'ModuleNotFoundError: codex_file_tools' >&2\nexit 1\n",
}


def install_as(script, home, monkeypatch, *flags):
    program = home / "bin/codex-file-tools"
    if script:
        put(home, {"bin/codex-file-tools": script})
        program.chmod(0o755)
    monkeypatch.setattr("codex_file_tools.codex.config.own_command", lambda: [str(program)])
    assert run(["install", *flags]) == 0


def test_with_a_broken_command_the_native_tools_work(codex, home, root, monkeypatch):
    install_as(None, home, monkeypatch, "--gate", "hard")
    trust_hooks(codex, put(root, {"f.txt": "the text\n"}))
    for name, script in BROKEN.items():
        install_as(script, home, monkeypatch)
        requests = play(codex, root, [Call("shell", "cat f.txt")], "-s", "danger-full-access")
        assert "the text" in outputs(requests[-1])[0] and NAMESPACE not in json.dumps(requests), name


@pytest.mark.parametrize("absence", ["switched off for a run", "fails after its listing"])
def test_a_hard_gate_blocks_nothing_while_the_server_is_absent(one_codex, home, root, absence):
    run(["install", "--gate", "hard"])
    trust_hooks(one_codex, root)
    put(home, {"broken/fastmcp.py": "raise ImportError"})
    entry = {"enabled": False} if absence.startswith("switched") else {"env": {"PYTHONPATH": str(home / "broken")}}
    calls = [Call("read_file", {"path": "f.txt"}), Call("shell", "cat f.txt")]
    settings = {"mcp_servers": {"file_tools": entry}}
    failed, catted = outputs(play(one_codex, put(root, {"f.txt": "the text\n"}), calls, settings=settings)[-1])
    assert "the text" not in failed and "the text" in catted


def test_a_hard_gate_blocks_only_in_the_threads_that_were_given_the_tools(codex, root):
    run(["install", "--gate", "hard"])
    trust_hooks(codex, put(root, {"f.txt": "the text\n"}))
    rule = put(codex.home, {"rules/a.rules": 'prefix_rule(pattern=["ls"], decision="prompt")'}) / "rules/a.rules"
    script = ["started", *[[Call("shell", "cat f.txt")], "done"] * 3]
    with scripted_model(script) as model, codex.app_server(root, merged(model.settings, PATIENT)) as editor:

        def may_cat(thread):
            editor.run_turn(thread, "go")
            return "the text" in outputs(model.requests[-1])[-1]

        began_under_the_rule = editor.start_thread(model="gpt-5.5")
        editor.run_turn(began_under_the_rule, "go")
        rule.unlink()
        assert may_cat(began_under_the_rule)
        assert not may_cat(editor.start_thread(config={"mcp_servers.file_tools.args": ["serve", "--edits", "on"]}))
        assert may_cat(editor.start_thread(config={"mcp_servers.file_tools.enabled": False}))


def test_after_a_slow_start_the_tools_join_a_later_request(codex, home, root, monkeypatch):
    """The server starts only once the model's first command has run, and that command waits for it to be up."""
    server = f"until [ -e go ]; do sleep 0.1; done\n'{own_command()[0]}' serve | tee replies"
    install_as(f"#!/bin/sh\n{server}\n", home, monkeypatch)
    wait = Call("shell", "touch go; until grep -qs read_file replies; do sleep 0.1; done")
    first, *_, last = play(codex, root, [wait, Call("shell", "true")], "-s", "danger-full-access", settings=USUAL_WAIT)
    assert NAMESPACE not in json.dumps(first) and NAMESPACE in json.dumps(last)

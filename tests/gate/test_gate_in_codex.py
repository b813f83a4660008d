"""The gate in the real Codex binary, with a scripted model. This shows plumbing and mechanism, never adoption."""

import json
import subprocess

import pytest

from codex_file_tools.cli import run
from codex_file_tools.gate.hook import NOTICED, REJECTED
from codex_file_tools.harness.app_server import decline
from codex_file_tools.harness.scripted import Call, outputs, scripted_model
from codex_user import play, trust_hooks
from support import needs_posix_shell, put

pytestmark = needs_posix_shell

CAT = Call("shell", "cat a.py")
PATCH = Call("apply_patch", "*** Begin Patch\n*** Add File: b.py\n+x\n*** End Patch")


@pytest.fixture
def workspace(home):
    return put(home / "my proj", {"a.py": "n = 1\r\n"})


def install_gate(codex, workspace, mode="hard"):
    assert run(["install", "--gate", mode]) == 0
    trust_hooks(codex, workspace)


@pytest.mark.parametrize("mode", ["hard", "soft"])
def test_the_gate_in_code_mode(codex, workspace, mode):
    check_the_gate(codex, workspace, mode)


def test_the_gate_with_direct_calls(one_codex, workspace):
    check_the_gate(one_codex, workspace, "hard", "-m", "gpt-5.5")


def check_the_gate(codex, workspace, mode, *model):
    install_gate(codex, workspace, mode)
    calls = [Call("shell", "touch ran && sed -n '40,80p' a.py"), PATCH, Call("shell", "ls a.*")]
    last = play(codex, workspace, calls, "-s", "workspace-write", *model)[-1]
    told = json.dumps(last["input"]).replace("\\", "")
    assert told.count(REJECTED if mode == "hard" else NOTICED) == 2
    assert "read_file for a.py" in told and "write_file for b.py" in told
    assert (workspace / "ran").exists() == (workspace / "b.py").exists() == (mode == "soft")
    assert "a.py" in outputs(last)[2]


def test_it_leaves_patches_alone_where_our_tools_cannot_write(codex, workspace):
    install_gate(codex, workspace)
    patched, read = outputs(play(codex, workspace, [PATCH, CAT], "-s", "read-only")[-1])
    assert REJECTED not in patched and REJECTED in read


def test_it_blocks_nothing_in_a_project_that_disables_the_server(one_codex, workspace):
    put(one_codex.home, {"config.toml": f'projects.{json.dumps(str(workspace))}.trust_level = "trusted"\n'})
    install_gate(one_codex, workspace)
    put(workspace, {".codex/config.toml": "mcp_servers.file_tools.enabled = false"})
    requests = play(one_codex, workspace, [PATCH, CAT], "-s", "workspace-write")
    assert "mcp__file_tools" not in json.dumps(requests[0])
    assert "n = 1" in outputs(requests[-1])[1] and (workspace / "b.py").exists()


def test_a_hook_that_is_added_later_gets_the_patches_and_the_gate_steps_aside(one_codex, workspace):
    install_gate(one_codex, workspace)
    hooks = {"PostToolUse": [{"matcher": "Edit|Write", "hooks": [{"type": "command", "command": "touch formatted"}]}]}
    put(one_codex.home, {"hooks.json": json.dumps({"hooks": hooks})})
    trust_hooks(one_codex, workspace)
    requests = play(one_codex, workspace, [PATCH, CAT], "-s", "workspace-write")
    assert "read_file" in json.dumps(requests[0]) and "old_string" not in json.dumps(requests[0])
    assert (workspace / "formatted").exists() and REJECTED in outputs(requests[-1])[1]


def test_under_untrusted_the_user_is_asked_about_the_patch(one_codex, workspace):
    install_gate(one_codex, workspace)
    with scripted_model([[PATCH]]) as model, one_codex.app_server(workspace, model.settings) as server:
        thread = server.start_thread(approvalPolicy="untrusted", sandbox="workspace-write")
        sent = server.run_turn(thread, "go", decline)
    assert [message["method"] for message in sent if "id" in message] == ["item/fileChange/requestApproval"]
    assert REJECTED not in json.dumps(model.requests[-1]) and not (workspace / "b.py").exists()


def test_it_blocks_nothing_in_a_thread_on_another_machine(one_codex, workspace):
    install_gate(one_codex, workspace)
    # A second environment on loopback, which Codex takes for another machine.
    command = [one_codex.executable, "exec-server", "--listen", "ws://127.0.0.1:0"]
    with subprocess.Popen(command, env=one_codex.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as far:
        try:
            address = far.stdout.readline().strip()
            with scripted_model([[CAT]]) as model, one_codex.app_server(workspace, model.settings) as server:
                server.request("environment/add", {"environmentId": "far", "execServerUrl": address})
                thread = server.start_thread(environments=[{"environmentId": "far", "cwd": str(workspace)}])
                sent = server.run_turn(thread, "go")
        finally:
            far.terminate()
    assert "hook/completed" in [message["method"] for message in sent]
    assert "n = 1" in outputs(model.requests[-1])[0]

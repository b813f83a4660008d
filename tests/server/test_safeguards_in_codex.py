"""What guards Codex's own tools is not lost with ours. The real binary runs with a scripted model."""

import json
import socket
import subprocess
import sys
import time

import pytest
import tomlkit

from codex_file_tools.codex.config import server_entry
from codex_file_tools.codex.transcript import Transcript, find_transcript, latest_turn
from codex_file_tools.harness.app_server import accept, decline
from codex_file_tools.harness.binary import merged
from codex_file_tools.harness.scripted import NAMESPACE, Call, offered_tools, outputs, scripted_model
from codex_file_tools.server import conversation
from codex_file_tools.server.dispatch import Dispatcher
from codex_file_tools.server.hook_entry import diff_hook
from codex_file_tools.settings import Settings
from codex_user import trust_hooks
from support import captured_meta, is_wine, needs_code_mode, needs_posix_shell, put

# This model calls a tool directly, and Codex's default one from a script.
DIRECT = {"model": "gpt-5.5"}
BOTH_WAYS = [DIRECT] if is_wine else [{}, DIRECT]
MODELS = pytest.mark.parametrize("model", [pytest.param({}, marks=needs_code_mode), DIRECT], ids=["script", "direct"])
QUESTION = "mcpServer/elicitation/request"
READ = Call("read_file", {"path": "a.txt"})
EDIT = Call("edit_file", {"path": "a.txt", "old_string": "one", "new_string": "two"})
CAT = Call("shell", "cat a.txt")
SEARCH = Call("read_file", {"path": ".", "find": "one"})
NATIVE = "Use the shell and apply_patch"
# All that the server reads, in a call's `_meta` and in the transcript, to learn where a thread works.
FIELDS = [
    *("threadId", "windowId", "itemId", "x-codex-turn-metadata", "thread_id", "turn_id", "turn_trigger"),
    *("codex/sandbox-state-meta", "sandboxCwd", "permissionProfile", "codexLinuxSandboxExe"),
    *("type", "payload", "turn_context", "approval_policy", "session_meta", "history_base", "end_byte_offset"),
    *("world_state", "full", "state", "environments", "local", "remote"),
]
# Each blocks a call that names a.txt. Like most hooks, the first knows only of commands.
GUARD = """import json, sys
call = json.load(sys.stdin)
if "a.txt" in str(call["tool_input"].get("command")):
    print("kept by the hook", file=sys.stderr)
    sys.exit(2)
"""
JUDGE = GUARD.replace('"command"', '"path" if call["tool_name"].startswith("mcp__file_tools") else "command"')


def write(path, content="new\n"):
    return Call("write_file", {"path": path, "content": content})


def patch(path):
    return Call("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+new\n*** End Patch")


def turns(*steps):
    """Each step is the calls of one turn, which the model makes one after the other."""
    script = []
    for calls in steps:
        script += [*([call] for call in calls), "done"]
    return script


def asked(messages):
    return [message for message in messages if "id" in message]


def our_tools(request):
    offered = json.dumps(offered_tools(request))
    return [tool for tool in ("read_file", "edit_file", "write_file") if tool in offered]


def names(workspace):
    return {path.name for path in workspace.iterdir()} - {"a.txt"}


@pytest.fixture
def workspace(home):
    return put(home / "my proj", {"a.txt": "one\n"})


def configure(codex, *flags, entry=None, **config):
    """Like the first release, the entry does not pass CODEX_HOME on, so the server has to find the home."""
    server = {**server_entry(), "env_vars": [], "required": True, **(entry or {})}
    server["args"] += flags
    config = merged({"sandbox_mode": "workspace-write", "mcp_servers": {"file_tools": server}}, config)
    (codex.home / "config.toml").write_text(tomlkit.dumps(config))


def play(codex, workspace, script, *flags, **settings):
    with scripted_model(script) as model:
        done = codex.exec(workspace, "go", merged(model.settings, settings), flags)
    assert done.status == 0, done.errors
    thread = next(event["thread_id"] for event in done.events() if "thread_id" in event)
    return thread, model.requests


def test_the_person_gets_the_diff_and_the_model_does_not(codex, workspace):
    configure(codex, hooks={"PostToolUse": [diff_hook()]})
    odd = write("b.txt", "\x1b[2J${cwd}\n")
    steps = [[READ, EDIT, odd, EDIT, odd, *(write(f"f{n}") for n in range(4))] for _ in BOTH_WAYS]
    if not is_wine:
        steps[0].append(Call("script", f"text(await tools.{NAMESPACE}__write_file({{path:'c',content:'c\\n'}}))"))
    with scripted_model(turns(*steps)) as scripted, codex.app_server(workspace, scripted.settings) as editor:
        (hook,) = editor.request("hooks/list", {"cwds": [str(workspace)]})["data"][0]["hooks"]
        trust = {"hooks": {"state": {hook["key"]: {"trusted_hash": hook["currentHash"]}}}}
        for model in BOTH_WAYS:
            messages = editor.run_turn(editor.start_thread(config=trust, **model), "go")
            runs = [message["params"]["run"] for message in messages if message["method"] == "hook/completed"]
            assert {run["status"] for run in runs} == {"completed"}
            assert [entry["text"] for run in runs for entry in run["entries"]] == [
                "Edited a.txt (+1 -1)\n\x1b[31m1 -one\x1b[0m\n\x1b[32m1 +two\x1b[0m",
                "Created b.txt (+1 -0)\n\x1b[32m1 +<U+001B>[2J${cwd}\x1b[0m",
                *(f"Created f{n} (+1 -0)\n\x1b[32m1 +new\x1b[0m" for n in range(3)),
                "Created f3 (+1 -0)",
                *([] if model else ["Created c (+1 -0)"]),
            ]
            for name in names(put(workspace, {"a.txt": "one\n"})):
                (workspace / name).unlink()
    sent = json.dumps(scripted.requests)
    assert "show_diff" not in sent and "[32m" not in sent


def test_we_step_aside_exactly_where_codex_asks(codex, workspace):
    granular = {"granular": {"sandbox_approval": True, "rules": True, "mcp_elicitations": True}}
    policies = ["on-request", "untrusted", "never", granular]
    configure(codex, **DIRECT)
    script = turns(*([patch(f"theirs{n}"), write(f"ours{n}"), SEARCH] for n in range(4)), [READ, write("x")])
    with scripted_model(script) as scripted, codex.app_server(workspace, scripted.settings) as editor:
        thread = editor.start_thread()
        for n, policy in enumerate(policies):
            methods = [request["method"] for request in asked(editor.run_turn(thread, "go", approvalPolicy=policy))]
            assert methods == (["item/fileChange/requestApproval"] if policy == "untrusted" else [])
            assert (f"ours{n}" in names(workspace)) == (f"theirs{n}" in names(workspace)) == (not methods)
            assert (NATIVE if methods else "1|one") in outputs(scripted.requests[-1])[-1]
        # With no transcript, neither the policy nor the machine can be learned.
        assert not asked(editor.run_turn(editor.start_thread(ephemeral=True, approvalPolicy="never"), "go"))
    assert [NATIVE in text for text in outputs(scripted.requests[-1])] == [True, True] and "x" not in names(workspace)


def test_exec_without_a_transcript(one_codex, workspace):
    configure(one_codex, **DIRECT)
    play(one_codex, workspace, [[write("ordinary")]], "--ephemeral")
    assert names(workspace) == {"ordinary"}

    configure(one_codex, projects={str(workspace): {"trust_level": "untrusted"}}, **DIRECT)
    _, requests = play(one_codex, workspace, [[write("ours")]], "--ephemeral")
    assert not our_tools(requests[0]) and names(workspace) == {"ordinary"}


def test_asking(codex, workspace):
    configure(codex, "--ask", entry={"tool_timeout_sec": 10}, **DIRECT)

    def edit_meanwhile(request):
        put(workspace, {"a.txt": "one\nthe user's line\n"})
        return accept(request)

    script = turns([READ, EDIT, write("new/b.txt")], [write("b"), write("c")], [EDIT], [READ, EDIT])
    with scripted_model(script) as scripted, codex.app_server(workspace, scripted.settings) as editor:
        thread = editor.start_thread()
        question, _ = asked(editor.run_turn(thread, "go", decline))
        assert question["params"]["message"] == "Edit a.txt (+1 -1)?\n1 -one\n1 +two"
        assert len(asked(editor.run_turn(thread, "go", lambda _: {"action": "cancel"}))) == 1
        assert not names(workspace)
        editor.run_turn(thread, "go", edit_meanwhile)
        assert (workspace / "a.txt").read_text() == "one\nthe user's line\n"
        editor.run_turn(thread, "go", accept)
    assert (workspace / "a.txt").read_text() == "two\nthe user's line\n"
    said = outputs(scripted.requests[-1])
    assert "not approved" in said[1] and "cancelled" in said[4] and "while the user was deciding" in said[5]


@needs_code_mode
def test_one_cancel_answers_the_parallel_edits_of_a_script(one_codex, workspace):
    configure(one_codex, "--ask")
    code = f"await Promise.all([...'pqrs'].map(path => tools.{NAMESPACE}__write_file({{path, content: ''}})))"
    with (
        scripted_model([[Call("script", code)]]) as scripted,
        one_codex.app_server(workspace, scripted.settings) as editor,
    ):
        assert len(asked(editor.run_turn(editor.start_thread(), "go", lambda _: {"action": "cancel"}))) == 1
    assert not names(workspace)


def test_under_exec_nobody_can_be_asked(one_codex, workspace):
    configure(one_codex, "--ask", **DIRECT)
    _, requests = play(one_codex, workspace, [[write("asked")]])
    assert not names(workspace) and "othing was" in outputs(requests[-1])[0]


def test_a_guard_that_is_added_counts_at_once_and_costs_the_next_thread_no_turn(one_codex, workspace):
    configure(one_codex, **DIRECT)
    put(one_codex.home, {"rules/default.rules": 'prefix_rule(pattern=["cat"], decision="allow")'})
    on_patches = {"PreToolUse": [{"matcher": "apply_patch", "hooks": [{"type": "command", "command": "true"}]}]}
    script = turns([write("before")], [READ, write("after")], [], [READ, SEARCH], [CAT])
    with scripted_model(script) as scripted, one_codex.app_server(workspace, scripted.settings) as editor:
        thread = editor.start_thread()
        editor.run_turn(thread, "go")

        put(one_codex.home, {"hooks.json": json.dumps({"hooks": on_patches})})
        editor.run_turn(thread, "go")
        *_, read, written = outputs(scripted.requests[-1])
        assert "1|one" in read and "with apply_patch" in written and names(workspace) == {"before"}
        editor.run_turn(editor.start_thread(), "go")
        assert our_tools(scripted.requests[-1]) == ["read_file"]
        assert "NEVER use apply_patch" not in json.dumps(scripted.requests[-1])

        put(one_codex.home, {"rules/mine.rules": 'prefix_rule(pattern=["cat", "a.txt"], decision="forbidden")'})
        editor.run_turn(thread, "go")
        assert all(NATIVE in text for text in outputs(scripted.requests[-1])[-2:])
        editor.run_turn(editor.start_thread(), "go")
    assert not our_tools(scripted.requests[-1]) and "forbid" in outputs(scripted.requests[-1])[-1]


@needs_posix_shell
def test_a_secret_that_a_hook_keeps_from_cat(one_codex, workspace, home):
    command = f"{sys.executable} {put(home, {'guard.py': GUARD}) / 'guard.py'}"
    hooks = {"PreToolUse": [{"matcher": ".*", "hooks": [{"type": "command", "command": command}]}]}
    configure(one_codex, hooks=hooks, **DIRECT)
    trust_hooks(one_codex, workspace)
    _, requests = play(one_codex, workspace, [[CAT], [SEARCH]])
    catted, searched = outputs(requests[-1])
    assert not our_tools(requests[0]) and "kept by the hook" in catted and "|one" not in searched

    put(home, {"guard.py": JUDGE})
    _, requests = play(one_codex, workspace, [[READ], [EDIT], [write("b.txt")]])
    read, edited, _ = outputs(requests[-1])
    assert "kept by the hook" in read and "kept by the hook" in edited and names(workspace) == {"b.txt"}


@pytest.fixture
def exec_server(codex):
    """The address of another environment. It is on this machine, which Codex does not know."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"ws://127.0.0.1:{probe.getsockname()[1]}"
    command = [codex.executable, "exec-server", "--listen", address]
    with subprocess.Popen(command, env=codex.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield address
        process.terminate()


def test_only_a_thread_that_works_on_this_machine_alone_is_served(codex, workspace, exec_server, monkeypatch):
    configure(codex, **DIRECT)
    # Codex 0.177 calls the first id in the alphabet primary, whichever comes first in the thread.
    remote, local = ({"environmentId": name, "cwd": str(workspace)} for name in ("remote", "local"))
    steps = [[READ, write(name)] for name in ("remote", "remote first", "local first", "local", "fork", "local fork")]
    with (
        scripted_model(turns(*steps[:4], [], *steps[4:])) as scripted,
        codex.app_server(workspace, scripted.settings) as editor,
    ):
        editor.request("environment/add", {"environmentId": "remote", "execServerUrl": exec_server})
        thread = editor.start_thread(environments=[remote])
        for environments in ([remote], [remote, local], [local, remote]):
            editor.run_turn(thread, "go", environments=environments)
        assert [NATIVE in text for text in outputs(scripted.requests[-1])] == [True] * 6
        editor.run_turn(thread, "go", environments=[local])
        local_fork = editor.request("thread/fork", {"threadId": thread})["thread"]["id"]
        editor.run_turn(thread, "go", environments=[remote])
        fork = editor.request("thread/fork", {"threadId": thread})["thread"]["id"]
        editor.request("thread/archive", {"threadId": thread})
        editor.run_turn(fork, "go", environments=[remote])
        assert NATIVE in outputs(scripted.requests[-1])[-1]
        editor.run_turn(local_fork, "go", environments=[local])
    assert names(workspace) == {"local", "local fork"}
    monkeypatch.setattr(conversation, "_LAG_SECONDS", 0)
    check_every_field(codex.home, fork, workspace)


def spoilt(value, word):
    """`value` with each key or record type `word` renamed, and with each dropped."""
    text = json.dumps(value)
    yield json.loads(text.replace(json.dumps(word), json.dumps(f"{word}_v2")))
    yield json.loads(
        text, object_hook=lambda table: {key: item for key, item in table.items() if key != word and item != word}
    )


def check_every_field(home, thread, workspace):
    """Whichever field a later Codex renames or drops, a call from this remote thread is still refused."""
    transcript = find_transcript(str(home), thread)
    files = {path: [*map(json.loads, path.read_bytes().splitlines())] for path in home.glob("*sessions/**/*.jsonl")}
    meta = captured_meta("0.177.3-full-access", workspace.parent)
    meta["threadId"] = meta["x-codex-turn-metadata"]["thread_id"] = thread
    meta["x-codex-turn-metadata"] |= {"turn_id": latest_turn(transcript).id, "turn_trigger": None}
    for word in FIELDS:
        for changed_meta, changed_files in zip(spoilt(meta, word), spoilt([*files.values()], word), strict=True):
            for path, records in zip(files, changed_files, strict=True):
                lines = [json.dumps(record, separators=(",", ":"), ensure_ascii=False) for record in records]
                path.write_bytes("".join(f"{line}\n" for line in lines).encode())
            reply = Dispatcher(Settings(), [str(workspace)]).call("read_file", READ.input, changed_meta)
            assert reply.failed and "the shell and apply_patch" in reply.text, word


@pytest.mark.parametrize("ending", ["interrupt", "timeout"])
def test_a_write_that_codex_gave_up_on_does_not_land(one_codex, workspace, ending, folder_lock):
    configure(one_codex, entry={"tool_timeout_sec": 2} if ending == "timeout" else {})
    script = [[write("late")], [Call("read_file", {"path": "late"})], "done"]
    if ending == "timeout":
        script.insert(1, "done")
    # A call waits while the server loads, which may outlast several timeouts.
    script = turns([READ] * 8) + script
    with scripted_model(script * 2) as scripted, one_codex.app_server(workspace, scripted.settings) as editor:
        for model in BOTH_WAYS:
            thread = editor.start_thread(**model)
            editor.run_turn(thread, "go")
            with folder_lock(workspace):
                turn = editor.start_turn(thread, "go")
                if ending == "interrupt":
                    while editor.messages_until("item/started")[-1]["params"]["item"]["type"] != "mcpToolCall":
                        pass
                    time.sleep(1)
                    editor.request("turn/interrupt", {"threadId": thread, "turnId": turn})
                editor.messages_until("turn/completed")
                time.sleep(0.5)
            # This read waits for the write, so that one is over when the turn ends.
            editor.run_turn(thread, "go")
            assert "late" in outputs(scripted.requests[-1])[-1] and not (workspace / "late").exists()


@needs_code_mode
def test_only_what_a_script_delivers_counts(codex, workspace):
    names = ["unprinted", "same", "cut", "escaped", "fitted"]
    put(workspace, {name: "".join(f'{name} "line" {n} of this file\n' for n in range(100)) for name in names})
    put(workspace, {name: "".join(f"{name} {n} {'x' * 120}\n" for n in range(140)) for name in "pqrs"})
    configure(codex)
    in_parallel = f"[...'pqrs'].map(path => tools.{NAMESPACE}__read_file({{path, limit: 140}}))"

    def read(name):
        return f"(await tools.{NAMESPACE}__read_file({{path:'{name}'}}))"

    script = [
        [Call("script", read("unprinted"))],
        [write("unprinted")],
        [Call("read_file", {"path": "same"}), write("same")],
        [Call("script", f"text('x'.repeat(19000)); text({read('cut')}.content[0].text); text('x'.repeat(30000))")],
        [write("cut")],
        [Call("script", f"text({read('escaped')})")],
        [write("escaped")],
        [Call("script", f"for (const r of await Promise.all({in_parallel})) text(r.content[0].text)")],
        [Call("script", '// @exec: {"max_output_tokens": 600}\n' + f"text({read('fitted')}.content[0].text)")],
    ]
    _, requests = play(codex, workspace, script)
    said = outputs(requests[-1])
    assert [name for name in names if (workspace / name).read_text() == "new\n"] == ["escaped"]
    first_cut = next(n for n in range(100) if f'cut "line" {n} of this file\n' not in said[3])
    assert first_cut > 0 and f"offset={first_cut + 1} " in said[4]
    assert len(said[-2]) > 38_000 and "truncated" not in said[-2] and "next one" in said[-2]
    assert "offset=" in said[-1] and "truncated" not in said[-1]


@pytest.mark.parametrize(
    "settings",
    [{"tool_output_token_limit": 1_000}, {"model": "gpt-5.5", "tool_output_token_limit": 1_000}, {"model": "x"}],
)
@needs_posix_shell
def test_a_low_limit_is_met_and_codexs_cut_is_known(one_codex, workspace, settings):
    put(workspace, {"a.txt": "".join(f"{n} é{'x' * 150}\n" for n in range(150))})
    configure(one_codex, **settings)
    flood = Call("shell", "cat a.txt")
    thread, requests = play(one_codex, workspace, [[READ], [flood, flood], [READ]])
    *said, last = outputs(requests[-1])
    assert all("offset=" in text and "truncated" not in text for text in (said[0], last))
    transcript = Transcript(find_transcript(str(one_codex.home), thread))
    transcript.update()
    for reckoned, received in zip(transcript.take_delivered(), said, strict=True):
        lines = [{line for line in text.split("\n") if "…" not in line} for text in (reckoned, received)]
        assert lines[0] <= lines[1] and len(lines[1] - lines[0]) <= 2


@MODELS
def test_what_was_read_outlasts_a_resume(codex, workspace, model):
    put(workspace, {"b.txt": "unread\n"})
    configure(codex, **model)
    thread, _ = play(codex, workspace, [[READ]])
    play(codex, workspace, [[write("a.txt")], [write("b.txt")]], "resume", thread)
    assert [(workspace / name).read_text() for name in ("a.txt", "b.txt")] == ["new\n", "unread\n"]


def test_what_was_read_in_a_reverted_turn_is_forgotten(one_codex, workspace):
    configure(one_codex)
    script = turns([], [READ], [write("a.txt"), write("b.txt")])
    with scripted_model(script) as scripted, one_codex.app_server(workspace, scripted.settings) as editor:
        thread = editor.start_thread()
        editor.run_turn(thread, "go")
        turn = editor.run_turn(thread, "go")[-1]["params"]["turn"]["id"]
        editor.request("thread/revert", {"threadId": thread, "beforeTurnId": turn})
        assert not asked(editor.run_turn(thread, "go"))
    assert (workspace / "a.txt").read_text() == "one\n" and (workspace / "b.txt").exists()

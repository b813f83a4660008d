"""Adoption and tokens from transcripts."""

import json

import pytest
import zstandard

from codex_file_tools.cli import run
from codex_file_tools.harness.scripted import Call, scripted_model
from support import needs_posix_shell, put


def stats(capsys, *arguments):
    capsys.readouterr()
    assert run(["stats", "--json", *map(str, arguments)]) == 0
    return json.loads(capsys.readouterr().out)


def patch(old):
    return f"*** Begin Patch\n*** Update File: a.py\n@@\n-{old}\n+changed\n*** End Patch"


@pytest.mark.parametrize("model", [[], ["-m", "gpt-5.5"]], ids=["code mode", "gpt-5.5"])
@needs_posix_shell
def test_every_route_in_a_transcript_of_real_codex(codex, home, capsys, model):
    run(["install"])
    workspace = put(home / "project", {"a.py": "".join(f"line {n}.\n" for n in range(100))})
    read = Call("read_file", {"path": "a.py", "limit": 30})
    edits = [{"old_string": f"line {n}.", "new_string": "x"} for n in (1, 2, 3)]
    turns = [
        [read, Call("shell", "sed -n '1,12p' a.py"), Call("shell", "ls | tail; false")],
        [read],
        [Call("edit_file", {"path": "a.py", "edits": edits})],
        [Call("apply_patch", patch("line 50."))],
        [Call("apply_patch", patch("not there"))],
        [Call("shell", "sed -i -E 's/e 9([0-9])/\\1/g' a.py")],
        [Call("read_file", {"path": "missing.py"})],
    ]
    with scripted_model(turns) as scripted:
        done = codex.exec(workspace, "go", scripted.settings, ["-s", "workspace-write", *model])
    usage = next(event["usage"] for event in done.events() if event["type"] == "turn.completed")
    expected = {
        "reads_tools": 3, "reads_shell": 1, "edits_tools": 1, "edits_patch": 2, "edits_shell": 1,
        "lines_per_read": 24, "replacements_per_edit": 2, "requests": 8, "tool_errors": 2, "exact_repeats": 1,
        "cached": usage["cached_input_tokens"], "output": usage["output_tokens"],
        "uncached": usage["input_tokens"] - usage["cached_input_tokens"],
    }  # fmt: skip
    result = stats(capsys)
    assert {key: result["models"]["all"][key] for key in expected} == expected
    assert result["skipped"]["unreadable_records"] == 0


def test_a_legacy_thread_with_unknown_and_broken_records_and_one_of_an_older_codex(tmp_path, capsys):
    def item(kind, **payload):
        return json.dumps({"type": kind, "payload": payload})

    shell = json.dumps({"cmd": "cat a.py", "workdir": "/p/src"})
    script = 'text(await tools.exec_command({cmd:"head -n 3 a.py"}))'
    records = [
        item("something_new", type=["odd"]),
        item("response_item", type="function_call", name="exec_command", arguments=shell, call_id="1"),
        item("response_item", type="function_call_output", call_id="1", output="Output:\na\nb\nc\nd\ne\n"),
        item("response_item", type="custom_tool_call", name="exec", input=script, call_id="2"),
        item("response_item", type="custom_tool_call_output", call_id="2", output=[{"text": "Output:\na\nb\nc\n"}]),
        item("event_msg", type="patch_apply_end", changes={"a.py": {"unified_diff": "@@\n-a\n+b"}}),
        item("token_usage_record", usage={"input_tokens": 100, "cached_input_tokens": 40, "output_tokens": 7}),
    ]
    supported, older = (item("session_meta", id=one, cwd="/p", cli_version=one) for one in ("0.162.1", "0.99.0"))
    files = {
        "rollout-1.jsonl": "\ufeff" + "\r\n".join([supported, *records, "[1]", '{"type": "event_msg", "payl']),
        "rollout-2.jsonl": b"\xff\0",
        "rollout-3.jsonl": "\n".join([older, *records]),
    }
    result = stats(capsys, put(tmp_path, files))
    expected = {"reads_shell": 2, "lines_per_read": 4, "edits_patch": 1, "requests": 1, "cost": 99}
    assert {key: result["models"]["all"][key] for key in expected} == expected
    assert result["skipped"] == {"trial_runs": 0, "older_codex": 1, "empty_sessions": 1, "unreadable_records": 3}


@needs_posix_shell
def test_forks_reverted_threads_and_compressed_files_count_once(codex, home, capsys):
    workspace = put(home / "project", {"a.py": "a\n"})
    read = [Call("shell", "cat a.py")]
    turns = [read, "first", "second", read, "in the fork", "first", read, "second", "after the revert"]
    with scripted_model(turns) as model, codex.app_server(workspace, model.settings) as server:
        # A fork of this kind of thread starts with a copy of its parent's records.
        parent = server.start_thread(historyMode="legacy")
        server.run_turn(parent, "one")
        server.run_turn(parent, "two")
        server.run_turn(server.request("thread/fork", {"threadId": parent})["thread"]["id"], "three")

        reverted = server.start_thread(historyMode="paginated")
        server.run_turn(reverted, "one")
        undone = server.start_turn(reverted, "two")
        server.messages_until("turn/completed")
        server.request("thread/revert", {"threadId": reverted, "beforeTurnId": undone})
        server.run_turn(reverted, "three")
    before = stats(capsys)
    figures = before["models"]["all"]
    assert (figures["sessions"], figures["reads_shell"], figures["requests"]) == (3, 3, len(turns) / 3)

    half_done, *others = sorted(codex.home.rglob("rollout-*.jsonl"))
    assert len(others) == 3
    for path in (half_done, *others):
        path.with_suffix(".jsonl.zst").write_bytes(zstandard.compress(path.read_bytes()))
    for path in others:
        path.unlink()
    assert stats(capsys) == stats(capsys, codex.home) == before


def rollout(thread, project, *calls):
    records = [{"type": "session_meta", "payload": {"id": thread, "cwd": project}}]
    records += [{"type": "event_msg", "payload": {"type": "item_completed", "item": call}} for call in calls]
    return "\n".join(map(json.dumps, records))


def ours(tool, **arguments):
    return {"type": "McpToolCall", "server": "file_tools", "tool": tool, "arguments": arguments}


def test_each_form_of_our_calls_and_the_split_by_project_and_by_tools(tmp_path, capsys):
    inserts = [{"before": "a", "new_string": "x"}, {"after": "b", "start_at": "def f", "new_string": "y"}]
    with_ours = rollout(
        "1",
        "/shop",
        ours("read_file", path=["a.py", "b.py"]),
        ours("read_file", path=["src", "tests"], regex="x+"),
        ours("read_file", path=".", find=["def f", "def g"]),
        ours("edit_file", path="a.py", edits=inserts),
        ours("edit_file", path="a.py", append=True, new_string="z"),
        ours("write_file", path="c.py", content="c"),
        ours("show_diff", diff="+z"),
    )
    without = rollout("2", "/blog", {"type": "CommandExecution", "command": "cat a; rg x; rg --files; ls | grep y"})
    put(tmp_path, {"rollout-1.jsonl": with_ours, "rollout-2.jsonl": without, "rollout-3.jsonl.zst": "not compressed"})
    result = stats(capsys, tmp_path)
    shop, blog = result["projects"]["/shop"], result["projects"]["/blog"]
    expected = {"calls": 6, "reads_tools": 2, "searches_tools": 2, "edits_tools": 3, "replacements_per_edit": 1.5}
    assert {key: shop[key] for key in expected} == expected
    assert (blog["reads_shell"], blog["searches_shell"]) == (1, 1)
    assert (result["tools"]["with our tools"], result["tools"]["without"]) == (shop, blog)
    assert result["skipped"]["unreadable_records"] == 1
    assert run(["stats", str(tmp_path), "--by", "project"]) == 0
    assert capsys.readouterr().out.split()[:3] == ["/blog", "/shop", "all"]


def test_lines_per_read_leaves_out_a_call_whose_output_is_also_that_of_other_commands(tmp_path, capsys):
    printed = {"cd src && nl -ba a | sed -n 1,4p; cat b": 6, "cat a; pytest": 500}
    calls = [{"type": "CommandExecution", "command": one, "aggregated_output": "x\n" * n} for one, n in printed.items()]
    figures = stats(capsys, put(tmp_path, {"rollout-1.jsonl": rollout("1", "/shop", *calls)}))["models"]["all"]
    assert (figures["reads_shell"], figures["lines_per_read"]) == (3, 3)


def test_no_transcripts(capsys):
    assert run(["stats"]) == 1
    assert "No Codex transcripts" in capsys.readouterr().err

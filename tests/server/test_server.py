"""The server as a process: handshakes, settings, ordering, and what must not affect it."""

import os
import subprocess
import sys

import pytest

from codex_file_tools import __version__
from codex_file_tools.codex.config import own_command
from codex_file_tools.errors import Refusal
from codex_file_tools.harness.rpc import McpClient, workspace_meta
from codex_file_tools.settings import load_settings, settings_path
from support import cli, put, start_server


def save_settings(content):
    put(settings_path().parent, {"settings.toml": content})


def test_help_and_version():
    assert cli("--version").stdout == f"codex-file-tools {__version__}\n"
    assert all(name in cli("--help").stdout for name in ("serve", "install", "doctor", "bench", "trial", "stats"))


def test_three_tools_with_truthful_annotations_and_text_replies(root):
    with start_server(put(root, {"f.txt": "a\n"})) as server:
        tools = {tool["name"]: tool for tool in server.request("tools/list", {})["tools"]}
        result = server.request("tools/call", {"name": "read_file", "arguments": {"path": "f.txt"}})
    assert {name: tool["annotations"].get("readOnlyHint", False) for name, tool in tools.items()} == {
        "read_file": True,
        "edit_file": False,
        "write_file": False,
    }
    assert not any("outputSchema" in tool for tool in tools.values())
    assert result["content"] == [{"type": "text", "text": "[f.txt]\n1|a"}]
    assert "structuredContent" not in result


@pytest.mark.parametrize(
    "content",
    [b"FASTMCP_TRANSPORT=http\nFASTMCP_PORT=zzz\nFASTMCP_LOG_LEVEL=nonsense\n", b"\xff\xfe\0'\"\n=", "a folder"],
)
def test_a_workspace_cannot_configure_the_server(root, content):
    put(root, {".env/x" if content == "a folder" else ".env": content, "f.txt": "a\nb\n"})
    put(root, dict.fromkeys(["settings.toml", "codex-file-tools/settings.toml"], 'line_numbers = "all"'))
    put(root, dict.fromkeys(["fastmcp.py", "json.py", "sitecustomize.py"], "raise SystemExit(3)"))
    with start_server(root, env={**os.environ, "XDG_CONFIG_HOME": "."}) as server:
        assert server.call("read_file", {"path": "f.txt"}, workspace_meta(root)) == ("[f.txt]\n1|a\nb", False)


def test_serving_opens_no_connection_and_imports_nothing_of_the_lab(root, tmp_path):
    watcher = f"""
import atexit, sys
log = open({str(tmp_path / "log")!r}, "w")
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo", "socket.bind") and log.write(event))
unwanted = ("codex_file_tools.lab", "codex_file_tools.gate", "tiktoken", "tomlkit", "cyclopts")
atexit.register(lambda: print("ended", *(n for n in sys.modules if n.startswith(unwanted)), file=log, flush=True))
from codex_file_tools.__main__ import main
main()
"""
    with McpClient([sys.executable, "-c", watcher], put(root, {"f.txt": b"caf\xe9\n"})) as server:
        server.initialize()
        assert not server.call("read_file", {"path": ".", "find": "caf"}, {}).failed
    # On Windows, asyncio makes its wake-up pipe from two sockets that are joined to each other.
    wake_up_pipe = "socket.bindsocket.connect" if os.name == "nt" else ""
    assert (tmp_path / "log").read_text() == f"{wake_up_pipe}ended\n"


def test_two_worktrees_reach_two_files(tmp_path, root):
    put(tmp_path, {"one/f.txt": "one\n", "two/f.txt": "two\n"})
    with start_server(root) as server:
        replies = [server.call("read_file", {"path": "f.txt"}, workspace_meta(tmp_path / n)) for n in ("one", "two")]
    assert [reply.text for reply in replies] == ["[f.txt]\n1|one", "[f.txt]\n1|two"]


def test_without_sandbox_state_the_roots_hold(tmp_path, root, home):
    put(tmp_path, {"workspace/f.txt": "in\n", "other/f.txt": "other\n", "out.txt": "secret\n"})
    with start_server(home, "serve", "--root", str(root), "--root", str(tmp_path / "other")) as server:
        assert server.call("read_file", {"path": "f.txt"}, {}).text == "[f.txt]\n1|in"
        assert server.call("read_file", {"path": "../other/f.txt"}, {}).text == "[../other/f.txt]\n1|other"
        assert "--root" in server.call("read_file", {"path": "../out.txt"}, {}).text
        assert server.call("write_file", {"path": ".git/config", "content": ""}, {}).failed
    with start_server(put(home, {"f.txt": "private\n"})) as server:
        text, failed = server.call("read_file", {"path": "f.txt"}, {})
        assert failed and "--root" in text


def test_calls_on_one_file_apply_in_order(root):
    with start_server(root) as server:
        steps = [("write_file", {"content": "<0>\n"})]
        steps += [("edit_file", {"old_string": f"<{n}>", "new_string": f"<{n + 1}>"}) for n in range(100)]
        pending = [
            server.start("tools/call", {"name": tool, "arguments": {"path": "f.txt", **arguments}})
            for tool, arguments in steps
        ]
        assert not any(server.result(future).get("isError") for future in pending)
    assert (root / "f.txt").read_text() == "<100>\n"


@pytest.mark.parametrize("hard_linked", [False, True])
def test_forty_parallel_edits_from_two_processes_all_land(root, hard_linked):
    put(root, {"f.txt": "".join(f"old {n};\n" for n in range(40)), "sub/x": ""})
    if hard_linked:
        os.link(root / "f.txt", root / "sub/f.txt")
    paths = ["f.txt", "sub/f.txt" if hard_linked else "f.txt"]
    with start_server(root) as one, start_server(root) as two:
        pending = []
        for server, path in zip((one, two), paths, strict=True):
            server.call("read_file", {"path": path}, {})
        for n in range(40):
            arguments = {"path": paths[n % 2], "old_string": f"old {n};", "new_string": f"new {n};"}
            pending.append((one, two)[n % 2].start("tools/call", {"name": "edit_file", "arguments": arguments}))
        assert not any(one.result(future).get("isError") for future in pending)
    assert (root / "f.txt").read_text() == "".join(f"new {n};\n" for n in range(40))


@pytest.mark.skipif(sys.platform != "linux", reason="needs names that are not UTF-8")
def test_no_name_or_content_kills_the_server(root):
    put(root, {os.fsdecode(b"bad\xff.txt"): "needle\n", "lone.txt": b"\xff\xfe\x00\xd8n\x00\n\x00"})
    with start_server(root) as server:
        assert "bad\ufffd.txt" in server.call("read_file", {"path": "."}, {}).text
        assert "bad\ufffd.txt" in server.call("read_file", {"path": ".", "find": "needle"}, {}).text
        assert "bad\ufffd.txt" in server.call("read_file", {"path": "bad.txt"}, {}).text
        assert server.call("read_file", {"path": "lone.txt"}, {}).text.startswith("[lone.txt]\n1|\ufffdn")
        assert server.call("delete_file", {}, {}).failed


def test_settings_reach_the_replies_and_the_descriptions(root):
    save_settings('\ufeffpage_lines = 3\r\nline_numbers = "all"\r\ndescriptions = "neutral"\r\n')
    with start_server(put(root, {"f.txt": "a\nb\nc\nd\n"})) as server:
        assert "at most 3" in str(server.request("tools/list", {}))
        assert server.call("read_file", {"path": "f.txt", "limit": 9}, {}).text == (
            "[f.txt]\n1|a\n2|b\n3|c\n[lines 1-3 of 4; next offset=4]"
        )


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("page_line = 3", "`page_line`"),
        ("page_lines = 0", "`page_lines`"),
        ("page_lines = true", "`page_lines`"),
        ("page_bytes = 90000", "`page_bytes`"),
        ('line_numbers = "some"', "`line_numbers`"),
        ('encodings = ["klingon"]', "`encodings`"),
        ("encodings = [1]", "`encodings`"),
        ("page_lines = ", "not valid TOML"),
        ("page_lines = 3".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_setting_names_its_key(content, named):
    save_settings(content)
    with pytest.raises(Refusal, match=named):
        load_settings()


def test_a_bad_setting_stops_the_server_with_one_line(root):
    save_settings('descriptions = "missing.toml"')
    done = subprocess.run(own_command(), cwd=put(root, {"missing.toml": ""}), input="", capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "`descriptions`" in done.stderr

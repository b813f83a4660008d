import json
import subprocess
import sys
from pathlib import Path

import pytest

from codex_file_tools.codex.config import own_command
from codex_file_tools.harness.rpc import McpClient
from codex_file_tools.template.listing import list_tools
from support import cli, put

SERVER = [sys.executable, str(Path(__file__).with_name("sample_server.py"))]
SET = """
instructions = "Run tests ONLY with run_tests."
[tools.run_tests]
description = "Run the tests in {{dir}} with this – NEVER pytest."
arguments = { jobs = "Default 4", path = "" }
"""


def wrapped(folder, *command, texts=SET):
    put(folder, {"set.toml": texts})
    return [*own_command(), "descriptions", "wrap", str(folder / "set.toml"), "--", *command]


def conversation(command, cwd):
    with McpClient(command, cwd) as client:
        return [
            client.initialize(),
            client.request("tools/list", {}),
            client.request("tools/list", {"cursor": "page 2"}),
            client.request("tools/call", {"name": "run_tests", "_meta": {"codex/sandbox-state-meta": {"a": 1}}}),
        ]


def test_only_the_words_differ_from_the_bare_server(tmp_path):
    expected = greeting, first_page, *_ = conversation(SERVER, tmp_path)
    greeting["instructions"] = "Run tests ONLY with run_tests."
    (tool,) = first_page["tools"]
    tool["description"] = "Run the tests in {dir} with this – NEVER pytest."
    tool["inputSchema"]["properties"]["jobs"]["description"] = "Default 4"
    del tool["inputSchema"]["properties"]["path"]["description"]
    assert conversation(wrapped(tmp_path, *SERVER), tmp_path) == expected


def test_the_stateless_protocol_gets_the_set_too(tmp_path):
    listing = list_tools(wrapped(tmp_path, *SERVER, "stateless"))
    assert listing.instructions == "Run tests ONLY with run_tests."
    assert listing.tools[0].description.startswith("Run the tests")


ECHO = """
import shutil, sys
shutil.copyfileobj(sys.stdin.buffer, sys.stdout.buffer)
print(sys.argv[1:], file=sys.stderr)
sys.exit(7)
"""


def test_all_else_passes_byte_for_byte_in_both_directions(tmp_path):
    tools = b'"tools": [{"name": "run_tests", "description": "mine"}]'
    lines = [
        b'{ "method": "notifications/tools/list_changed" }\r\n',
        b'{"id": 1, "method": "sampling/createMessage", "params": {' + tools + b"}}\n",
        b'{"id": 2, "result": {"content": [], ' + tools + b"}}\n",
        b'{"id": 3, "error": {"data": {"capabilities": {}}}}\n',
        # This set has no instructions, so the server's stay.
        b'{"id": 4, "result": {"capabilities": {}, "protocolVersion": "x", "instructions": "mine"}}\n',
        b'not JSON, "tools", \xff\n\n"tools"\n',
        b"[" * 100_000 + b'"tools"\n',
        b'{"id": 5, "result": {"content": [{"text": "' + b"x" * 3_000_000 + b'"}]}}\n',
        b"no final newline",
    ]
    flags = ["--help", "--version", "--", "-x", "", "a b"]
    command = wrapped(tmp_path, sys.executable, "-c", ECHO, *flags, texts='[tools.run_tests]\ndescription = "x"')
    ended = subprocess.run(command, input=b"".join(lines), capture_output=True)
    assert ended.stdout == b"".join(lines)
    assert (ended.returncode, ended.stderr.decode().strip()) == (7, str(flags))


def test_a_misfit_is_only_a_warning(tmp_path):
    page = {"id": 2, "result": {"tools": [None, {"name": "run_tests"}]}}
    command = wrapped(tmp_path, sys.executable, "-c", ECHO)
    ended = subprocess.run(command, input=json.dumps(page), capture_output=True, text=True)
    assert json.loads(ended.stdout)["result"]["tools"][1]["description"].startswith("Run the tests")
    assert "the tool has no argument `jobs`" in ended.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signal to pass on")
def test_a_request_to_stop_reaches_the_server(tmp_path):
    # Short waits: Python misses a signal that comes just before a blocking call, until that call returns.
    server = "import signal, sys, time; signal.signal(signal.SIGTERM, lambda *_: sys.exit(9))\n"
    server += "while True: print(flush=True); time.sleep(0.05)"
    command = wrapped(tmp_path, sys.executable, "-c", server)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.terminate()
        assert process.wait(60) == 9


def test_a_missing_program_is_named_and_nothing_reaches_the_client():
    ended = cli("descriptions", "wrap", "polite", "--", "no-such-server")
    assert (ended.returncode, ended.stdout) == (1, "")
    assert "`no-such-server` is neither on PATH" in ended.stderr

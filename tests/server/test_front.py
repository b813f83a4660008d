"""The front, which answers before FastMCP is loaded, against FastMCP's own answers."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS, MODERN_PROTOCOL_VERSIONS

from codex_file_tools.codex import CAPABILITY
from codex_file_tools.codex.config import own_command
from codex_file_tools.errors import Refusal
from codex_file_tools.harness.rpc import CLIENT_INFO, McpClient, workspace_meta
from codex_file_tools.server import front
from codex_file_tools.settings import settings_path
from support import put

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": CLIENT_INFO}
MODERN = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientInfo": CLIENT_INFO,
    "io.modelcontextprotocol/clientCapabilities": {},
}
OPENINGS = {
    "handshake": [("initialize", HELLO), ("notifications/initialized", {}), ("tools/list", {})],
    "modern": [("server/discover", {"_meta": MODERN}), ("tools/list", {"_meta": MODERN})],
}
STUCK = """
import sys, threading
SLOW = {"fastmcp", "mcp", "pydantic", "cyclopts", "tree_sitter", "chardet", "asyncio", "tomlkit", "wcmatch"}
sys.addaudithook(lambda event, details: event == "import" and details[0] in SLOW and threading.Event().wait())
from codex_file_tools.__main__ import main
main()
"""


def lines(messages):
    for number, (method, params) in enumerate(messages):
        identity = {} if method.startswith("notifications/") else {"id": number}
        yield json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **identity}).encode() + b"\n"


def without_extras(listing):
    """FastMCP adds a title and its own tags to each tool. Codex gives the model neither."""
    tools = [{key: tool[key] for key in tool.keys() - {"title", "_meta"}} for tool in listing["tools"]]
    return listing | {"tools": tools}


def test_the_versions_are_those_of_the_sdk():
    assert front.HANDSHAKE_VERSIONS == HANDSHAKE_PROTOCOL_VERSIONS
    assert list(MODERN_PROTOCOL_VERSIONS) == [front.MODERN_VERSION]


@pytest.mark.parametrize("opening", OPENINGS)
def test_it_answers_and_lists_again_while_a_slow_import_never_ends(root, home, opening):
    put(settings_path().parent, {"settings.toml": 'page_lines = 77\ndescriptions = "polite"'})
    with McpClient([sys.executable, "-c", STUCK, "serve", "--ask", "--reads", "on"], root) as server:
        hello, listing = (server.request(*message) for message in OPENINGS[opening] if "/init" not in message[0])
        put(home, {"codex/hooks.json": '{"hooks": {"PreToolUse": [{"hooks": [{"command": "mine"}]}]}}'})
        with_a_hook = server.request(*OPENINGS[opening][-1])
        server.process.kill()
    assert CAPABILITY in hello["capabilities"]["experimental"] and "at most 77" in str(listing["tools"])
    assert len(listing["tools"]) == 3 and with_a_hook["tools"] == listing["tools"][:1]


@pytest.mark.parametrize(("flags", "count"), [([], 3), (["--edits", "off"], 1)])
def test_under_the_modern_protocol_fastmcp_answers_the_same(root, flags, count):
    with McpClient([*own_command(), *flags], root) as server:
        # The front leaves a second discovery to FastMCP, and so all that follows.
        hello, listing, hello_again, listing_again = (server.request(*message) for message in OPENINGS["modern"] * 2)
    assert listing == without_extras(listing_again) != listing_again and len(listing["tools"]) == count
    assert hello.pop("capabilities")["experimental"] == hello_again.pop("capabilities")["experimental"]
    assert hello == hello_again


def test_under_the_handshake_fastmcp_answers_the_same_and_offers_its_version_for_an_unknown_one(root):
    with McpClient(own_command(), root) as server:
        hello = server.request("initialize", HELLO | {"protocolVersion": front.HANDSHAKE_VERSIONS[-1]})
        listing, _, listing_again = (server.request(method, {}) for method in ("tools/list", "ping", "tools/list"))
    with McpClient(own_command(), root) as server:
        from_fastmcp = server.request("initialize", HELLO | {"protocolVersion": "1999-01-01"})
    assert listing == without_extras(listing_again) != listing_again
    assert hello.pop("capabilities")["experimental"] == from_fastmcp.pop("capabilities")["experimental"]
    assert hello == from_fastmcp


@pytest.mark.parametrize("lists", [True, False])
@pytest.mark.parametrize("opening", OPENINGS)
def test_requests_that_come_all_at_once_are_each_answered_once(root, opening, lists):
    meta = workspace_meta(root) | (MODERN if opening == "modern" else {})
    write = {"name": "write_file", "arguments": {"path": "f.txt", "content": "é\x1a\n" * 30_000}, "_meta": meta}
    sent = list(lines([*OPENINGS[opening][: None if lists else -1], ("tools/call", write)]))
    wanted = [json.loads(line)["id"] for line in sent if "id" in json.loads(line)]
    with subprocess.Popen(own_command(), cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        with ThreadPoolExecutor() as pool:
            replies = pool.submit(lambda: [json.loads(server.stdout.readline()) for _ in wanted])
            server.stdin.write(b"".join(sent))
            server.stdin.flush()
        rest, _ = server.communicate()
    assert [reply["id"] for reply in replies.result() if "result" in reply] == wanted
    assert (rest, server.returncode) == (b"", 0)
    assert (root / "f.txt").read_bytes() == write["arguments"]["content"].encode()


def test_a_malformed_opening_gets_fastmcps_error_and_the_connection_goes_on(root):
    with McpClient(own_command(), put(root, {"f.txt": "a\n"})) as server:
        with pytest.raises(Refusal, match="Invalid"):
            server.request("initialize", {"protocolVersion": "2025-06-18"})
        server.initialize()
        assert not server.call("read_file", {"path": "f.txt"}, workspace_meta(root)).failed


def test_where_no_tool_is_offered_there_are_no_instructions(root, home):
    put(home, {"codex/rules/mine.rules": 'prefix_rule(pattern=["cat", ".env"], decision="forbidden")'})
    with McpClient(own_command(), root) as server:
        assert "instructions" not in server.initialize() and server.request("tools/list", {}) == {"tools": []}
    with McpClient([*own_command(), "--reads", "on"], root) as server:
        assert server.initialize()["instructions"] and len(server.request("tools/list", {})["tools"]) == 3

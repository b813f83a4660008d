"""The question before each change, under `--ask`. test_safeguards_in_codex.py has it with Codex."""

from codex_file_tools.codex.config import Options, own_command
from codex_file_tools.harness.rpc import CLIENT_INFO, McpClient, workspace_meta
from codex_file_tools.server.call import Call
from codex_file_tools.server.dispatch import Dispatcher
from codex_file_tools.settings import Settings
from fake_thread import FakeThread
from support import put, start_server

CREATE = {"path": "new/f.txt", "content": "a\n"}


def test_a_yes_covers_one_change_to_one_content(root):
    dispatcher, meta = Dispatcher(Settings(), [], Options(ask=True)), workspace_meta(put(root, {"f": "a\nb\n"}))
    dispatcher.call("read_file", {"path": "f"}, meta)

    def edit(new, approved=None):
        return dispatcher.run(Call("edit_file", {"path": "f", "old_string": "a", "new_string": new}, meta, approved))

    change_id = edit("x").question.change_id
    assert edit("y", change_id).reply.failed
    put(root, {"f": "a\nb\nc\n"})
    assert edit("x", change_id).reply.failed
    assert "+x" in edit("x", edit("x").question.change_id).diff
    assert (root / "f").read_text() == "x\nb\nc\n"


class AskedClient(McpClient):
    """Speaks the older protocol, and gives each question the next of `answers`."""

    def received(self, message):
        if message["method"] == "elicitation/create":
            self.send({"id": message["id"], **self.answers.pop(0)})


def test_asking_under_the_older_protocol(root):
    with AskedClient([*own_command(), "serve", "--ask"], root) as client:
        hello = {"protocolVersion": "2025-06-18", "capabilities": {"elicitation": {}}, "clientInfo": CLIENT_INFO}
        client.request("initialize", hello)
        client.send({"method": "notifications/initialized"})
        refusals = [{"result": {"action": action}} for action in ("decline", "cancel", "perhaps")]
        refusals.append({"error": {"code": -32601, "message": "no"}})
        client.answers = [*refusals, {"result": {"action": "accept"}}]
        for _ in refusals:
            text, failed = client.call("write_file", CREATE, {})
            assert failed and "othing was written" in text and not (root / "new").exists()
        assert not client.call("write_file", CREATE, {}).failed and not client.answers


def test_a_cancel_declines_the_rest_of_its_turn(root):
    dispatcher, thread = Dispatcher(Settings(), [], Options(ask=True)), FakeThread(put(root, {"f": "a\n"}))
    pending = dispatcher.run(Call("write_file", CREATE, thread.script())).question
    dispatcher.run(Call("write_file", {"path": "other", "content": ""}, thread.script(), is_dismissed=True))
    for approved in (None, pending.change_id):
        outcome = dispatcher.run(Call("write_file", CREATE, thread.script(), approved))
        assert outcome.question is None and "cancelled" in outcome.reply.text
    assert [path.name for path in root.iterdir()] == ["f"]
    assert not dispatcher.call("read_file", {"path": "f"}, thread.script()).failed
    thread.turn()
    assert dispatcher.run(Call("write_file", CREATE, thread.script())).question


def test_asking_under_the_newer_protocol(root):
    meta = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": CLIENT_INFO,
        "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
    }
    call = {"name": "write_file", "arguments": CREATE, "_meta": meta}
    with McpClient([*own_command(), "--ask"], root) as client:
        ((key, question),) = client.request("tools/call", call)["inputRequests"].items()
        assert "1 +a" in question["params"]["message"]
        for name, action in ((key, "decline"), ("another", "accept"), ("", "accept"), (key, "accept")):
            assert not (root / "new").exists()
            result = client.request("tools/call", {**call, "inputResponses": {name: {"action": action}}})
    assert not result["isError"] and (root / "new/f.txt").exists()


def test_a_client_that_cannot_ask_is_refused(root):
    with start_server(root, "serve", "--root", ".", "--ask") as server:
        assert "cannot ask" in server.call("write_file", CREATE, {}).text
    assert not (root / "new").exists()

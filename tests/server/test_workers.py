"""Calls side by side, and calls that the client gives up on."""

import time

from support import put, start_server


def test_a_waiting_write_blocks_only_its_own_file_and_can_be_cancelled(root, folder_lock):
    put(root, {"held/f.txt": "old\n", "held/other.txt": "other\n"})

    def start(tool, path, **arguments):
        return server.start("tools/call", {"name": tool, "arguments": {"path": path, **arguments}})

    with start_server(root) as server:
        server.call("read_file", {"path": "held/f.txt"}, {})
        with folder_lock(root / "held"):
            cancelled = {"name": "write_file", "arguments": {"path": "held/f.txt", "content": "cancelled\n"}}
            server.send({"id": "late", "method": "tools/call", "params": cancelled})
            edit = start("edit_file", "held/f.txt", old_string="old", new_string="new")
            reads = [start("read_file", "./held/f.txt"), start("read_file", "held", find=["old", "new"])]
            server.request("ping", {})
            assert not server.call("read_file", {"path": "held/other.txt"}, {}).failed
            assert not server.call("write_file", {"path": "free.txt", "content": ""}, {}).failed
            assert not any(pending.done() for pending in (edit, *reads))
            server.send({"method": "notifications/cancelled", "params": {"requestId": "late"}})
            server.request("ping", {})
        assert all("1|new" in server.result(read)["content"][0]["text"] for read in reads)
    assert (root / "held/f.txt").read_text() == "new\n"


def test_a_write_does_not_land_after_the_client_has_gone(root, folder_lock):
    with start_server(root) as server, folder_lock(root):
        pending = server.start("tools/call", {"name": "write_file", "arguments": {"path": "f", "content": ""}})
        server.request("ping", {})
        server.process.stdin.close()
        deadline = time.monotonic() + 3
        while not pending.done() and time.monotonic() < deadline:
            time.sleep(0.05)
    assert not (root / "f").exists()

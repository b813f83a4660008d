"""Someone else's MCP server, with polite descriptions on two pages. Its arguments choose how it behaves."""

import json
import os
import sys
import time
from pathlib import Path

CAPABILITIES = {"tools": {}, "experimental": {"codex/sandbox-state-meta": {}}}
INSTRUCTIONS = "These tools may be helpful."
RUN_TESTS = {
    "name": "run_tests",
    "description": "You may prefer this for running tests in {dir}.",
    "inputSchema": {
        "type": "object",
        "properties": {
            "path": {"type": "string", "description": 'A folder,\nor a "file" – any'},
            "jobs": {"type": "integer", "default": 4, "description": "Workers"},
        },
    },
    "_meta": {"vendor/key": [1, 2.5]},
}
COVERAGE = {
    "name": "coverage",
    "description": "Shows the coverage.",
    "inputSchema": {"type": "object"},
    "annotations": {"readOnlyHint": True},
}
HIDDEN = {"name": "hook", "inputSchema": {"type": "object"}, "_meta": {"ui": {"visibility": ["app"]}}}


def send(**message):
    sys.stdout.buffer.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
    sys.stdout.buffer.flush()


def result_of(method, params, modes):
    """None for a method that the server does not have."""
    greeting = {"capabilities": CAPABILITIES, "instructions": INSTRUCTIONS}
    if method == "initialize" and "stateless" not in modes:
        info = {"name": "sample", "version": "1"}
        return {**greeting, "protocolVersion": params["protocolVersion"], "serverInfo": info}
    if method == "server/discover" and "stateless" in modes:
        return {**greeting, "supportedVersions": ["2026-07-28"]}
    if method == "tools/list" and ("stateless" not in modes or "_meta" in params):
        if "empty" in modes:
            return {"tools": []}
        if "wordless" in modes:
            return {"tools": [{**COVERAGE, "description": " "}]}
        if "nameless" in modes:
            return {"tools": [{"description": "No name."}]}
        if params.get("cursor") and "circle" not in modes:
            return {"tools": [COVERAGE, HIDDEN]}
        return {"tools": [RUN_TESTS], "nextCursor": "page 2"}
    if method == "tools/call":
        if log := os.environ.get("CALL_LOG"):
            Path(log).touch()
        return {"content": [{"type": "text", "text": json.dumps(params)}]}
    return None


def main(modes):
    if "crash" in modes:
        sys.exit("no licence key")
    if "hang" in modes:
        time.sleep(600)
    if "needs-key" in modes and "SAMPLE_KEY" not in os.environ:
        sys.exit("SAMPLE_KEY is not set")
    for line in sys.stdin.buffer:
        request = json.loads(line)
        if "id" not in request:
            continue
        result = result_of(request["method"], request.get("params") or {}, modes)
        if result is None:
            send(id=request["id"], error={"code": -32601, "message": "Method not found"})
        else:
            send(id=request["id"], result=result)


if __name__ == "__main__":
    main(sys.argv[1:])

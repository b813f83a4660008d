"""What only a provider can bring about in real Codex: sub-agents, cache writes, and each kind of refusal."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from codex_file_tools.harness.scripted import OFFLINE, Call
from codex_file_tools.lab.activity import measure
from codex_file_tools.lab.transcripts import rollouts, rollouts_of_session
from codex_file_tools.lab.trial.running.failures import complaint, trouble
from support import needs_code_mode, put

USAGE = {
    "input_tokens": 1_000,
    "input_tokens_details": {"cached_tokens": 300, "cache_write_tokens": 200},
    "output_tokens": 10,
    "total_tokens": 1_010,
}


@contextlib.contextmanager
def provider(answer):
    """`answer` takes a request's headers, and gives a status with an output item or an error."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            status, content = answer(self.headers)
            events = [
                {"type": "response.output_item.done", "item": content},
                {"type": "response.completed", "response": {"id": "r", "usage": USAGE}},
            ]
            stream = "".join(f"data: {json.dumps(event)}\n\n" for event in events)
            self.send_response(status)
            self.end_headers()
            self.wfile.write((stream if status == 200 else json.dumps({"error": content})).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        entry = {"name": "scripted", "base_url": url, "request_max_retries": 0, "stream_max_retries": 0}
        try:
            yield {**OFFLINE, "model_provider": "scripted", "model_providers": {"scripted": entry}}
        finally:
            server.shutdown()


@needs_code_mode
def test_a_sub_agents_tokens_and_calls_count_once(one_codex, home):
    def script(name, command):
        return {
            "type": "custom_tool_call",
            "name": "exec",
            "call_id": name,
            "input": Call("shell", command).javascript(),
        }

    def collaborate(name, **arguments):
        call = {"type": "function_call", "namespace": "collaboration", "name": name, "call_id": name}
        return {**call, "arguments": json.dumps(arguments)}

    done = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "done"}]}
    parent = [
        script("own", "cat a.txt"),
        collaborate("spawn_agent", task_name="helper", message="Read b.txt."),
        collaborate("wait_agent"),
        done,
    ]
    child = [script("childs", "cat b.txt"), done]

    def answer(headers):
        return 200, (child if headers["x-openai-subagent"] else parent).pop(0)

    workspace = put(home / "project", {"a.txt": "a\n", "b.txt": "b\n"})
    with provider(answer) as settings:
        thread = next(one_codex.exec(workspace, "go", settings).events())["thread_id"]
    with provider(lambda _: (200, done)) as settings:
        one_codex.exec(workspace, "another session", settings)
    paths = rollouts_of_session(one_codex.home, thread, since=0)
    assert (parent, child, len(paths), len(rollouts(one_codex.home))) == ([], [], 2, 3)
    measured = measure(paths)
    assert [call.input for call in measured.calls] == ["cat a.txt", "cat b.txt"] and measured.thread == thread
    expected = {"requests": 6, "uncached": 6 * 700, "cache_writes": 6 * 200, "cached": 6 * 300, "output": 6 * 10}
    assert {key: measured.counts[key] for key in expected} == expected


@pytest.mark.parametrize(
    ("status", "error", "kind"),
    [
        (400, {"message": "The 'x' model is not supported when using Codex with a ChatGPT account."}, "model"),
        (404, {"message": "The model `x` does not exist or you do not have access to it."}, "model"),
        (429, {"type": "usage_not_included"}, "plan"),
        (429, {"type": "usage_limit_reached", "plan_type": "plus"}, "usage-limit"),
        (429, {"type": "insufficient_quota", "code": "insufficient_quota"}, "spend-cap"),
        (429, {"code": "project_spend_limit_exceeded"}, "spend-cap"),
        (429, {"message": "Slow down."}, "rate-limit"),
        (401, {"message": "Incorrect key."}, "login"),
        (500, {"message": "Oops."}, "provider"),
    ],
)
def test_each_refusal_of_the_service_is_known_for_what_it_is(one_codex, home, status, error, kind):
    with provider(lambda _: (status, error)) as settings:
        done = one_codex.exec(home, "go", settings)
    assert trouble(done, has_answered=False) == kind, complaint(done)

"""Codex's side of a run: a model on loopback whose replies come from files."""

import itertools
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from benchmarks.live.folder import Run, first_to_appear, load, save
from benchmarks.live.judge import judge
from benchmarks.live.user import converse

SECONDS_FOR_REPLY = 3000
SECONDS_FOR_SERVER = 120
# Codex wants a usage record. The real counts are made afterwards, from the saved requests.
USAGE = {"input_tokens": 10, "input_tokens_details": {"cached_tokens": 2}, "output_tokens": 3, "total_tokens": 13}


def serve(run: Run) -> None:
    task = run.folder.task(load(run.about)["task"])
    with ThreadingHTTPServer(("127.0.0.1", 0), _handler(run)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            converse(run, task, _settings(run, f"http://127.0.0.1:{server.server_port}/v1"))
            save(run.verdict, judge(run, task))
        except Exception:
            run.failure.touch()
            raise
        finally:
            server.shutdown()


def _handler(run: Run) -> type[BaseHTTPRequestHandler]:
    turns = itertools.count()

    class Model(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            turn = next(turns)
            save(run.request(turn), json.loads(self.rfile.read(int(self.headers["content-length"]))))
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            item = load(first_to_appear(run.reply(turn), seconds=SECONDS_FOR_REPLY))
            for event in (
                {"type": "response.created", "response": {"id": f"r{turn}"}},
                {"type": "response.output_item.done", "item": item},
                {"type": "response.completed", "response": {"id": f"r{turn}", "usage": USAGE}},
            ):
                self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    return Model


def _settings(run: Run, url: str) -> list[str]:
    settings = [
        'model_provider="relay"',
        f'model_providers.relay={{name="relay",base_url="{url}",stream_idle_timeout_ms={SECONDS_FOR_REPLY * 1000}}}',
        "analytics.enabled=false",
        "check_for_update_on_startup=false",
        "features.plugins=false",
        "features.apps=false",
        # A login shell would reset PATH, and lose the test runners in bin/.
        "allow_login_shell=false",
    ]
    for server in run.servers():
        # On a busy machine, an optional server can miss the first request.
        settings.append(f"mcp_servers.{server}.required=true")
        settings.append(f"mcp_servers.{server}.startup_timeout_sec={SECONDS_FOR_SERVER}")
    return settings

#!/usr/bin/env python3
"""The relay's commands. Run this file through a link in the working folder, as README.md describes."""

import contextlib
import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from benchmarks.live import model_server, turns
from benchmarks.live.folder import Folder, RelayError

# The model sees this after a slip, so it leaves out `score` and `show`, which would tell what is measured.
USAGE = """usage:
  relay begin RUN TASK ARM    start a task, and print the user's request
  relay exec RUN < script     call the `exec` tool, and print its result
  relay wait RUN CELL         call the `wait` tool, and print its result
  relay final RUN < message   send the final message, and print the user's next one if there is one"""

WAIT_MILLISECONDS = 120_000


def main(link: Path, arguments: list[str]) -> None:
    folder = Folder(link.parent)
    match arguments:
        case ["begin", name, task, arm]:
            print(turns.begin(folder.run(name), task, arm, link))
        case ["serve", name]:
            model_server.serve(folder.run(name))
        case ["exec", name]:
            call = {"type": "custom_tool_call", "name": "exec", "input": sys.stdin.read()}
            print(turns.answer(folder.run(name), call))
        case ["wait", name, cell]:
            waiting = json.dumps({"cell_id": cell, "yield_time_ms": WAIT_MILLISECONDS})
            print(turns.answer(folder.run(name), {"type": "function_call", "name": "wait", "arguments": waiting}))
        case ["final", name]:
            content = [{"type": "output_text", "text": sys.stdin.read()}]
            message = {"type": "message", "role": "assistant", "content": content}
            print(turns.answer(folder.run(name), message))
        case ["score" | "show" as command, *rest]:
            # Imported here so that a model's turn does not wait for scipy to load.
            from benchmarks.live import report

            # A reader such as `head` may stop early.
            with contextlib.suppress(BrokenPipeError):
                report.main(folder, [command, *rest])
        case _:
            raise RelayError(USAGE)


if __name__ == "__main__":
    try:
        main(Path(sys.argv[0]).absolute(), sys.argv[1:])
    except RelayError as error:
        sys.exit(str(error))

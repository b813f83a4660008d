"""The text that a model reads and writes, taken from the JSON of the Responses API."""

import json
from typing import Any

from benchmarks.live.folder import Run, load

Item = dict[str, Any]


def items_of(request: Item) -> list[Item]:
    system = [{"role": "system", "content": request["instructions"]}] if request.get("instructions") else []
    return [*system, *request.get("tools", []), *request["input"]]


def text_of(item: Item) -> str:
    """All that a model reads of one item."""
    if "tools" in item:
        heading = [f"# namespace {item['name']}\n{item.get('description', '')}"] if "name" in item else []
        return "\n".join([*heading, *(text_of(tool) for tool in item["tools"])])
    if "description" in item:
        form = item.get("parameters") or item.get("format", "")
        return f"## tool {item.get('name')}\n{item['description']}\n{json.dumps(form)}"
    body = next((item[key] for key in ("content", "output", "input", "arguments") if key in item), "")
    if isinstance(body, str):
        return body
    return "\n".join(part.get("text", "") for part in body)


def shown(items: list[Item]) -> str:
    """The items in their order, with each message under its role."""
    sections = [f"===== {item['role']} =====\n{text_of(item)}" if "role" in item else text_of(item) for item in items]
    return "\n\n".join(sections)


def result_of(run: Run, turn: int) -> list[Item]:
    """What Codex added to the conversation in answer to a turn."""
    earlier = load(run.request(turn))["input"]
    later: list[Item] = load(run.request(turn + 1))["input"]
    _reply, *result = later[len(earlier) :]
    return result

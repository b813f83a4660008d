"""The three tools as `tools/list` gives them. Every word here is paid for on every model request."""

from typing import Any

from codex_file_tools.server.descriptions import DescriptionSet

_TEXT = {"type": "string"}
_TEXTS = {"type": ["string", "array"], "items": _TEXT}
_FLAG = {"type": "boolean"}
_EDIT: dict[str, Any] = {
    "old_string": _TEXT,
    "new_string": _TEXT,
    "replace_all": _FLAG,
    "through": _TEXT,
    "before": _TEXT,
    "after": _TEXT,
    "append": _FLAG,
    "start_at": _TEXT,
}
ARGUMENTS: dict[str, dict[str, Any]] = {
    "read_file": {
        "path": _TEXTS,
        "offset": {"type": "integer"},
        "limit": {"type": "integer"},
        "find": _TEXTS,
        "regex": _TEXTS,
        "context": {"type": "integer"},
        "files_with_matches": _FLAG,
    },
    "edit_file": {"path": _TEXT, **_EDIT, "edits": {"type": "array", "items": {"type": "object"}}},
    "write_file": {"path": _TEXT, "content": _TEXT},
}
_REQUIRED = {"read_file": ["path"], "edit_file": ["path"], "write_file": ["path", "content"]}
_ANNOTATIONS = {
    "read_file": {"readOnlyHint": True, "openWorldHint": False},
    "edit_file": {"destructiveHint": True, "openWorldHint": False},
    "write_file": {"destructiveHint": True, "openWorldHint": False},
}


def tool_list(descriptions: DescriptionSet) -> list[dict[str, Any]]:
    descriptions.require_tools({name: list(arguments) for name, arguments in ARGUMENTS.items()})
    tools = []
    for name, arguments in ARGUMENTS.items():
        text = descriptions.tools[name]
        properties = {
            key: {**schema, "description": text.arguments[key]} if text.arguments.get(key) else dict(schema)
            for key, schema in arguments.items()
        }
        schema = {"type": "object", "properties": properties, "required": _REQUIRED[name]}
        tools.append(
            {"name": name, "description": text.description, "inputSchema": schema, "annotations": _ANNOTATIONS[name]}
        )
    return tools

"""`descriptions new`: a set to start from. Its TODOs keep `check` failing until someone has written the rest."""

from collections.abc import Mapping, Sequence

import tomlkit

from codex_file_tools.errors import Refusal
from codex_file_tools.server.descriptions import FORMAT, escape_placeholders
from codex_file_tools.template.listing import ListedTool, Listing

# How each of the prompts below starts. A tool's own words may well hold "TODO".
TODO = "TODO: say"
_GUIDANCE = f"{TODO} how to keep calls few and small, and what is left to the rival."
_ORDER = f'{TODO} this as an order, and forbid each rival with "NEVER use".'
_INSTRUCTIONS = f"{TODO} which jobs are done ONLY with these tools, and which are left to the shell."
_HEADER = """\
# Delete each tool that has no native rival: it then keeps the server's own words.
# Under `rivals`, list what the model would otherwise type, such as ["pytest", "npm test"].
"""


def for_one_tool(name: str, job: str, rivals: Sequence[str]) -> str:
    job = escape_placeholders(job.strip().rstrip("."))
    if not all(text.strip() for text in (name, job, *rivals)):
        raise Refusal("The name, --job and --rival cannot be empty.")
    *others, last = map(escape_placeholders, rivals)
    either = f"{', '.join(others)} or {last}" if others else last
    description = f"Use this to {job[0].lower()}{job[1:]}. NEVER use {either} for that. {_GUIDANCE}"
    instructions = f"{job[0].upper()}{job[1:]} ONLY with {escape_placeholders(name)}."
    tool = {"rivals": list(rivals), "description": description}
    return tomlkit.dumps({"format": FORMAT, "instructions": instructions, "tools": {name: tool}})


def for_server(listing: Listing) -> str:
    instructions = f"{escape_placeholders(listing.instructions.strip())} {_INSTRUCTIONS}".strip()
    head = _HEADER + tomlkit.dumps({"format": FORMAT, "instructions": instructions})
    by_name = {tool.name: tool for tool in listing.tools}
    return "\n".join([head, *map(_tool_table, by_name.values())])


def _tool_table(tool: ListedTool) -> str:
    own_words = escape_placeholders((tool.description or "").strip())
    description = f"{own_words} {_ORDER} {_GUIDANCE}".strip()
    table = tomlkit.dumps({"tools": {tool.name: {"rivals": [], "description": description}}})
    return table + "".join(_commented_argument(name, schema) for name, schema in tool.arguments.items())


def _commented_argument(name: str, schema: Mapping[str, object]) -> str:
    """Left as a comment, the argument keeps the server's own words. TOML's escapes keep it to one line."""
    text = escape_placeholders(str(schema.get("description") or ""))
    return f"# arguments.{tomlkit.dumps({name: text})}"

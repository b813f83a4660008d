"""`descriptions show`, `new` and `check`: for people who write descriptions, for our tools or their own."""

import io
import json
import sys
from collections.abc import Sequence

import tomlkit

from codex_file_tools.errors import Refusal
from codex_file_tools.server.descriptions import FORMAT, DescriptionSet, ToolText, chosen_set
from codex_file_tools.server.schemas import ARGUMENTS, tool_list
from codex_file_tools.settings import load_settings
from codex_file_tools.template import rules, scaffold
from codex_file_tools.template.listing import ListedTool, Listing, list_tools
from codex_file_tools.template.wrap import describe
from codex_file_tools.wording import plural

# Near what o200k_base gives for the shipped sets; `bench` counts exactly.
_CHARACTERS_PER_TOKEN = 4.1


def definitions_json(texts: DescriptionSet) -> str:
    """The instructions, descriptions and schemas as compact JSON, on which their tokens are counted."""
    if texts.tools.keys() == ARGUMENTS.keys():
        return _compact(texts.instructions, tool_list(texts))
    # Without the server, the schemas of someone else's tools are unknown.
    tools = [{"name": name, "description": tool.description, **tool.arguments} for name, tool in texts.tools.items()]
    return _compact(texts.instructions, tools)


def show(choice: str | None, raw: bool) -> None:
    settings = load_settings()
    texts = chosen_set(choice, settings)
    if raw:
        _print_toml(texts.path.read_text("utf-8-sig"))
        return
    texts = texts.filled(settings)
    table: dict[str, object] = {"format": FORMAT, "instructions": texts.instructions}
    if texts.instructions_without_edits != texts.instructions:
        table["instructions_without_edits"] = texts.instructions_without_edits
    table["tools"] = {name: _as_table(tool) for name, tool in texts.tools.items()}
    _print_toml(tomlkit.dumps(table))


def _as_table(tool: ToolText) -> dict[str, object]:
    return {key: value for key, value in tool._asdict().items() if value or key == "description"}


def new(name: str | None, job: str | None, rivals: Sequence[str], command: Sequence[str] | None) -> None:
    if command is not None and name is None and job is None and not rivals:
        _print_toml(scaffold.for_server(list_tools(command)))
    elif command is None and name is not None and job is not None and rivals:
        _print_toml(scaffold.for_one_tool(name, job, rivals))
    else:
        raise Refusal("Give either a tool's name with --job and --rival, or `--` and the command that starts a server.")


def check(choice: str | None, command: Sequence[str] | None) -> int:
    """Check a set, a server's own words, or a set as it would lie over a server."""
    if command is not None and choice is None:
        subject, listing = "The server", list_tools(command)
        found = [*rules.missing_descriptions(listing.tools), *rules.hidden_limits(listing.tools)]
        tool_count, definitions = len(listing.tools), _listing_json(listing)
    else:
        texts = chosen_set(choice, load_settings())
        subject, tool_count = texts.path.name, len(texts.tools)
        found = list(rules.set_problems(texts))
        if not texts.unknown_placeholders():
            texts = texts.filled(load_settings())
        if command is None:
            definitions = definitions_json(texts)
        else:
            listing = list_tools(command)
            described = _described_tools(listing, texts)
            found += [*texts.misfits(listing.argument_names()), *rules.hidden_limits(described.tools)]
            definitions = _listing_json(described)
    for problem in found:
        print(problem)
    size = (
        f"about {round(len(definitions) / _CHARACTERS_PER_TOKEN):,} tokens a request for {plural(tool_count, 'tool')}"
    )
    print(f"{subject}: {plural(len(found), 'problem')}; {size}. Only a trial judges the wording.")
    return 1 if found else 0


def _described_tools(listing: Listing, texts: DescriptionSet) -> Listing:
    """The tools that the set speaks of, as `wrap` would list them."""
    tools = []
    for tool in listing.tools:
        if tool.name in texts.tools:
            entry = tool.model_dump(by_alias=True)
            describe(entry, texts.tools[tool.name])
            tools.append(ListedTool.model_validate(entry))
    return Listing(texts.instructions or listing.instructions, tools)


def _listing_json(listing: Listing) -> str:
    entries = [tool.model_dump(by_alias=True, exclude_none=True) for tool in listing.tools]
    return _compact(listing.instructions, entries)


def _compact(instructions: str, tools: Sequence[object]) -> str:
    return json.dumps({"instructions": instructions, "tools": tools}, separators=(",", ":"), ensure_ascii=False)


def _print_toml(text: str) -> None:
    # This is redirected into a file, and TOML is UTF-8 whatever the system's code page.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    print(text, end="")

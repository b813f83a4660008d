"""The rules of `descriptions check`. Each problem is one line: where it is, what is wrong, and the fix.

They state only facts. What wording does to a model is for a trial to show.
"""

import re
from collections.abc import Iterator, Sequence

from codex_file_tools.server.descriptions import DescriptionSet
from codex_file_tools.template.listing import ListedTool
from codex_file_tools.template.scaffold import TODO

# Schema generators write the largest integer where there is no limit.
_NO_LIMIT = 2**31 - 1


def set_problems(texts: DescriptionSet) -> Iterator[str]:
    yield from texts.unknown_placeholders()
    for key, text in texts.texts():
        if TODO in text:
            yield f"{key}: a TODO is left; write what it asks for, and take it out"
    if not texts.tools:
        yield "tools: the set describes no tool"
    for name, tool in texts.tools.items():
        if not tool.description:
            yield _undescribed(name)
        for rival in tool.rivals:
            if not _mentions(f"{texts.instructions} {tool.description}", rival):
                yield f'tools.{name}.description: the rival {rival} is never named; add "NEVER use {rival}"'


def missing_descriptions(tools: Sequence[ListedTool]) -> Iterator[str]:
    return (_undescribed(tool.name) for tool in tools if not (tool.description or "").strip())


def hidden_limits(tools: Sequence[ListedTool]) -> Iterator[str]:
    """Numbers that stand only in a schema, where a model in code mode does not get them."""
    for tool in tools:
        for name, schema in tool.arguments.items():
            words = f"{tool.description} {schema.get('description')}".replace(",", "")
            numbers_in_words = {float(number) for number in re.findall(r"\d+(?:\.\d+)?", words)}
            for keyword in ("default", "minimum", "maximum"):
                value = schema.get(keyword)
                # A default or minimum of 0 or 1 goes without saying.
                if isinstance(value, int | float) and 1 < value < _NO_LIMIT and value not in numbers_in_words:
                    yield f"tools.{tool.name}.arguments.{name}: code mode hides the {keyword}, {value}; put it in words"


def _undescribed(tool: str) -> str:
    return f"tools.{tool}.description: there is none; say what the tool is for"


def _mentions(text: str, name: str) -> bool:
    """As whole words, so that `cat` is not found in "locate"."""
    words = r"\s+".join(map(re.escape, name.split()))
    return re.search(rf"(?<!\w){words}(?!\w)", text, re.IGNORECASE) is not None

"""Description sets: all the words that the model is given, as one TOML file."""

import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from codex_file_tools.errors import Refusal
from codex_file_tools.settings import Settings, settings_path
from codex_file_tools.settings.tables import checked, read_toml
from codex_file_tools.wording import listed

FORMAT = 1
PLACEHOLDERS = ("page_lines", "page_bytes", "default_lines", "first_page_lines", "max_edit_megabytes")
_SHIPPED = Path(__file__).with_name("sets")
# Only a lone word in braces is a placeholder, so that code samples need no escaping. {{word}} gives {word}.
_PLACEHOLDER = re.compile(r"\{(?P<literal>\{\w+\})\}|\{(?P<name>\w+)\}")


class ToolText(NamedTuple):
    description: str
    arguments: dict[str, str] = {}  # noqa: RUF012 (never changed)
    # The native tools that this one replaces. `descriptions check` and the trials use them; the model never sees them.
    rivals: list[str] = []  # noqa: RUF012


class _SetFile(NamedTuple):
    tools: dict[str, ToolText]
    format: int = FORMAT
    instructions: str = ""
    instructions_without_edits: str = ""


class DescriptionSet(NamedTuple):
    path: Path
    instructions: str
    # For when our server offers read_file alone. Equal to `instructions` if the file does not give it.
    instructions_without_edits: str
    tools: dict[str, ToolText]

    def texts(self) -> Iterator[tuple[str, str]]:
        """Each text with its key."""
        yield "instructions", self.instructions
        if self.instructions_without_edits != self.instructions:
            yield "instructions_without_edits", self.instructions_without_edits
        for name, tool in self.tools.items():
            yield f"tools.{name}.description", tool.description
            for argument, text in tool.arguments.items():
                yield f"tools.{name}.arguments.{argument}", text

    def unknown_placeholders(self) -> list[str]:
        return [
            f"{key}: unknown placeholder {found[0]}; the placeholders are {', '.join(PLACEHOLDERS)}"
            for key, text in self.texts()
            for found in _PLACEHOLDER.finditer(text)
            if found["name"] and found["name"] not in PLACEHOLDERS
        ]

    def filled(self, settings: Settings) -> "DescriptionSet":
        """With the caps from `settings` in place, so that the text cannot drift from the behaviour."""
        if unknown := self.unknown_placeholders():
            raise Refusal(f"{self.path}: {unknown[0]}.")
        caps = {name: str(getattr(settings, name)) for name in PLACEHOLDERS}
        caps["default_lines"] = str(min(settings.default_lines, settings.page_lines))

        def fill(text: str) -> str:
            return _PLACEHOLDER.sub(lambda found: found["literal"] or caps[found["name"]], text)

        tools = {}
        for name, tool in self.tools.items():
            arguments = {argument: fill(text) for argument, text in tool.arguments.items()}
            tools[name] = ToolText(description=fill(tool.description), arguments=arguments, rivals=tool.rivals)
        return DescriptionSet(self.path, fill(self.instructions), fill(self.instructions_without_edits), tools)

    def misfits(self, offered: Mapping[str, Collection[str]]) -> list[str]:
        """The tools and arguments that this set describes and the server lacks. `offered` maps tools to arguments."""
        found = []
        for name, tool in self.tools.items():
            if name not in offered:
                found.append(f"tools.{name}: the server has no tool `{name}`; it has {listed(list(offered))}")
                continue
            known = listed(list(offered[name])) or "none"
            for argument in tool.arguments:
                if argument not in offered[name]:
                    found.append(f"tools.{name}.arguments: the tool has no argument `{argument}`; it has {known}")
        return found

    def require_tools(self, offered: Mapping[str, Collection[str]]) -> None:
        """Refuse a set that does not describe exactly these tools."""
        if misfits := self.misfits(offered):
            raise Refusal(f"{self.path}: {misfits[0]}.")
        for name in offered:
            if name not in self.tools:
                raise Refusal(f"{self.path}: `tools.{name}` is missing.")


def escape_placeholders(text: str) -> str:
    """`text` as a set has to spell it for the model to get it unchanged."""
    return re.sub(r"\{\w+\}", r"{\g<0>}", text)


def shipped_sets() -> list[str]:
    return sorted(path.stem for path in _SHIPPED.glob("*.toml"))


def chosen_set(choice: str | None, settings: Settings) -> DescriptionSet:
    """The set named on the command line, or else in the settings, where a path starts from the settings' folder."""
    if choice:
        return load_set(choice, Path.cwd())
    return load_set(settings.descriptions, settings_path().parent)


def load_set(name: str, base: Path) -> DescriptionSet:
    path = _SHIPPED / f"{name}.toml" if name in shipped_sets() else base / Path(name).expanduser()
    if not path.is_file():
        raise Refusal(f"`descriptions` must be {', '.join(shipped_sets())} or a file, and {path} is none of these.")
    table = read_toml(path)
    # This comes first, since a later format may have keys that would be reported as unknown.
    if isinstance(table.get("format"), int) and table["format"] != FORMAT:
        raise Refusal(f"{path} has format {table['format']}, and this version reads format {FORMAT}. Upgrade.")
    stored = checked(_SetFile, table, path)
    without_edits = table.get("instructions_without_edits", stored.instructions)
    tools = {tool: text._replace(description=text.description.strip()) for tool, text in stored.tools.items()}
    return DescriptionSet(path, stored.instructions.strip(), without_edits.strip(), tools)

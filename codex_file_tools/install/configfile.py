"""config.toml or hooks.json, while it is being changed."""

import copy
import json
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tomlkit.exceptions import TOMLKitError

from codex_file_tools.codex.hooks import EVENTS
from codex_file_tools.errors import Refusal
from codex_file_tools.install import tomledit
from codex_file_tools.install.saving import save
from codex_file_tools.install.tomledit import KeyPath
from codex_file_tools.text.diff import minimal_changes
from codex_file_tools.text.document import Document


class ConfigFile:
    """Nothing is written before `save`. Each change to a TOML text is parsed again and checked against `data`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._is_json = path.suffix == ".json"
        content = path.read_bytes() if path.exists() else b""
        try:
            self.data = self._parse(content.decode("utf-8-sig"))
        except ValueError as error:
            raise Refusal(f"{path} cannot be parsed ({error}), so it was left alone. Mend it and retry.") from error
        self._before = Document.from_utf8(content, str(path))
        self._text = self._before.text

    def set(self, path: KeyPath, value: Any) -> None:
        expected = copy.deepcopy(self.data)
        tomledit.set_in(expected, path, value)
        if _comparable(expected) != _comparable(self.data):
            self._become(expected, lambda: tomledit.with_value(self._text, path, value))

    def remove(self, path: KeyPath) -> None:
        expected = copy.deepcopy(self.data)
        tomledit.remove_from(expected, path)
        self._become(expected, lambda: tomledit.without(self._text, path))

    def save(self, dry_run: bool) -> bool:
        """Print the change, and return whether there was one."""
        if self._text == self._before.text:
            return False
        after = self._before.changed(minimal_changes(self._before.text, self._text))
        save(self.path, self._before.data, after.data, dry_run)
        return True

    def _become(self, expected: dict[str, Any], edited_toml: Callable[[], str]) -> None:
        try:
            text = self._as_json(expected) if self._is_json else edited_toml()
            data = self._parse(text)
        except (ValueError, TOMLKitError):
            data = None
        if data is None or _comparable(data) != _comparable(expected):
            raise Refusal(f"{self.path} is laid out in a way that cannot be edited safely. Edit it by hand.")
        self._text, self.data = text, data

    def _as_json(self, data: dict[str, Any]) -> str:
        first_indent = re.search(r"\n([ \t]+)", self._text)
        return json.dumps(data, indent=first_indent[1] if first_indent else 2, ensure_ascii=False) + "\n"

    def _parse(self, text: str) -> dict[str, Any]:
        data = json.loads(text.strip() or "{}") if self._is_json else tomllib.loads(text)
        if not isinstance(data, dict):
            raise ValueError("it is not an object")
        for key in ("mcp_servers", "hooks"):
            if not isinstance(data.get(key, {}), dict):
                raise ValueError(f"`{key}` is not a table")
        for event in EVENTS:
            groups = data.get("hooks", {}).get(event, [])
            if not _is_list_of_tables(groups) or not all(_is_list_of_tables(g.get("hooks", [])) for g in groups):
                raise ValueError(f"`hooks.{event}` is not a list of tables, each with a list of hooks")
        return data


def _is_list_of_tables(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _comparable(value: Any) -> Any:
    """`value` without its empty tables and lists, since one that held only our entry may go with it."""
    if isinstance(value, dict):
        items = {key: _comparable(item) for key, item in value.items()}
        return {key: item for key, item in items.items() if item not in ({}, [])}
    if isinstance(value, list):
        return [_comparable(item) for item in value]
    # As text, so that TOML's nan equals itself and true differs from 1.
    return repr(value)

"""Adding and removing our two hooks, while the user's own keep their trust.

Codex records a hook's trust, and whether it is enabled, under its file and position. So ours go last and are updated
in place; and when one is removed, the records of the hooks behind it move up with them.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from codex_file_tools.codex import config
from codex_file_tools.codex.hooks import state_key, state_prefixes
from codex_file_tools.codex.layers import Plugin, table_at
from codex_file_tools.install.configfile import ConfigFile
from codex_file_tools.install.tomledit import KeyPath

PLUGIN_HOOKS = "hooks/hooks.json"


class HookKind(NamedTuple):
    event: str
    recognises: Callable[[dict[str, Any]], bool]


GATE = HookKind("PreToolUse", lambda hook: config.gate_mode(hook.get("command")) is not None)
DIFF = HookKind("PostToolUse", config.is_diff_hook)


class _Place(NamedTuple):
    file: ConfigFile
    event: str
    group: int
    position: int
    hook: dict[str, Any]

    @property
    def path(self) -> KeyPath:
        return ("hooks", self.event, self.group, "hooks", self.position)

    @property
    def state_keys(self) -> list[str]:
        return [state_key(prefix, self.event, self.group, self.position) for prefix in state_prefixes(self.file.path)]


class UserConfig:
    """The two files in Codex's home that can hold hooks."""

    def __init__(self, home: Path) -> None:
        self.toml = ConfigFile(home / "config.toml")
        self.json = ConfigFile(home / "hooks.json")

    def save(self, dry_run: bool) -> bool:
        toml_changed = self.toml.save(dry_run)
        return self.json.save(dry_run) or toml_changed

    def gate_mode(self) -> str | None:
        return next((config.gate_mode(place.hook["command"]) for place in self._places(GATE)), None)

    def awaits_trust(self, kind: HookKind, plugin: Plugin | None = None) -> bool:
        """Whether the user has yet to decide on our hook, or on the plugin's. Only Codex can check a record's hash."""
        if table_at(self.toml.data, "features").get("hooks") is False:
            return False
        keys = [key for place in self._places(kind) for key in place.state_keys]
        if plugin:
            keys = [state_key(f"{plugin.key}:{PLUGIN_HOOKS}", kind.event, 0, 0)]
        records = [table_at(self.toml.data, "hooks", "state", key) for key in keys]
        return not any("trusted_hash" in record or record.get("enabled") is False for record in records)

    def set_hook(self, kind: HookKind, group: dict[str, Any]) -> None:
        """Afterwards there is exactly one hook of this kind."""
        while len(places := self._places(kind)) > 1:
            self._remove(places[-1])
        if places:
            # The rest, such as a timeout or a narrower matcher, is the user's to change. Any change ends their trust.
            command = group["hooks"][0].get("command")
            if command != places[0].hook.get("command"):
                places[0].file.set((*places[0].path, "command"), command)
                self._forget_trust(places[0])
            return
        # Codex warns when both files hold hooks, so ours join the user's own.
        file = self.json if any(table_at(self.json.data, "hooks").values()) else self.toml
        file.set(("hooks", kind.event, len(_groups(file, kind.event))), group)

    def remove_hook(self, kind: HookKind) -> None:
        while places := self._places(kind):
            self._remove(places[-1])

    def _places(self, kind: HookKind) -> list[_Place]:
        places = _all_places(self.json, kind.event) + _all_places(self.toml, kind.event)
        return [place for place in places if kind.recognises(place.hook)]

    def _remove(self, ours: _Place) -> None:
        file, event = ours.file, ours.event
        others_before = [place for place in _all_places(file, event) if place.path != ours.path]
        is_alone_in_group = len(_groups(file, event)[ours.group]["hooks"]) == 1
        file.remove(("hooks", event, ours.group) if is_alone_in_group else ours.path)

        for key in ours.state_keys:
            self._remove_record(key)
        for before, after in zip(others_before, _all_places(file, event), strict=True):
            if before.path != after.path:
                self._move_record(before, after)

    def _forget_trust(self, place: _Place) -> None:
        """Codex trusts no hook that has changed. With the old record there, `awaits_trust` could not tell."""
        for key in place.state_keys:
            if list(table_at(self.toml.data, "hooks", "state", key)) == ["trusted_hash"]:
                self._remove_record(key)

    def _remove_record(self, key: str) -> None:
        if table_at(self.toml.data, "hooks", "state", key):
            self.toml.remove(("hooks", "state", key))
            # Codex writes an empty [hooks.state] above the first record.
            if table_at(self.toml.data, "hooks").get("state") == {}:
                self.toml.remove(("hooks", "state"))

    def _move_record(self, old: _Place, new: _Place) -> None:
        for old_key, new_key in zip(old.state_keys, new.state_keys, strict=True):
            if record := table_at(self.toml.data, "hooks", "state", old_key):
                # The record of a hook that is long gone may be in the way.
                self._remove_record(new_key)
                self.toml.set(("hooks", "state", new_key), record)
                self._remove_record(old_key)


def _groups(file: ConfigFile, event: str) -> list[dict[str, Any]]:
    return list(table_at(file.data, "hooks").get(event, []))


def _all_places(file: ConfigFile, event: str) -> list[_Place]:
    return [
        _Place(file, event, group_index, position, hook)
        for group_index, group in enumerate(_groups(file, event))
        for position, hook in enumerate(group.get("hooks", []))
    ]

"""The user's own hooks on the shell and on `apply_patch`. Most do not judge our calls, even where they fire for them.

This reads Codex's files and starts no process. In doubt it counts a hook: the price is only that Codex works natively.
"""

import contextlib
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from codex_file_tools.codex import NAMESPACE, layers
from codex_file_tools.codex.config import is_our_hook
from codex_file_tools.codex.layers import Layer, Plugin, read_layer, table_at

# Each event as a config spells it, and as it appears in the key of a hook's state.
EVENTS = {"PreToolUse": "pre_tool_use", "PostToolUse": "post_tool_use"}
# The names of each native tool, on which Codex tries a matcher.
PATCH = ("apply_patch", "Edit", "Write")
SHELL = ("Bash",)
# Another file in a command, such as a log of all calls, may name our tools by chance.
_SCRIPTS = (".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1")
# A word of a command, with or without quotes. On Windows a backslash escapes nothing.
_WORD = re.compile(r""""([^"]*)"|'([^']*)'|([^\s"']+)""")


class Hook(NamedTuple):
    """`event` and `action` are empty for a file that could not be read, and so may hold any hook."""

    source: Path
    event: str = ""
    # The command, or the type of a hook that has none.
    action: str = ""
    matcher: Any = None

    def judges(self, *tools: str) -> bool:
        """Whether it fires for these tools of ours, and was written for them.

        A wider matcher alone proves nothing, since most hooks read `tool_input.command`, which our calls lack.
        """
        fires = all(_matches(self.matcher, [f"{NAMESPACE}__{tool}"], in_doubt=False) for tool in tools)
        return bool(self.event) and fires and _names_our_tools(self.action)

    def __str__(self) -> str:
        if not self.event:
            return f"{self.source} cannot be read, so it may hold such hooks"
        return f"{self.event} hook in {self.source}: {self.action}"


class _HookFile(NamedTuple):
    layer: Layer
    # How the keys of its hooks begin in `[hooks.state]`. Empty for a managed file, whose hooks cannot be disabled.
    state_prefixes: Sequence[str] = ()


def hooks_on(tool: Sequence[str], home: Path, project: Path) -> list[Hook]:
    """The hooks that run before or after `tool`, for a session in the folder `project`.

    Ours and disabled ones are left out. One that is not trusted yet counts, since trust can come at any moment.
    """
    user = layers.user_layer(home)
    managed = [layers.system_layer(), layers.requirements_layer(), *layers.managed_layers(home)]
    profiles = layers.profile_layers(home)
    in_project = layers.project_layers(home, project)
    others = [*managed, *profiles, *in_project]

    def is_off(*keys: str) -> bool:
        """Only the user's config can switch a thing off here, so that a workspace cannot hide a hook."""
        *tables, key = keys
        if table_at(user.table, *tables).get(key) is not False:
            return False
        return not any(table_at(layer.table, *tables).get(key) is True for layer in others)

    if is_off("features", "hooks"):
        return []

    managed_json = read_layer(layers.system_folder() / "hooks.json")
    beside_configs = [read_layer(layer.path.with_name("hooks.json")) for layer in (user, *in_project)]
    files = [_HookFile(layer) for layer in (*managed, managed_json)]
    files += [_HookFile(layer, state_prefixes(layer.path)) for layer in (user, *profiles, *in_project, *beside_configs)]
    for plugin in layers.installed_plugins(home):
        if not is_off("features", "plugins") and not is_off("plugins", plugin.key, "enabled"):
            files += _plugin_files(plugin)

    found = []
    for file in files:
        try:
            for hook, keys in _hooks_in(file, tool):
                if not any(is_off("hooks", "state", key, "enabled") for key in keys):
                    found.append(hook)
        except (AttributeError, TypeError, ValueError):
            # The file is not in the shape that we know, which a later Codex may understand.
            found.append(Hook(file.layer.path))
    return found


def state_key(prefix: str, event: str, group: int, position: int) -> str:
    """The key in `[hooks.state]` under which Codex records a hook's trust and whether it is enabled."""
    return f"{prefix}:{EVENTS[event]}:{group}:{position}"


def state_prefixes(path: Path) -> list[str]:
    """Codex resolves links in CODEX_HOME, but not in its default home, so a file can go by two names."""
    return sorted({str(path), str(path.parent.resolve() / path.name)})


def _plugin_files(plugin: Plugin) -> list[_HookFile]:
    """A manifest's `hooks` is a path, a table of hooks, or a list of either."""
    if not plugin.manifest.is_readable:
        return [_HookFile(plugin.manifest)]
    declared = plugin.manifest.table.get("hooks") or "hooks/hooks.json"
    files = []
    for index, item in enumerate(declared if isinstance(declared, list) else [declared]):
        if isinstance(item, str):
            files.append(_HookFile(read_layer(plugin.folder / item), [f"{plugin.key}:{item.removeprefix('./')}"]))
        else:
            files.append(_HookFile(Layer(plugin.manifest.path, item), [f"{plugin.key}:plugin.json#hooks[{index}]"]))
    return files


def _hooks_in(file: _HookFile, tool: Sequence[str]) -> Iterator[tuple[Hook, list[str]]]:
    """Each hook, with the keys that its state may have."""
    if not file.layer.is_readable:
        raise ValueError(file.layer.path)
    for event in EVENTS:
        for group_index, group in enumerate(file.layer.table.get("hooks", {}).get(event, [])):
            for position, hook in enumerate(group.get("hooks", [])):
                # A hook that runs in the background can keep nothing from the model. It can still format a file.
                is_harmless = is_our_hook(hook) or (tool == SHELL and hook.get("async") is True)
                if not is_harmless and _matches(group.get("matcher"), tool):
                    action = str(hook.get("command") or hook.get("type"))
                    keys = [state_key(prefix, event, group_index, position) for prefix in file.state_prefixes]
                    yield Hook(file.layer.path, event, action, group.get("matcher")), keys


def _names_our_tools(command: str) -> bool:
    """Whether a script that the command runs does. Only a full path is sure to mean the same file as for Codex."""
    for quoted_or_not in _WORD.findall(command):
        script = Path(os.path.expanduser(os.path.expandvars("".join(quoted_or_not))))
        with contextlib.suppress(OSError, ValueError):
            if script.is_absolute() and script.suffix in _SCRIPTS and NAMESPACE.encode() in layers.read_bytes(script):
                return True
    return False


def _matches(matcher: Any, tool: Sequence[str], in_doubt: bool = True) -> bool:
    if matcher in (None, "", "*"):
        return True
    # Plain names, as in `Edit|Write`, must match whole. Anything else is a regex that may match a part.
    if re.fullmatch(r"[A-Za-z0-9_|]+", matcher):
        return any(name in tool for name in matcher.split("|"))
    # Unlike `re`, this knows the classes of Codex's regexes, such as \p{L} and [[:alpha:]].
    import regex

    try:
        return any(regex.search(matcher, name, timeout=0.1) for name in tool)
    except (regex.error, TimeoutError, RecursionError):
        return in_doubt

"""Which of our tools Codex offers in a project, as far as its files tell. The gate and `doctor` both ask."""

from pathlib import Path
from typing import Any, NamedTuple

from codex_file_tools import SERVER_NAME
from codex_file_tools.codex import config, layers
from codex_file_tools.codex.layers import Layer, Plugin, table_at

_TOOLS = ("read_file", "edit_file", "write_file")


class Server(NamedTuple):
    """Our server's entry, merged from all the files that have a part of it."""

    entry: dict[str, Any]
    # Which file set each key of the entry.
    set_in: dict[str, Path]
    # The plugin that supplies it, unless a config file does.
    plugin: Plugin | None = None


def user_layers(home: Path) -> list[Layer]:
    """The files that apply in every project, with the strongest last."""
    return [layers.system_layer(), layers.user_layer(home), *layers.managed_layers(home)]


def possible_layers(home: Path, project: Path) -> list[list[Layer]]:
    """Each set of files that a session in `project` may have loaded. The first is that of a plain `codex`."""
    system, user, *managed = user_layers(home)
    in_project = layers.project_layers(home, project)
    possible = [[system, user, *in_project, *managed]]
    if in_project and layers.trust_level(home, project) is None:
        possible.append([system, user, *managed])
    return possible + [[system, user, profile, *in_project, *managed] for profile in layers.profile_layers(home)]


def enabled_plugin(home: Path, files: list[Layer]) -> Plugin | None:
    """Our plugin, if it is installed and switched on."""
    if merged_table(files, "features").get("plugins") is False:
        return None
    for plugin in layers.installed_plugins(home):
        switches = merged_table(files, "plugins", plugin.key)
        if switches and switches.get("enabled") is not False and config.plugin_entry(plugin):
            return plugin
    return None


def find_server(home: Path, files: list[Layer]) -> Server | None:
    """An entry in a config file takes the place of the plugin's, which has the same name."""
    keys: tuple[str, ...] = ("mcp_servers", SERVER_NAME)
    if entry := merged_table(files, *keys):
        return Server(entry, _sources(files, *keys)) if config.is_our_server(entry) else None
    plugin = enabled_plugin(home, files)
    if plugin is None:
        return None
    shipped = config.plugin_entry(plugin) or {}
    keys = ("plugins", plugin.key, *keys)
    return Server(
        shipped | merged_table(files, *keys), dict.fromkeys(shipped, plugin.folder) | _sources(files, *keys), plugin
    )


def switched_off(server: Server) -> dict[str, str]:
    """The tools that Codex's own settings withhold, each with the reason."""
    if server.entry.get("enabled") is False:
        return dict.fromkeys(_TOOLS, f"{server.set_in['enabled']} sets enabled = false")
    if not _is_allowed(server):
        return dict.fromkeys(_TOOLS, f"{layers.requirements_layer().path} does not allow the server")
    reasons = {}
    for tool in _TOOLS:
        if tool in server.entry.get("disabled_tools", ()):
            reasons[tool] = f"{server.set_in['disabled_tools']} lists it in disabled_tools"
        elif tool not in server.entry.get("enabled_tools", _TOOLS):
            reasons[tool] = f"{server.set_in['enabled_tools']} leaves it out of enabled_tools"
    return reasons


def _is_allowed(server: Server) -> bool:
    requirements = layers.requirements_layer().table
    if server.plugin:
        requirements = table_at(requirements, "plugins", server.plugin.key)
    if "mcp_servers" not in requirements:
        return True
    identity = table_at(requirements, "mcp_servers", SERVER_NAME, "identity")
    command = identity.get("command")
    return command == server.entry.get("command") if isinstance(command, str) else bool(identity)


def merged_table(files: list[Layer], *keys: str) -> dict[str, Any]:
    return {key: value for file in files for key, value in table_at(file.table, *keys).items()}


def _sources(files: list[Layer], *keys: str) -> dict[str, Path]:
    return {key: file.path for file in files for key in table_at(file.table, *keys)}

"""Our entries in Codex's config: how to write them, and how to recognise them."""

import itertools
import os
import re
import shlex
import sys
from pathlib import Path, PureWindowsPath
from typing import Any, Literal, NamedTuple

from codex_file_tools import COMMAND, SERVER_NAME
from codex_file_tools.codex import layers
from codex_file_tools.codex.layers import Plugin, table_at

Edits = Literal["on", "off", "auto"]
Reads = Literal["on", "auto"]
SERVE_FLAGS = ("--ask", "--edits", "--reads", "--root", "--descriptions")
_MODULE = "codex_file_tools"


class Options(NamedTuple):
    """The flags of `serve`."""

    # With `auto`, edits are left to apply_patch if the user has hooks on it.
    edits: Edits = "auto"
    # Ask before every change.
    ask: bool = False
    # With `auto`, reads are left to the shell if the user has hooks or rules on it.
    reads: Reads = "auto"
    # Any further flags and their values, such as --root.
    others: tuple[str, ...] = ()


def codex_home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex").absolute()


def read_config(home: Path) -> dict[str, Any]:
    # Imported late, since the gate has no time for it.
    from codex_file_tools.settings.tables import read_toml

    path = home / "config.toml"
    return read_toml(path) if path.exists() else {}


def own_command() -> list[str]:
    """How to start this installation, whatever PATH is."""
    import sysconfig

    name = COMMAND + (".exe" if os.name == "nt" else "")
    folders = [Path(sysconfig.get_path("scripts"))]
    if Path(sys.argv[0]).stem == COMMAND:
        folders.insert(0, Path(sys.argv[0]).parent)
    for folder in folders:
        if (folder / name).is_file():
            return [os.path.abspath(folder / name)]
    # -P keeps the workspace, where Codex starts the server, off the import path.
    return [sys.executable, "-P", "-m", _MODULE]


def shell_line(words: list[str]) -> str:
    import subprocess

    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _hook_line(words: list[str]) -> str:
    """On Windows, Codex runs a hook in PowerShell or cmd. PowerShell takes a quoted path for a mere text."""
    if os.name != "nt":
        return shell_line(words)
    names = [name if re.fullmatch(r"[\w.:-]*", name) else f'"{name}"' for name in words[0].split("\\")]
    return "\\".join(names) + " " + shell_line(words[1:])


def server_entry(ask: bool = False, edits: Edits = "auto", reads: Reads = "auto") -> dict[str, Any]:
    """Not `required`, since Codex would then not start while this installation is broken."""
    command, *arguments = own_command()
    arguments.append("serve")
    if ask:
        arguments.append("--ask")
    if edits != "auto":
        arguments += ["--edits", edits]
    if reads != "auto":
        arguments += ["--reads", reads]
    entry: dict[str, Any] = {
        "command": command,
        "args": arguments,
        "omit_tools_from": ["deferred"],
        # Codex's own prompt would show raw JSON. Where Codex would ask, the server steps aside.
        "default_tools_approval_mode": "approve",
        # On a busy machine, the tools should come late rather than never.
        "startup_timeout_sec": 60,
        # Codex hands a server few variables. These say where Codex's files and our settings are.
        "env_vars": ["CODEX_HOME", "XDG_CONFIG_HOME"],
    }
    if os.path.isabs(folder := os.environ.get("XDG_CONFIG_HOME", "")):
        entry["env"] = {"XDG_CONFIG_HOME": folder}
    return entry


def gate_hook(mode: str, given: Edits | None = "auto") -> dict[str, Any]:
    """The gate for a run that gets the server on Codex's command line, with the edits choice `given`.

    With None, the gate looks the server up in Codex's config files.
    """
    flags = ["--given-server", given] if given else []
    command = _hook_line([*own_command(), "gate", *flags, "--mode", mode])
    handler = {"type": "command", "command": command, "timeout": 10, "statusMessage": f"{SERVER_NAME}: the gate"}
    return {"matcher": "^(Bash|apply_patch)$", "hooks": [handler]}


def arguments_of(entry: dict[str, Any]) -> list[str]:
    arguments = entry.get("args")
    return [str(word) for word in arguments] if isinstance(arguments, list) else []


def parse_options(words: list[str]) -> Options:
    """Codex waits for the server, so the flags that `install` writes go round the slow argument parser."""
    options = Options()
    while words:
        match words:
            case [joined, *rest] if joined.startswith(("--edits=", "--reads=")):
                words = [*joined.split("=", 1), *rest]
            case ["--ask", *words]:
                options = options._replace(ask=True)
            case ["--edits", "on" | "off" | "auto" as edits, *words]:
                options = options._replace(edits=edits)
            case ["--reads", "on" | "auto" as reads, *words]:
                options = options._replace(reads=reads)
            case [other, *words]:
                options = options._replace(others=(*options.others, other))
    return options


def serve_flags(entry: dict[str, Any]) -> Options:
    """What an entry passes to `serve`. The words that start the program are left out."""
    flags = itertools.dropwhile(lambda word: not word.startswith(SERVE_FLAGS), arguments_of(entry))
    options = parse_options(list(flags))
    # Version 0.1 had Codex ask, where the server now does.
    codex_asks = entry.get("default_tools_approval_mode") in ("auto", "prompt", "writes")
    return options._replace(ask=options.ask or codex_asks)


def is_our_server(entry: Any) -> bool:
    """Started directly, or by name through `python -m`, uvx and the like. A path among the arguments proves nothing."""
    if not isinstance(entry, dict):
        return False
    # This kind of path splits at both kinds of slash.
    program = PureWindowsPath(str(entry.get("command"))).name.removesuffix(".exe")
    words = [program, *arguments_of(entry)]
    wraps_another_server = ("descriptions", "wrap") in itertools.pairwise(words)
    return (COMMAND in words or _MODULE in words) and not wraps_another_server


def gate_mode(command: Any) -> str | None:
    """hard or soft, if `command` is our gate and nothing more."""
    found = re.fullmatch(r"(?P<program>.*) gate (--given-server \w+ )?--mode (?P<mode>hard|soft)", str(command))
    if not found:
        return None
    program = found["program"]
    # In `./check.sh && codex-file-tools gate ...` the user has a part. In '/a & b/codex-file-tools' there is none.
    unquoted = re.sub(r"""'[^']*'|"[^"]*\"""", "", program)
    if any(operator in unquoted for operator in ";&|"):
        return None
    is_ours = program.rstrip("'\"").removesuffix(".exe").endswith((COMMAND, _MODULE))
    return found["mode"] if is_ours else None


def is_diff_hook(hook: dict[str, Any]) -> bool:
    """The hook that shows an edit's diff is a call of our own server."""
    return (hook.get("server"), hook.get("tool")) == (SERVER_NAME, "show_diff")


def is_our_hook(hook: dict[str, Any]) -> bool:
    """The gate or the diff hook, as a config file has it or as Codex's `hooks/list` reports it."""
    return is_diff_hook(hook) or gate_mode(hook.get("command")) is not None


def servers_in(config: dict[str, Any]) -> dict[str, Any]:
    return table_at(config, "mcp_servers")


def installed_entry(config: dict[str, Any]) -> dict[str, Any] | None:
    entry = servers_in(config).get(SERVER_NAME)
    return entry if is_our_server(entry) else None


def plugin_entry(plugin: Plugin) -> dict[str, Any] | None:
    """Our server's entry, if this is our plugin, from whichever marketplace."""
    entry = table_at(layers.read_layer(plugin.folder / ".mcp.json").table, "mcpServers", SERVER_NAME)
    return entry if is_our_server(entry) else None


def without_us(home: Path) -> dict[str, Any]:
    """Config overrides that switch off every installed copy of our server, and our plugin."""
    servers = {}
    for layer in (layers.system_layer(), layers.user_layer(home)):
        for name, entry in servers_in(layer.table).items():
            if is_our_server(entry):
                # Codex rejects an entry with no command, which this would be in a run that skips the user's config.
                servers[name] = {"command": entry.get("command", COMMAND), "enabled": False}
    plugins = {plugin.key: {"enabled": False} for plugin in layers.installed_plugins(home) if plugin_entry(plugin)}
    return {"mcp_servers": servers, "plugins": plugins}

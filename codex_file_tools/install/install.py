"""`install` and `uninstall`."""

from pathlib import Path
from typing import Any

from codex_file_tools import COMMAND, SERVER_NAME
from codex_file_tools.codex import config, installed, layers
from codex_file_tools.codex.config import Edits, Options, Reads
from codex_file_tools.codex.layers import Plugin
from codex_file_tools.errors import Refusal
from codex_file_tools.install import advice_hook, messages
from codex_file_tools.install.configfile import ConfigFile
from codex_file_tools.install.hook_entries import DIFF, GATE, UserConfig
from codex_file_tools.install.instructions import Instructions
from codex_file_tools.server.aside import offer
from codex_file_tools.server.hook_entry import diff_hook

_ENTRY = ("mcp_servers", SERVER_NAME)


def install(
    *,
    ask: bool | None = None,
    edits: Edits | None = None,
    reads: Reads | None = None,
    gate: str | None = None,
    advice: str | None = None,
    dry_run: bool = False,
) -> None:
    """A choice that is None stays as it was installed."""
    _refuse_a_passing_command()
    home = config.codex_home()
    files = UserConfig(home)
    present = _present_entry(files.toml)
    before = config.serve_flags(present)
    options = Options(edits or before.edits, before.ask if ask is None else ask, reads or before.reads, before.others)
    _set_server(files.toml, present, options)

    instructions = Instructions(home)
    advises = advice == "on" if advice else not advice_hook.is_declined(present)
    _record_advice_choice(files.toml, advises)
    if advises:
        instructions.add_advice()

    plugin = installed.enabled_plugin(home, installed.user_layers(home))
    if plugin:
        # The plugin has the same hook, and two would show each diff twice.
        files.remove_hook(DIFF)
    elif options.edits != "off":
        files.set_hook(DIFF, diff_hook())

    gate = gate or files.gate_mode() or "off"
    if gate == "off":
        files.remove_hook(GATE)
    else:
        files.set_hook(GATE, config.gate_hook(gate, given=None))

    if not any([files.save(dry_run), instructions.save(dry_run)]):
        print(f"{files.toml.path} is up to date.")
    if not present:
        print(f"\n{messages.ENTRY}")
    if plugin:
        print(f"\nThis entry takes the place of the server in the plugin {plugin.key}, which still shows the diffs.")
    print(f"\n{messages.ADVICE_ON if advises else messages.ADVICE_OFF}")
    print(f"\n{messages.offered(options, home, Path.cwd())}")
    _explain_trust(files, options, home, plugin)
    if not dry_run:
        print(f"\nNext: `{COMMAND} doctor` proves that it works.")


def uninstall(dry_run: bool) -> None:
    home = config.codex_home()
    files = UserConfig(home)
    for name, entry in config.servers_in(files.toml.data).items():
        if name == SERVER_NAME and config.is_our_server(entry):
            files.toml.remove(_ENTRY)
        elif name == SERVER_NAME:
            print(f"[mcp_servers.{SERVER_NAME}] starts another program, so it was left alone.")
        elif config.is_our_server(entry):
            print(f"Your own entry {name!r} also starts {COMMAND}. `codex mcp remove {name}` takes it out.")
    files.remove_hook(GATE)
    files.remove_hook(DIFF)
    instructions = Instructions(home)
    if not any([files.save(dry_run), instructions.save(dry_run)]):
        print(f"Nothing that `{COMMAND} install` writes is in {files.toml.path}.")
    for path in instructions.with_stray_marks():
        print(f"{path} has one of the two marks around our advice without the other. Delete that block by hand.")
    for plugin in layers.installed_plugins(home):
        if config.plugin_entry(plugin):
            print(f"The plugin is still installed. `codex plugin remove {plugin.key}` takes it out.")


def _refuse_a_passing_command() -> None:
    """uvx and `pipx run` keep their environments in a cache, which they mark with a CACHEDIR.TAG file."""
    program = Path(config.own_command()[0])
    # uv puts that mark on every environment, also on one that lasts, so the search starts above it.
    environment = program.parent.parent
    for folder in environment.parents:
        if (folder / "CACHEDIR.TAG").exists():
            raise Refusal(
                f"This copy runs from the cache {folder}, as under uvx or `pipx run`. The tools would be gone once "
                "that cache is cleaned, so nothing was changed. Install the command with `pipx install` or "
                f"`uv tool install`, and then run `{COMMAND} install`."
            )


def _present_entry(file: ConfigFile) -> dict[str, Any]:
    """Empty if there is none yet."""
    if SERVER_NAME in config.servers_in(file.data) and not config.installed_entry(file.data):
        raise Refusal(
            f"[mcp_servers.{SERVER_NAME}] in {file.path} starts another program, so it was left alone. "
            "Rename or remove that entry, and retry."
        )
    return config.installed_entry(file.data) or {}


def _set_server(file: ConfigFile, present: dict[str, Any], options: Options) -> None:
    entry = config.server_entry(options.ask, options.edits, options.reads)
    if not present:
        file.set(_ENTRY, entry)
        return
    # What the user has added to our entry stays.
    entry["args"] += options.others
    for key in ("omit_tools_from", "env_vars"):
        if isinstance(theirs := present.get(key), list):
            entry[key] = theirs + [item for item in entry[key] if item not in theirs]
    if "startup_timeout_sec" in present:
        del entry["startup_timeout_sec"]
    # Versions 0.1 and 0.2 set this.
    if present.get("required"):
        file.remove((*_ENTRY, "required"))
    if present.get("enabled") is False:
        entry["enabled"] = True
    for name, value in entry.pop("env", {}).items():
        file.set((*_ENTRY, "env", name), value)
    for key, value in entry.items():
        file.set((*_ENTRY, key), value)


def _record_advice_choice(file: ConfigFile, advises: bool) -> None:
    env = layers.table_at(file.data, *_ENTRY, "env")
    if not advises:
        file.set((*_ENTRY, "env", advice_hook.CHOICE), "off")
    elif advice_hook.CHOICE in env:
        file.remove((*_ENTRY, "env", advice_hook.CHOICE) if len(env) > 1 else (*_ENTRY, "env"))


def _explain_trust(files: UserConfig, options: Options, home: Path, plugin: Plugin | None) -> None:
    """Names only the hooks that would run, here or outside any project."""
    tools = {tool for folder in (Path.cwd(), home) for tool in offer(options, home, folder).tools}
    hooks = []
    if "edit_file" in tools and files.awaits_trust(DIFF, plugin):
        hooks.append(f"  {messages.DIFF_HOOK}, which shows you each edit as a diff")
    if tools and files.gate_mode() and files.awaits_trust(GATE):
        hooks.append(f"  {messages.GATE_HOOK}, in {files.gate_mode()} mode")
    if hooks:
        print(f"\nCodex skips a new or changed hook until you trust it, which only you can do. {messages.TRUST}:")
        print(*hooks, sep="\n")

"""The part of `doctor` that reads Codex's config files, as they apply in one project."""

import os
import shutil
from pathlib import Path

from codex_file_tools import COMMAND, SERVER_NAME
from codex_file_tools.codex import config, installed
from codex_file_tools.codex.installed import Server
from codex_file_tools.codex.layers import Layer
from codex_file_tools.install import messages
from codex_file_tools.install.findings import RUN_INSTALL, Findings


def check_config(findings: Findings, home: Path, project: Path) -> Server | None:
    """Returns the server that Codex starts outside any project, if a run of it can show anything."""
    # Stops with the line at fault if the config does not parse.
    config.read_config(home)
    user_files = installed.user_layers(home)
    project_files = installed.possible_layers(home, project)[0]
    server = installed.find_server(home, user_files)
    if server is None:
        findings.fail(f"the entry is in {home / 'config.toml'}, or the plugin is on", RUN_INSTALL)
        return None

    can_start = _check_source(findings, server, home)
    _check_single_copy(findings, project_files)
    in_project = installed.find_server(home, project_files)
    _check_offered(findings, in_project)
    _check_environment(findings, server, home)
    options = config.serve_flags((in_project or server).entry)
    findings.note(messages.offered(options, home, project))
    return server if can_start and "read_file" not in installed.switched_off(server) else None


def _check_source(findings: Findings, server: Server, home: Path) -> bool:
    command = str(server.entry.get("command"))
    is_there = shutil.which(command) is not None
    if server.entry.get("required"):
        findings.note(
            f"The entry is `required`, so Codex does not start while {COMMAND} is broken. To end that, {RUN_INSTALL}."
        )
    if server.plugin:
        return findings.check(
            is_there,
            f"the plugin {server.plugin.key} is on, and finds {COMMAND} on PATH",
            f"put it on PATH (`pipx ensurepath`), or {RUN_INSTALL}, which writes its full path",
        )
    if plugin := installed.enabled_plugin(home, installed.user_layers(home)):
        findings.note(f"Your entry takes the place of the server in the plugin {plugin.key}, so only one runs.")
    return findings.check(
        is_there,
        f"the entry is in {server.set_in.get('command')}, and its command exists",
        f"{RUN_INSTALL}, which writes the present path in place of {command}",
    )


def _check_single_copy(findings: Findings, files: list[Layer]) -> None:
    copies = []
    for name in sorted({name for file in files for name in config.servers_in(file.table)} - {SERVER_NAME}):
        entry = installed.merged_table(files, "mcp_servers", name)
        if config.is_our_server(entry) and entry.get("enabled") is not False:
            file = next(file for file in files if name in config.servers_in(file.table))
            copies.append(f"[mcp_servers.{name}] from {file.path}")
    findings.check(
        not copies,
        "there is no second copy of the server",
        f"remove {' and '.join(copies)}. The model is offered each tool twice, and pays for both",
    )


def _check_offered(findings: Findings, server: Server | None) -> None:
    claim = "no setting switches the tools off in this folder"
    if server is None:
        findings.fail(claim, "this project's .codex/config.toml switches the plugin off or replaces the server")
        return
    reasons = installed.switched_off(server)
    if reasons and "read_file" not in reasons:
        for tool, reason in reasons.items():
            findings.note(f"{tool} is not offered: {reason}. `{COMMAND} install --edits off` also tells the model so.")
    else:
        findings.check(not reasons, claim, f"{reasons.get('read_file')}; change that")


def _check_environment(findings: Findings, server: Server, home: Path) -> None:
    def as_the_server_sees(name: str) -> str | None:
        forwarded = os.environ.get(name) if name in server.entry.get("env_vars", ()) else None
        return server.entry.get("env", {}).get(name, forwarded) or None

    if as_the_server_sees("XDG_CONFIG_HOME") != (os.environ.get("XDG_CONFIG_HOME") or None):
        findings.fail(
            "the server reads the same settings as this command",
            f"{RUN_INSTALL} from this shell, or take XDG_CONFIG_HOME out of the entry's env table",
        )
    servers_home = Path(as_the_server_sees("CODEX_HOME") or Path.home() / ".codex")
    if not servers_home.is_absolute():
        findings.fail("the server finds Codex's hooks and transcripts", "set CODEX_HOME to an absolute path")
    elif servers_home.resolve() != home.resolve():
        findings.fail(
            "the server finds Codex's hooks and transcripts", f"{RUN_INSTALL}, which adds CODEX_HOME to env_vars"
        )

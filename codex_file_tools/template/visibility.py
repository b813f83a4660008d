"""`doctor --server NAME`: whether Codex shows that server's descriptions to the model, and what is missing if not."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field

from codex_file_tools.codex.config import codex_home, read_config, servers_in
from codex_file_tools.errors import Refusal
from codex_file_tools.harness.binary import Codex, merged
from codex_file_tools.harness.scripted import identifier, offered_tools, scripted_model
from codex_file_tools.template.listing import ListedTool, ServerEntry
from codex_file_tools.tomlfile import validated
from codex_file_tools.wording import clip, listed, plural

_WITHOUT_IT = {
    "enabled": "Codex does not start the server",
    "omit_tools_from": "most models get the tools only through tool search",
    "required": "Codex waits about a second for the server, and a slower start misses the first request",
}
_OTHER_CAUSES = """\
        Codex hands a server few variables: name those that it needs in `env_vars`. A slow server needs
        `startup_timeout_sec`, and an admin's allow-list can drop a server."""


class _Entry(ServerEntry):
    """With the keys that decide what the model sees."""

    enabled: bool = True
    required: bool = False
    omit_tools_from: list[str] = Field(default_factory=list)
    enabled_tools: list[str] | None = None
    disabled_tools: list[str] = Field(default_factory=list)
    default_tools_approval_mode: str | None = None

    def offers(self, tool: str) -> bool:
        return tool not in self.disabled_tools and (self.enabled_tools is None or tool in self.enabled_tools)

    def missing_settings(self) -> dict[str, object]:
        missing: dict[str, object] = {}
        if not self.enabled:
            missing["enabled"] = True
        if "deferred" not in self.omit_tools_from:
            missing["omit_tools_from"] = [*self.omit_tools_from, "deferred"]
        if not self.required:
            missing["required"] = True
        return missing


@dataclass(frozen=True)
class _Probe:
    codex: Codex
    name: str
    other_servers: list[str]
    tools: list[ListedTool]

    def fault(self, added: Mapping[str, object]) -> str | None:
        """What is wrong with the first request, with `added` in the server's entry. The model only says "done"."""
        servers = {other: {"enabled": False} for other in self.other_servers}
        isolation = {"mcp_servers": {**servers, self.name: dict(added)}, "notify": [], "features": {"hooks": False}}
        with scripted_model([]) as model:
            settings = merged(isolation, model.settings)
            run = self.codex.exec(Path.cwd(), "doctor", settings, ["--ephemeral", "-s", "read-only"])
        if not model.requests:
            last_lines = (run.errors.strip() or run.output.strip()).splitlines()[-3:]
            return f"Codex did not get as far as a request. It said: {clip(' '.join(last_lines), 600)}"
        return self._what_is_hidden(offered_tools(model.requests[0]))

    def _what_is_hidden(self, offered: Sequence[Mapping[str, Any]]) -> str | None:
        # A server's tools stand in a namespace of their own, or in code mode in the description of `exec`.
        namespace = f"mcp__{identifier(self.name)}"
        words = _one_line(" ".join(f"{tool.get('name')} {tool.get('description')}" for tool in offered))
        if f"{namespace}__" not in words and not any(tool.get("name") == namespace for tool in offered):
            return "The request holds none of them."
        hidden = [tool.name for tool in self.tools if _one_line(tool.description or "") not in words]
        return f"The request lacks the description of {listed(hidden)}, or a part of it." if hidden else None


def check_server(name: str, codex: str | None) -> int:
    """Print the findings on the server `name` of the user's Codex config, and return the exit status."""
    home = codex_home()
    config_path = home / "config.toml"
    servers = servers_in(read_config(home))
    if not isinstance(servers.get(name), dict):
        raise Refusal(f"{config_path} has no server named `{name}`. It has {listed(list(servers)) or 'none'}.")
    entry = validated(_Entry, servers[name], f"{config_path} [mcp_servers.{name}]")
    binary = Codex.required(codex, home)

    print(f"The server {name} in {binary.version()}, with a scripted model. None of its tools is called.", flush=True)
    tools = _own_tools(entry)
    probe = _Probe(binary, name, [other for other in servers if other != name], tools)
    fault = probe.fault({})
    missing = entry.missing_settings()
    claim = "the model sees the descriptions in its first request"
    print(f"  FAIL  {claim}\n        {fault}" if fault else f"  ok    {claim}")

    if missing:
        lead = "        Fix: set" if fault else "  note  that is not assured; set"
        print(f"{lead} under [mcp_servers.{name}] in {config_path}:")
        for key, value in missing.items():
            print(f"          {key} = {json.dumps(value)}  # otherwise {_WITHOUT_IT[key]}")
    if fault and missing:
        fault_with_fix = probe.fault(missing)
        if fault_with_fix:
            print(f"        That was tried, and is not enough. {fault_with_fix}\n{_OTHER_CAUSES}")
        else:
            print("        That was tried, and the descriptions were then shown.")
    elif fault:
        print(_OTHER_CAUSES)
    _note_approval(entry, tools)
    return 1 if fault else 0


def _own_tools(entry: _Entry) -> list[ListedTool]:
    """What Codex ought to show, asked of the server itself."""
    if not entry.command:
        print("  note  it is not a stdio server, so its tools are looked for but their words are not compared")
        return []
    listing = entry.listing(Path.cwd())
    tools = [tool for tool in listing.tools if entry.offers(tool.name)]
    if not tools:
        names = listed([tool.name for tool in listing.tools])
        raise Refusal(f"`enabled_tools` and `disabled_tools` leave none of the server's tools, which are {names}.")
    print(f"  ok    it starts and offers {plural(len(tools), 'tool')}", flush=True)
    return tools


def _note_approval(entry: _Entry, tools: Sequence[ListedTool]) -> None:
    writers = [tool.name for tool in tools if not tool.is_read_only]
    if writers and entry.default_tools_approval_mode != "approve":
        print(
            f"  note  Codex may ask before these, and `codex exec` then cancels the call: {listed(writers)}\n"
            '        default_tools_approval_mode = "approve" lets them run unasked, outside the sandbox'
        )


def _one_line(text: str) -> str:
    return " ".join(text.split())

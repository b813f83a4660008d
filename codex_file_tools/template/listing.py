"""Asking any stdio server for its instructions and tools. None of its tools is called.

`fastmcp.Client` (4.2) does not serve for this. Its default mode hangs on a server built with mcp 1.9, which Codex
accepts, and its other mode cannot reach a server without the handshake. Importing it also reads `./.env`.
"""

import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from codex_file_tools.codex.config import shell_line
from codex_file_tools.errors import Refusal
from codex_file_tools.harness.rpc import CLIENT_INFO, HANDSHAKE, McpClient
from codex_file_tools.template.program import resolved
from codex_file_tools.tomlfile import Table
from codex_file_tools.wording import clip

# Long enough for `uvx` or `npx` to download a server first.
START_SECONDS = 60
# Protocol 2026-07-28 has no handshake: every request says who is asking.
_STATELESS = {
    "_meta": {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": CLIENT_INFO,
    }
}


class ListedTool(BaseModel):
    name: str
    description: str | None = None
    input_schema: dict[str, Any] = Field(default_factory=dict, alias="inputSchema")
    annotations: dict[str, Any] | None = None
    # Kept out of dumps, which stand for what the model is sent.
    meta: dict[str, Any] | None = Field(default=None, alias="_meta", exclude=True)

    @property
    def arguments(self) -> dict[str, dict[str, Any]]:
        """The JSON schema of each argument."""
        properties = self.input_schema.get("properties")
        if not isinstance(properties, dict):
            return {}
        # JSON Schema allows a bare `true` for an argument of any type.
        return {name: schema if isinstance(schema, dict) else {} for name, schema in properties.items()}

    @property
    def is_read_only(self) -> bool:
        return (self.annotations or {}).get("readOnlyHint") is True

    @property
    def is_for_the_model(self) -> bool:
        match self.meta:
            case {"ui": {"visibility": list(audiences)}}:
                return "model" in audiences
        return True


@dataclass(frozen=True)
class Listing:
    instructions: str
    tools: list[ListedTool]

    def argument_names(self) -> dict[str, list[str]]:
        """What `DescriptionSet.misfits` takes."""
        return {tool.name: list(tool.arguments) for tool in self.tools}


class ServerEntry(Table):
    """The keys of an entry in Codex's config that start a stdio server."""

    model_config = ConfigDict(extra="ignore")

    command: str = ""
    args: list[str] = Field(default_factory=list)
    env: dict[str, str] = Field(default_factory=dict)
    cwd: str = "."
    startup_timeout_sec: float = START_SECONDS

    def listing(self, project: Path) -> Listing:
        folder = project / self.cwd
        # Codex looks for a relative program in the server's folder.
        program = str(folder / self.command) if os.path.dirname(self.command) else self.command
        return list_tools([program, *self.args], folder, os.environ | self.env, self.startup_timeout_sec)


class _Greeting(BaseModel):
    instructions: str | None = None


class _Page(BaseModel):
    tools: list[ListedTool]
    next_cursor: str | None = Field(default=None, alias="nextCursor")


def list_tools(
    command: Sequence[str],
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    seconds: float = START_SECONDS,
) -> Listing:
    """Start the server, read every page of its tools, and stop it. `env` replaces the environment.

    Tools that the server hides from the model are left out.
    A server that cannot start, stops, answers wrongly, takes more than `seconds` or lists nothing is a Refusal.
    """
    program, *arguments = resolved(command, env.get("PATH") if env else None)
    server = f"The server `{clip(shell_line(list(command)), 200)}`"
    try:
        client = McpClient([os.path.abspath(program), *arguments], cwd or Path.cwd(), env)
    except OSError as error:
        raise Refusal(f"{server} cannot be started: {error.strerror}.") from error
    with client:
        try:
            listing = _Conversation(client, seconds).listing()
        except TimeoutError:
            client.process.terminate()
            raise Refusal(
                f"{server} did not list its tools within {seconds:g} seconds. "
                "It has to speak MCP on standard input and output, not over HTTP."
            ) from None
        except ValidationError as error:
            problem = error.errors()[0]
            key = ".".join(map(str, problem["loc"])) or "result"
            raise Refusal(f"{server} gave an answer that is not valid MCP, at `{key}`: {problem['msg']}.") from None
        except Refusal as refusal:
            raise Refusal(f"{server} did not list its tools: {str(refusal).rstrip(': ')}") from None
    if not listing.tools:
        raise Refusal(f"{server} starts, but lists no tools.")
    return listing


class _Conversation:
    def __init__(self, client: McpClient, seconds: float) -> None:
        self._client = client
        self._deadline = time.monotonic() + seconds
        self._in_every_request: Mapping[str, Any] = {}

    def listing(self) -> Listing:
        greeting = _Greeting.model_validate(self._greet())
        page = _Page.model_validate(self._ask("tools/list", {}))
        tools = page.tools
        cursors = set()
        while page.next_cursor:
            if page.next_cursor in cursors:
                raise Refusal("its pages of tools go round in a circle.")
            cursors.add(page.next_cursor)
            page = _Page.model_validate(self._ask("tools/list", {"cursor": page.next_cursor}))
            tools += page.tools
        return Listing(greeting.instructions or "", [tool for tool in tools if tool.is_for_the_model])

    def _greet(self) -> Any:
        """The handshake goes first, since some older servers stop at any other first request."""
        try:
            greeting = self._ask("initialize", HANDSHAKE)
        except Refusal as refusal:
            self._in_every_request = _STATELESS
            try:
                return self._ask("server/discover", {})
            except (Refusal, TimeoutError):
                raise refusal from None
        self._client.send({"method": "notifications/initialized"})
        return greeting

    def _ask(self, method: str, params: Mapping[str, Any]) -> Any:
        answer = self._client.start(method, {**params, **self._in_every_request})
        message = answer.result(self._deadline - time.monotonic())
        if message and "result" not in message:
            raise Refusal(f"it answered `{method}` with the error {clip(str(message.get('error')), 300)}")
        # If the server has stopped, this raises a Refusal with the end of its standard error.
        return self._client.result(answer)

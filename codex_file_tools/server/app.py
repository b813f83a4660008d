"""The FastMCP server, and the only module that imports FastMCP.

The tools are `Tool` subclasses rather than decorated functions, for two reasons. Their schemas are written by hand,
since the model pays for every word. And `run` gets the arguments unvalidated, so that a near miss can be repaired.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from fastmcp import FastMCP
from fastmcp.server.dependencies import get_context
from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
from fastmcp.tools import InputRequiredToolResult, Tool, ToolResult
from mcp.shared.exceptions import MCPError
from mcp.types import (
    ElicitRequest,
    ElicitRequestFormParams,
    ElicitResult,
    InputRequiredResult,
    ListToolsRequest,
    TextContent,
)
from mcp.types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ConfigDict, ValidationError

from codex_file_tools import SERVER_NAME, __version__
from codex_file_tools.codex.config import Options
from codex_file_tools.codex.home import announced_home
from codex_file_tools.codex.profile import CAPABILITY
from codex_file_tools.server import approval
from codex_file_tools.server.aside import offer
from codex_file_tools.server.call import Call, Outcome
from codex_file_tools.server.dispatch import Dispatcher
from codex_file_tools.server.hook_entry import DIFF_KEY, DIFF_TOOL
from codex_file_tools.server.workers import Workers

# A form with no fields, which clients show as a choice between yes and no.
_YES_OR_NO: dict[str, Any] = {"type": "object", "properties": {}}


class FileTool(Tool):
    model_config = ConfigDict(arbitrary_types_allowed=True)
    workers: Workers

    async def dispatch(
        self, arguments: dict[str, Any], approved: str | None = None, dismissed: bool = False
    ) -> Outcome:
        request = get_context().request_context
        meta = request.meta if request and request.meta else {}
        return await self.workers.run(Call(self.name, arguments, meta, approved, dismissed, announced_home()))

    async def run(self, arguments: dict[str, Any]) -> ToolResult:
        """Under `--ask` a change runs twice: to work out the question, and with the answer."""
        context = get_context()
        # Under the newer protocol, the call comes a second time and carries the answer.
        for change_id, answer in (context.input_responses or {}).items():
            return await self._answered(arguments, change_id, answer)

        outcome = await self.dispatch(arguments)
        question = outcome.question
        capabilities = context.session.client_capabilities
        if question is None or capabilities is None or capabilities.elicitation is None:
            return _result_of(outcome)
        if context.session.protocol_version in MODERN_PROTOCOL_VERSIONS:
            return _input_required(question)
        try:
            answer = await context.session.elicit_form(question.text, _YES_OR_NO, context.request_id)
        except (MCPError, ValidationError):
            return _result_of(outcome)
        return await self._answered(arguments, question.change_id, answer)

    async def _answered(self, arguments: dict[str, Any], change_id: str, answer: object) -> ToolResult:
        action = answer.action if isinstance(answer, ElicitResult) else None
        if action == "accept":
            return _result_of(await self.dispatch(arguments, approved=change_id))
        if action == "cancel":
            return _result_of(await self.dispatch(arguments, dismissed=True))
        return _result(approval.DECLINED, failed=True)


class ShowDiff(Tool):
    """Called by the hook in hook_entry.py, never by the model. Codex shows a `systemMessage` to the person alone."""

    async def run(self, arguments: dict[str, Any]) -> ToolResult:
        diff = arguments.get(DIFF_KEY)
        return _result(json.dumps({"systemMessage": diff} if diff else {}))


class Listing(Middleware):
    """Leaves out of the list what the model should not call."""

    def __init__(self, options: Options) -> None:
        self._options = options

    async def on_list_tools(
        self, context: MiddlewareContext[ListToolsRequest], call_next: CallNext[ListToolsRequest, Sequence[Tool]]
    ) -> Sequence[Tool]:
        # A hook can call ShowDiff though it is not listed, so no client need learn of it.
        # Codex lists again for each new thread, and the user may have added a hook by then.
        offered = offer(self._options, announced_home(), Path.cwd()).tools
        return [tool for tool in await call_next(context) if tool.name in offered]


def build_server(dispatcher: Dispatcher, instructions: str, tools: Sequence[Mapping[str, Any]]) -> FastMCP:
    """`tools` are in the form of `tools/list`."""
    server = FastMCP(
        SERVER_NAME,
        instructions or None,
        version=__version__,
        middleware=[Listing(dispatcher.options)],
        dereference_schemas=False,
        # With this, Codex sends the working directory and the sandbox's rules with every call.
        experimental_capabilities={CAPABILITY: {}},
    )
    workers = Workers(dispatcher)
    for tool in tools:
        server.add_tool(
            FileTool(
                name=tool["name"],
                description=tool["description"],
                parameters=tool["inputSchema"],
                annotations=tool["annotations"],
                workers=workers,
            )
        )
    server.add_tool(ShowDiff(name=DIFF_TOOL, parameters={"type": "object"}))
    return server


def _result(text: str, failed: bool = False, meta: dict[str, Any] | None = None) -> ToolResult:
    # Text alone: Codex would show the model structured content in place of it.
    return ToolResult([TextContent(type="text", text=text)], meta=meta, is_error=failed)


def _result_of(outcome: Outcome) -> ToolResult:
    return _result(outcome.reply.text, outcome.reply.failed, meta={DIFF_KEY: outcome.diff})


def _input_required(question: approval.Question) -> ToolResult:
    request = ElicitRequest(params=ElicitRequestFormParams(message=question.text, requested_schema=_YES_OR_NO))
    # The id travels as the request's key. `request_state` would expire while the user is away.
    return InputRequiredToolResult(InputRequiredResult(input_requests={question.change_id: request}))

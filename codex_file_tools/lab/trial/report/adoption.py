"""Whether an arm's tools were used: each tool against the rivals that its description set declares."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from codex_file_tools import SERVER_NAME
from codex_file_tools.lab.activity import LoggedCall
from codex_file_tools.lab.programs import invocations
from codex_file_tools.lab.summary import share_by
from codex_file_tools.lab.table import quotient
from codex_file_tools.lab.trial.results import Plan, Run, total_counts
from codex_file_tools.wording import plural


@dataclass(frozen=True)
class ToolUse:
    # None in an arm that does not have the tool.
    calls: int | None
    rivals: dict[str, int]
    # The tool's part of the calls to it and to its rivals.
    share: float | None


def tool_uses(plan: Plan, arm: str, runs: Sequence[Run]) -> dict[str, ToolUse]:
    server, rivals = plan.arms[arm].server, _declared_rivals(plan, arm)
    declared = list(dict.fromkeys(rival for names in rivals.values() for rival in names))
    own_calls, rival_calls = Counter[str](), Counter[tuple[str, str]]()
    for call in (call for run in runs for call in run.calls):
        if server and call.server == server:
            own_calls[call.tool] += 1
        else:
            rival_calls.update((_tool_passed_over(call, rival, rivals), rival) for rival in _rivals_in(call, declared))
    uses = {}
    for tool in dict.fromkeys([*rivals, *own_calls]):
        counts = {rival: rival_calls[tool, rival] for rival in rivals.get(tool, ())}
        share = quotient(own_calls[tool], own_calls[tool] + sum(counts.values())) if server and counts else None
        uses[tool] = ToolUse(own_calls[tool] if server else None, counts, share)
    return uses


def _tool_passed_over(call: LoggedCall, rival: str, rivals: Mapping[str, list[str]]) -> str:
    """A call counts against one tool: the first that names its rival, or write_file for a patch of whole files."""
    tools = [tool for tool, names in rivals.items() if rival in names]
    is_whole_files = rival == "apply_patch" and call.input and "\n@@" not in call.input
    return "write_file" if is_whole_files and "write_file" in tools else tools[0]


def _declared_rivals(plan: Plan, arm: str) -> dict[str, list[str]]:
    """An arm with no set of its own borrows the others', so that the baseline shows how often the rivals are used."""
    own = plan.arms[arm]
    if own.rivals:
        return own.rivals
    borrowed: dict[str, list[str]] = {}
    for other in plan.arms.values():
        if not own.server or other.server == own.server:
            for tool, names in other.rivals.items():
                borrowed[tool] = list(dict.fromkeys([*borrowed.get(tool, ()), *names]))
    return borrowed


def _rivals_in(call: LoggedCall, declared: list[str]) -> list[str]:
    if call.server or call.tool != "shell":
        return [call.tool] if call.tool in declared else []
    found = []
    for invocation in invocations(call.input) if declared else ():
        # One command is one call, of the most specific rival: `sed -i` is no use of `sed` to read.
        if matching := [rival for rival in declared if invocation.runs(rival)]:
            found.append(max(matching, key=lambda rival: len(rival.split())))
    return found


def adoption_in_words(server: str, runs: Sequence[Run], uses: Mapping[str, ToolUse]) -> str:
    """Empty for an arm that adds no tools."""
    if not runs:
        return ""
    if server and server != SERVER_NAME:
        using = sum(any(call.server == server for call in run.calls) for run in runs)
        own = sum(use.calls or 0 for use in uses.values() if use.rivals)
        share = quotient(own, own + sum(sum(use.rivals.values()) for use in uses.values()))
        return _in_words("its tools", using, len(runs), share, "calls to them or their rivals")
    # A trial of version 0.1 does not say which server an arm had, but its counts do.
    for route, whose in (("tools", "our tools"), ("other_mcp", "other MCP tools")):
        using = sum(bool(share_by(Counter(run.counts), route)) for run in runs)
        if using or server:
            share = share_by(total_counts(runs), route)
            return _in_words(whose, using, len(runs), share, "searches, reads and edits")
    return ""


def _in_words(whose: str, using: int, runs: int, share: float | None, things: str) -> str:
    words = f"{whose} were used in {using} of {plural(runs, 'run')}"
    return f"{words}, for {share:.0%} of the {things}" if share else words

"""The adoption and token table that trials and `stats` share."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from codex_file_tools.lab.activity import EDITS, READS, SEARCHES
from codex_file_tools.lab.cost import cost_of
from codex_file_tools.lab.table import number, quotient

_TOTALS = ("calls", "tool_errors", "exact_repeats", "gate_rejections", "gate_notices")


@dataclass(frozen=True)
class Summary:
    """Calls are totals. Tokens, requests and cost are means for one run or session; None stands for 0 of 0."""

    reads_tools: int
    reads_shell: int
    reads_other_mcp: int
    edits_tools: int
    edits_patch: int
    edits_shell: int
    edits_other_mcp: int
    searches_tools: int
    searches_shell: int
    adoption: float | None
    lines_per_read: float | None
    replacements_per_edit: float | None
    uncached: float | None
    cache_writes: float | None
    cached: float | None
    output: float | None
    requests: float | None
    cost: float | None
    calls: int
    tool_errors: int
    exact_repeats: int
    gate_rejections: int
    gate_notices: int


def share_by(counts: Counter[str], route: str) -> float | None:
    """Of all searches, reads and edits."""
    keys = [*SEARCHES, *READS, *EDITS]
    return quotient(sum(counts[key] for key in keys if key.endswith(route)), sum(counts[key] for key in keys))


def summarize(counts: Counter[str], runs: int, weights: Sequence[float]) -> Summary:
    return Summary(
        **{key: counts[key] for key in (*READS, *EDITS, *SEARCHES, *_TOTALS)},
        adoption=share_by(counts, "tools"),
        lines_per_read=quotient(counts["read_lines"], counts["measured_reads"]),
        replacements_per_edit=quotient(counts["replacements"], counts["measured_edits"]),
        uncached=quotient(counts["uncached"], runs),
        cache_writes=quotient(counts["cache_writes"], runs),
        cached=quotient(counts["cached"], runs),
        output=quotient(counts["output"], runs),
        requests=quotient(counts["requests"], runs),
        cost=quotient(cost_of(counts, weights), runs),
    )


# A field, its label and its format.
Rows = Sequence[tuple[str, str, str]]
ROUTE_ROWS: Rows = (
    *((key, f"searches: {route}", ",.0f") for key, route in SEARCHES.items()),
    *((key, f"reads: {route}", ",.0f") for key, route in READS.items()),
    *((key, f"edits: {route}", ",.0f") for key, route in EDITS.items()),
)
SHARE_ROWS: Rows = (("adoption", "share by our tools", ".0%"),)
WORK_ROWS: Rows = (
    ("uncached", "uncached tokens per {unit}", ",.0f"),
    ("cache_writes", "of those, cache writes", ",.0f"),
    ("cached", "cached tokens per {unit}", ",.0f"),
    ("output", "output tokens per {unit}", ",.0f"),
    ("cost", "cost index per {unit}", ",.0f"),
    ("requests", "model requests per {unit}", ",.1f"),
    ("lines_per_read", "lines per read", ",.1f"),
    ("replacements_per_edit", "replacements per edit", ",.1f"),
    ("calls", "tool calls", ",.0f"),
    ("tool_errors", "tool errors", ",.0f"),
    ("exact_repeats", "exact repeats", ",.0f"),
    ("gate_rejections", "gate rejections", ",.0f"),
    ("gate_notices", "gate notices", ",.0f"),
)


def summary_rows(summaries: Sequence[Summary], wanted: Rows, unit: str) -> list[list[str]]:
    """A column for each summary, and no row that is all zero. `unit` is what the means are for: a run or a session."""
    rows = []
    for key, label, form in wanted:
        values = [getattr(summary, key) for summary in summaries]
        if any(values):
            rows.append([label.format(unit=unit), *(number(value, form) for value in values)])
    return rows

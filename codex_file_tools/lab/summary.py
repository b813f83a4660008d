"""The adoption and token table that trials and `stats` share."""

from collections import Counter
from collections.abc import Sequence

from codex_file_tools.lab.activity import EDITS, READS, SEARCHES
from codex_file_tools.lab.cost import cost_of
from codex_file_tools.lab.table import number, quotient

# Figures by their key in the JSON. None stands for 0 of 0.
Summary = dict[str, float | None]
_TOTALS = (*READS, *EDITS, *SEARCHES, "calls", "tool_errors", "exact_repeats", "gate_rejections", "gate_notices")
_MEANS = ("uncached", "cache_writes", "cached", "output", "requests")


def share_by(counts: Counter[str], route: str) -> float | None:
    """Of all searches, reads and edits."""
    keys = [*SEARCHES, *READS, *EDITS]
    return quotient(sum(counts[key] for key in keys if key.endswith(route)), sum(counts[key] for key in keys))


def summarize(counts: Counter[str], runs: int, weights: Sequence[float]) -> Summary:
    """Calls are totals. Tokens, requests and cost are means for one run or session."""
    return {
        **{key: counts[key] for key in _TOTALS},
        **{key: quotient(counts[key], runs) for key in _MEANS},
        "cost": quotient(cost_of(counts, weights), runs),
        "adoption": share_by(counts, "tools"),
        "lines_per_read": quotient(counts["read_lines"], counts["measured_reads"]),
        "replacements_per_edit": quotient(counts["replacements"], counts["measured_edits"]),
    }


# A key, its label and its format.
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
        values = [summary[key] for summary in summaries]
        if any(values):
            rows.append([label.format(unit=unit), *(number(value, form) for value in values)])
    return rows

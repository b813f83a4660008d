"""report.html: one file, with no script and nothing to fetch. All text that came from a run is escaped."""

import math
import re
from collections.abc import Sequence
from html import escape

from codex_file_tools.lab.activity import LoggedCall
from codex_file_tools.lab.cost import formula
from codex_file_tools.lab.trial.report import text
from codex_file_tools.lab.trial.report.figures import Report
from codex_file_tools.lab.trial.report.opening import opening
from codex_file_tools.lab.trial.results import Run
from codex_file_tools.wording import clip, plural

# The calls of all runs share this many characters, so that a browser still opens a trial of thousands of runs.
_CHARACTERS_FOR_CALLS = 20_000_000
_SHORTEST_CALL = 200

_STYLE = """
:root { color-scheme: light dark }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin: 2rem 0 .3rem; font-size: 1.15rem }
h4 { margin: .7rem 0 .2rem; font-size: .9rem }
.label { background: CanvasText; color: Canvas; padding: .7rem 1rem; font-weight: 600; position: sticky; top: 0 }
.opening { font-size: 1.15rem; margin: .5rem 0 }
.note { font-size: 13px; opacity: .75 }
ul { list-style: none; padding: 0 }
.wide { overflow-x: auto }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; font-size: 14px }
th, td { padding: .25rem .6rem; border-bottom: 1px solid #8884; text-align: right }
td { white-space: pre-wrap }
th:first-child, td:first-child { text-align: left }
.plot { display: grid; grid-template-columns: fit-content(45%) 1fr; gap: 0 1rem; margin: 1rem 0; font-size: 14px }
.plot svg { width: 100%; height: 100%; min-height: 1.8rem; contain: size; overflow: visible; stroke: #2b8cce }
.plot span { align-self: center }
.even { stroke: CanvasText; stroke-dasharray: 4 3 }
.axis { display: flex; justify-content: space-between; grid-column: 2 }
summary { cursor: pointer; overflow-wrap: anywhere }
.run { margin: 0 0 1rem .3rem; padding-left: 1rem; border-left: 2px solid #8884 }
pre { white-space: pre-wrap; overflow-wrap: anywhere; background: #8882; padding: .6rem; margin: .2rem 0 .6rem }
ins, del { text-decoration: none }
ins { background: #2da44e40 }
del { background: #f8514940 }
"""


def as_html(report: Report) -> str:
    title = "Trial report (scripted)" if report.scripted else "Trial report"
    body = [f'<p class="label">{escape(report.label)}</p>'] if report.scripted else []
    body += [f"<h1>{title}</h1>", *(_paragraph(sentence, "opening") for sentence in opening(report))]
    body += [_paragraph(text.advice_note(report)), _paragraph(text.overview(report), "note"), _arms(report)]
    if report.comparisons:
        hint = "Left of the dashed line is cheaper. If a bar crosses that line, either arm may be the cheaper."
        note = f"{hint} {text.ratio_note(report)} The {formula(report.weights)}."
        body += ["<h2>Cost</h2>", _ratio_plot(report), _table(text.ratio_rows(report)), _paragraph(note, "note")]
    if rows := text.use_rows(report):
        body += ["<h2>Which tools did the work</h2>", _table(rows)]
    body += ["<h2>Figures for each arm</h2>", _table(text.arm_rows(report)), *_runs(report)]
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">\n'
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
        f'<meta name="viewport" content="width=device-width"><title>{title}</title><style>{_STYLE}</style>\n'
        + "\n".join(body)
        + "\n</html>\n"
    )


def _arms(report: Report) -> str:
    items = [f"<li><b>{escape(name)}</b> &nbsp;{escape(arm.about)}</li>" for name, arm in report.arms.items()]
    return f"<ul>{''.join(items)}</ul>"


def _ratio_plot(report: Report) -> str:
    """On a logarithmic scale, so that half the cost and twice the cost lie equally far from the middle."""
    marks = {}
    for (arm, other), one in report.all_comparisons().items():
        if cost := one.ratios.get("cost"):
            bar = (cost.low, cost.high) if one.enough_runs else (cost.value, cost.value)
            marks[f"{arm} against {other}"] = (cost.value, *bar)
    edge = 1.2 * max((max(ratio, 1 / ratio) for ratios in marks.values() for ratio in ratios), default=1)
    rows = []
    for label, ratios in marks.items():
        value, low, high = (f"{(1 + math.log(ratio, edge)) / 2:.1%}" for ratio in ratios)
        rows.append(
            f'<span>{escape(label)}</span><svg><line class="even" x1="50%" x2="50%" y2="100%"/>'
            f'<line x1="{low}" x2="{high}" y1="50%" y2="50%" stroke-width="2"/>'
            f'<circle cx="{value}" cy="50%" r="2.5" stroke-width="5"/></svg>'
        )
    axis = "".join(f"<span>{ratio:.2f}x</span>" for ratio in (1 / edge, 1, edge))
    return f'<div class="plot">{"".join(rows)}<div class="axis note">{axis}</div></div>'


def _runs(report: Report) -> list[str]:
    calls = sum(len(run.calls) for run in report.runs)
    # Each call has an input and an output.
    width = max(_SHORTEST_CALL, _CHARACTERS_FOR_CALLS // max(1, 2 * calls))
    by_task: dict[str, list[str]] = {}
    for run in report.runs:
        by_task.setdefault(run.task, []).append(_run(report, run, width))
    parts = ["<h2>Runs</h2>"]
    for task, runs in by_task.items():
        parts.append(_folded(f"{escape(task)}: {plural(len(runs), 'run')}", f'<div class="run">{"".join(runs)}</div>'))
    return parts


def _run(report: Report, run: Run, width: int) -> str:
    facts = (
        f"{run.arm}, round {run.round}: {run.outcome}; cost {report.cost(run):,.0f}, "
        f"{plural(run.counts.get('requests', 0), 'request')}, {plural(run.counts.get('calls', 0), 'call')}, "
        f"{run.seconds:.0f} s"
    )
    sections = {
        "Calls": "".join(_call(call, width) for call in run.calls),
        "Diff": _diff(run.diff),
        "Last message": _preformatted(run.message),
        "The check said": _preformatted(run.check_output),
        "Why these tools": _preformatted(run.why),
    }
    inside = "".join(f"<h4>{heading}</h4>{content}" for heading, content in sections.items() if content)
    return _folded(escape(facts), f'<div class="run">{inside or "Nothing more was kept."}</div>')


def _call(call: LoggedCall, width: int) -> str:
    name = f"{call.tool} (failed)" if call.failed else call.tool
    head = f"<b>{escape(name)}</b> <code>{escape(clip(' '.join(call.input.split())))}</code>"
    return _folded(head, _preformatted(clip(call.input, width)) + _preformatted(clip(call.output, width)))


def _diff(diff: str) -> str:
    lines = []
    in_hunk = False
    for line in diff.splitlines():
        # A file's header also has lines that start with + and -.
        if line.startswith(("@@", "diff ")):
            in_hunk = line.startswith("@@")
        tag = {"+": "ins", "-": "del"}.get(line[:1]) if in_hunk else None
        lines.append(f"<{tag}>{escape(line)}</{tag}>" if tag else escape(line))
    return "<pre>" + "\n".join(lines) + "</pre>" if lines else ""


def _folded(head_html: str, body_html: str) -> str:
    return f"<details><summary>{head_html}</summary>{body_html}</details>"


def _paragraph(words: str, style: str = "") -> str:
    """An arm's name stands in backticks."""
    html = re.sub("`([^`]*)`", r"<b>\1</b>", escape(words))
    return f'<p class="{style}">{html}</p>' if words else ""


def _preformatted(words: str) -> str:
    return f"<pre>{escape(words)}</pre>" if words else ""


def _table(rows: Sequence[Sequence[str]]) -> str:
    def line(cells: Sequence[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    head, *body = rows
    return f'<div class="wide"><table>{line(head, "th")}{"".join(line(row, "td") for row in body)}</table></div>'

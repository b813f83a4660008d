"""A report in words and tables, which the terminal and the page share."""

from codex_file_tools.lab.cost import formula
from codex_file_tools.lab.summary import summary_rows
from codex_file_tools.lab.table import number, table
from codex_file_tools.lab.trial.report.adoption import ToolUse
from codex_file_tools.lab.trial.report.figures import Report
from codex_file_tools.lab.trial.statistics.inference import Estimate
from codex_file_tools.wording import clip, plural

_RATIO_LABELS = {"cost": "cost index", "output": "output tokens", "requests": "model requests", "seconds": "wall time"}


def as_text(report: Report) -> str:
    parts = [report.label, overview(report), table(arm_rows(report))]
    if rows := tool_rows(report):
        parts += [table(rows), unlogged_note(report)]
    if report.comparisons:
        parts.append(table(ratio_rows(report)))
    parts += [f"{formula(report.weights)}.", "\n".join(verdicts(report)), report.label]
    return "\n\n".join(part for part in parts if part)


def overview(report: Report) -> str:
    facts = [
        f"{len(report.runs):,} of {plural(report.planned_runs, 'run')} on {plural(len(report.tasks), 'task')}",
        plural(report.paid_tokens, "token"),
        "a scripted model" if report.scripted else ", ".join(report.models),
        report.codex,
    ]
    if report.not_counted:
        kinds = ", ".join(f"{count} {kind}" for kind, count in report.not_counted.items())
        facts.append(f"attempts not counted: {kinds}")
    return "; ".join(fact for fact in facts if fact) + "."


def verdicts(report: Report) -> list[str]:
    prefix = "Scripted, so no evidence: " if report.scripted else ""
    return [f"{prefix}{name} against {report.baseline}: {one.verdict}." for name, one in report.comparisons.items()]


def arm_rows(report: Report) -> list[list[str]]:
    arms = list(report.arms.values())
    return [
        ["", *report.arms],
        ["solved", *(f"{arm.solved} of {arm.runs}" for arm in arms)],
        ["solve rate (95% interval)", *(_interval(arm.solve_rate, ".0%") for arm in arms)],
        ["timeouts", *(str(arm.timeouts) for arm in arms)],
        ["wall seconds per run", *(number(arm.seconds, ",.1f") for arm in arms)],
        *summary_rows(arms, "run"),
    ]


def tool_rows(report: Report) -> list[list[str]]:
    """Each tool's calls, those of each rival that was used, and the tool's share. Empty if no arm has a set."""
    rows = []
    for tool in dict.fromkeys(tool for arm in report.arms.values() for tool in arm.tools):
        uses = [arm.tools.get(tool, ToolUse(None, {}, None)) for arm in report.arms.values()]
        rows.append([tool, *(number(use.calls) for use in uses)])
        rivals = dict.fromkeys(rival for use in uses for rival in use.rivals)
        unused = [rival for rival in rivals if not any(use.rivals.get(rival) for use in uses)]
        for rival in rivals:
            if rival not in unused:
                rows.append([f"  rival: {rival}", *(number(use.rivals.get(rival)) for use in uses)])
        if unused:
            rows.append([f"  rival: {clip(', '.join(unused), 40)}", *("0" if use.rivals else "-" for use in uses)])
        if rivals:
            rows.append(["  the tool's share", *(number(use.share, ".0%") for use in uses)])
    return [["calls", *report.arms], *rows] if rows else []


def unlogged_note(report: Report) -> str:
    """For a trial that an older version began."""
    unlogged = sum(1 for run in report.runs if run.counts.get("calls") and not run.calls)
    return f"That table leaves out {plural(unlogged, 'run')} whose calls were not kept." if unlogged else ""


def ratio_rows(report: Report) -> list[list[str]]:
    """With too few runs an interval would look far surer than it is, so none is shown."""
    rows = [
        [
            f"against {report.baseline} ({report.confidence * 100:.4g}%)",
            *_RATIO_LABELS.values(),
            f"solve rate ({report.solve_rate_confidence * 100:.4g}%)",
        ]
    ]
    for name, one in report.comparisons.items():
        ratios = [_interval(one.ratios.get(key), ".2f", "x", one.enough_runs) for key in _RATIO_LABELS]
        rows.append([name, *ratios, _interval(one.solve_rate_difference, "+.0%", "", one.enough_runs)])
    return rows


def _interval(estimate: Estimate | None, form: str, unit: str = "", with_bounds: bool = True) -> str:
    if estimate is None:
        return "-"
    text = f"{estimate.value:{form}}{unit}"
    # Runs that all agree give an interval of no width, which is not the same as certainty.
    if with_bounds and estimate.low < estimate.high:
        text += f" ({estimate.low:{form}} to {estimate.high:{form}})"
    return text

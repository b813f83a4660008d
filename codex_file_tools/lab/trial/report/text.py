"""A report in words and tables, which the terminal and the page share."""

import textwrap

from codex_file_tools import SERVER_NAME
from codex_file_tools.lab.cost import formula
from codex_file_tools.lab.summary import ROUTE_ROWS, SHARE_ROWS, WORK_ROWS, summary_rows
from codex_file_tools.lab.table import number, table
from codex_file_tools.lab.trial.report.adoption import ToolUse
from codex_file_tools.lab.trial.report.figures import ArmFigures, Report
from codex_file_tools.lab.trial.report.opening import opening
from codex_file_tools.lab.trial.statistics.inference import Estimate
from codex_file_tools.wording import plural

_RATIO_LABELS = {"requests": "requests", "output": "output", "seconds": "time"}
_TERMINAL_WIDTH = 110


def as_text(report: Report) -> str:
    parts = [report.label, _wrapped(" ".join(opening(report))), _wrapped(f"{overview(report)} {advice_note(report)}")]
    if report.comparisons:
        parts += [table(ratio_rows(report)), _wrapped(ratio_note(report))]
    if rows := use_rows(report):
        parts.append(table(rows))
    parts += [table(arm_rows(report)), f"{formula(report.weights)}.", report.label]
    return "\n\n".join(part for part in parts if part)


def _wrapped(words: str) -> str:
    return textwrap.fill(words, _TERMINAL_WIDTH, break_on_hyphens=False)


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


def advice_note(report: Report) -> str:
    arm = report.arms[report.under_test]
    if arm.server and arm.advice and not any(other.advice and not other.server for other in report.arms.values()):
        return "The tools came with our advice, which may save as much alone. The arm `advice` tells the two apart."
    return ""


def ratio_rows(report: Report) -> list[list[str]]:
    """With too few runs an interval would look far surer than it is, so none is shown."""
    rows = [["", "cost", "finding", *_RATIO_LABELS.values(), "solve rate"]]
    for (arm, other), one in report.all_comparisons().items():
        rows.append(
            [
                f"{arm} against {other}",
                _interval(one.ratios.get("cost"), ".2f", "x", one.enough_runs),
                one.finding,
                *(_interval(one.ratios.get(key), ".2f", "x", with_bounds=False) for key in _RATIO_LABELS),
                _interval(one.solve_rate_difference, "+.0%", "", one.enough_runs),
            ]
        )
    return rows


def ratio_note(report: Report) -> str:
    if not any(one.enough_runs for one in report.all_comparisons().values()):
        return "Ratios are paired by task. The runs are too few for intervals."
    return (
        f"Ratios are paired by task. The intervals are at {report.confidence * 100:.3g}% for cost, "
        f"and {report.solve_rate_confidence * 100:.3g}% for the difference in solve rate."
    )


def use_rows(report: Report) -> list[list[str]]:
    """Our tools are told by the work that took each route. Another server's are known only by their rivals."""
    arms = list(report.arms.values())
    rows = _tool_rows(arms) if any(arm.server not in ("", SERVER_NAME) for arm in arms) else []
    if not rows or not any(use.rivals for arm in arms for use in arm.tools.values()):
        # Of one arm, the opening has given the share.
        shares = SHARE_ROWS if sum(bool(arm.use) for arm in arms) > 1 else ()
        rows += summary_rows([arm.summary for arm in arms], [*ROUTE_ROWS, *shares], "run")
    return [["in all runs", *report.arms], *rows] if rows else []


def _tool_rows(arms: list[ArmFigures]) -> list[list[str]]:
    rows = []
    for tool in dict.fromkeys(tool for arm in arms for tool in arm.tools):
        uses = [arm.tools.get(tool, ToolUse(None, {}, None)) for arm in arms]
        if any(use.calls or any(use.rivals.values()) for use in uses):
            rows.append([tool, *map(_calls_and_share, uses)])
        for rival in dict.fromkeys(rival for use in uses for rival, count in use.rivals.items() if count):
            rows.append([f"  rival: {rival}", *(number(use.rivals.get(rival)) for use in uses)])
    return rows


def _calls_and_share(use: ToolUse) -> str:
    if use.calls is None or use.share is None:
        return number(use.calls)
    return f"{use.calls:,} of {use.calls + sum(use.rivals.values()):,} ({use.share:.0%})"


def arm_rows(report: Report) -> list[list[str]]:
    arms = list(report.arms.values())
    rows = [["", *report.arms], ["solved", *(f"{arm.solved} of {arm.runs}" for arm in arms)]]
    if any(arm.solved for arm in arms):
        rows.append(["solve rate (95% interval)", *(_interval(arm.solve_rate, ".0%") for arm in arms)])
    if any(arm.timeouts for arm in arms):
        rows.append(["timeouts", *(str(arm.timeouts) for arm in arms)])
    if any(arm.seconds for arm in arms):
        rows.append(["wall seconds per run", *(number(arm.seconds, ",.1f") for arm in arms)])
    return rows + summary_rows([arm.summary for arm in arms], WORK_ROWS, "run")


def _interval(estimate: Estimate | None, form: str, unit: str = "", with_bounds: bool = True) -> str:
    if estimate is None:
        return "-"
    text = f"{estimate.value:{form}}{unit}"
    # Runs that all agree give an interval of no width, which is not the same as certainty.
    if with_bounds and estimate.low < estimate.high:
        text += f" ({estimate.low:{form}} to {estimate.high:{form}})"
    return text

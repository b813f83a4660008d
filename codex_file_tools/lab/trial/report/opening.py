"""The sentences that open a report: whether the tools were used, what they cost, and how sure that is."""

from collections.abc import Sequence

from codex_file_tools.lab.trial.report.figures import ArmFigures, Report
from codex_file_tools.lab.trial.statistics.comparison import Comparison


def opening(report: Report) -> list[str]:
    name, arm = report.under_test, report.arms[report.under_test]
    if not arm.runs:
        return [f"The arm `{name}` has no results yet, so there is not enough data to say anything."]
    sentences = [f"In the arm `{name}`, {arm.use}."] if arm.use else []
    subject = "That arm" if arm.use else f"The arm `{name}`"
    against = {other: one for other, one in report.under_test_against.items() if "cost" in one.ratios}
    if not against:
        return [*sentences, f"{subject} solved {_solved(arm)} runs.", "No other arm has runs to compare it with."]
    ratios = {other: one.ratios["cost"].value for other, one in against.items()}
    costs = _joined([f"{_change(ratio, ' than', ' as')} `{other}`" for other, ratio in ratios.items()])
    others = ", ".join(f"`{other}`: {_solved(report.arms[other])}" for other in against)
    sentences.append(f"{subject} cost {costs}, and solved {_solved(arm)} runs ({others}).")
    if report.scripted:
        return [*sentences, "The model was a script, so none of this is evidence of what a real one does."]
    return [*sentences, _how_sure(against)]


def _how_sure(against: dict[str, Comparison]) -> str:
    if not any(one.enough_runs for one in against.values()):
        needed = max(one.runs_needed for one in against.values())
        return f"Any difference may be chance, since a verdict takes at least {needed} runs in each arm."
    return "Against " + "; against ".join(f"`{other}` {_finding(one)}" for other, one in against.items()) + "."


def _finding(one: Comparison) -> str:
    if not one.enough_runs:
        return "the runs are too few for a verdict"
    cost, solving = one.ratios["cost"], one.solve_rate_difference
    words = {
        "cheaper": f"the saving is clear, and lies between {1 - cost.high:.0%} and {1 - cost.low:.0%}",
        "dearer": f"the extra cost is clear, and lies between {cost.low - 1:.0%} and {cost.high - 1:.0%}",
        "no difference": f"any difference in cost is small, from {_change(cost.low)} to {_change(cost.high)}",
        "not enough data": f"the difference may be chance: anything from {_change(cost.low)} to {_change(cost.high)}",
    }[one.finding]
    if solving and solving.excludes(0):
        words += f", and it clearly solves {'more' if solving.value > 0 else 'fewer'} tasks"
    return words


def _change(ratio: float, than: str = "", same_as: str = "") -> str:
    percent = round(100 * (ratio - 1))
    return f"{abs(percent)}% {'more' if percent > 0 else 'less'}{than}" if percent else f"the same{same_as}"


def _solved(arm: ArmFigures) -> str:
    return f"{arm.solved} of {arm.runs}"


def _joined(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))

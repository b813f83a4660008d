"""The report's plots, as inline SVG. A colour always stands for an arm."""

import math
from collections.abc import Callable, Mapping, Sequence
from html import escape

from codex_file_tools.lab.trial.report.figures import Report
from codex_file_tools.wording import clip

# In the units of the SVG. Labels stand left of _LEFT, and marks between _LEFT and _RIGHT.
_WIDTH, _LEFT, _RIGHT = 760, 220, 730
_ROW_HEIGHT, _LANE_HEIGHT, _AXIS_HEIGHT = 26, 11, 24
_LONGEST_LABEL = 30

# From the palettes of Okabe and Ito and of Paul Tol, made for colour blindness. Red and green are left to the diffs.
_ARM_COLOURS = ("#0072b2", "#e69f00", "#cc79a7", "#56b4e9", "#999933", "#7a68c9", "#a0522d", "#aa4499", "#44aa99")


def arm_colour(report: Report, arm: str) -> str:
    return _ARM_COLOURS[list(report.arms).index(arm) % len(_ARM_COLOURS)]


def swatch(colour: str) -> str:
    return f'<i style="background:{colour}"></i>'


def run_anchor(place: int) -> str:
    """The id on the page of the run at this place in `report.runs`."""
    return f"run-{place}"


def ratio_plot(report: Report) -> str:
    """On a logarithmic scale, so that half the cost and twice the cost lie equally far from the middle."""
    comparisons = report.all_comparisons()
    costs = {pair: one.ratios["cost"] for pair, one in comparisons.items() if "cost" in one.ratios}
    with_bars = [pair for pair in costs if comparisons[pair].enough_runs]
    shown = [cost.value for cost in costs.values()]
    shown += [bound for pair in with_bars for bound in (costs[pair].low, costs[pair].high)]
    widest = max((max(ratio, 1 / ratio) for ratio in shown), default=1)
    edge = next((ratio for ratio in (1.25, 1.5, 2, 4) if widest <= ratio), math.ceil(widest))
    position = _scale(-math.log(edge), math.log(edge))

    def x(ratio: float) -> float:
        return position(math.log(ratio))

    marks = [f'<line class="even" x1="{x(1)}" x2="{x(1)}" y2="{len(costs) * _ROW_HEIGHT}"/>']
    for row, (pair, cost) in enumerate(costs.items()):
        y, colour = _middle(row), arm_colour(report, pair[0])
        if pair in with_bars:
            marks.append(
                f'<line x1="{x(cost.low)}" x2="{x(cost.high)}" y1="{y}" y2="{y}" stroke="{colour}" stroke-width="2"/>'
            )
        marks.append(f'<circle cx="{x(cost.value)}" cy="{y}" r="5" fill="{colour}"/>')
    ticks = {x(edge**power): f"{edge**power:.2f}x" for power in (-1, -0.5, 0, 0.5, 1)}
    return _svg("Cost ratios", [f"{arm} against {other}" for arm, other in costs], marks, ticks)


def run_plot(report: Report) -> str:
    """A row for each task, and within it a lane for each arm."""
    arms = list(report.arms)
    rows = {task: row for row, task in enumerate(report.tasks)}
    dearest = max([1, *map(report.cost, report.runs)])
    # Each quarter of the axis is a round number.
    step = 0.4 * 10 ** math.floor(math.log10(dearest))
    top = math.ceil(dearest / step) * step
    x = _scale(0, top)
    row_height = (len(arms) + 1) * _LANE_HEIGHT

    bottoms = [(row + 1) * row_height for row in rows.values()]
    marks = [f'<line class="grid" x1="{_LEFT}" x2="{_RIGHT}" y1="{y}" y2="{y}"/>' for y in bottoms]
    for place, run in enumerate(report.runs):
        y = rows[run.task] * row_height + (arms.index(run.arm) + 1) * _LANE_HEIGHT
        colour = arm_colour(report, run.arm)
        opacity = 0.7 if run.outcome == "solved" else 0
        tip = escape(f"{run.arm}, round {run.round}: {report.cost(run):,.0f}, {run.outcome}")
        marks.append(
            f'<a href="#{run_anchor(place)}"><circle cx="{x(report.cost(run))}" cy="{y}" r="4" fill="{colour}" '
            f'stroke="{colour}" fill-opacity="{opacity}"><title>{tip}</title></circle></a>'
        )
    ticks = {x(top * share): f"{top * share:,.0f}" for share in (0, 0.25, 0.5, 0.75, 1)}
    legend = _legend({arm: arm_colour(report, arm) for arm in arms})
    return _svg("The cost of each run", report.tasks, marks, ticks, row_height) + legend


def _svg(
    title: str, labels: Sequence[str], marks: Sequence[str], ticks: Mapping[float, str], row_height: int = _ROW_HEIGHT
) -> str:
    bottom = len(labels) * row_height
    parts = []
    for x, tick in ticks.items():
        parts.append(f'<line class="grid" x1="{x}" x2="{x}" y2="{bottom}"/>')
        parts.append(f'<text x="{x}" y="{bottom}" dy="1.3em" text-anchor="middle">{tick}</text>')
    for row, label in enumerate(labels):
        parts.append(
            f'<text x="{_LEFT}" y="{_middle(row, row_height)}" dx="-1em" dy=".35em" text-anchor="end">'
            f"{escape(clip(label, _LONGEST_LABEL))}</text>"
        )
    drawing = "".join([*parts, *marks])
    box = f"0 0 {_WIDTH} {bottom + _AXIS_HEIGHT}"
    return f'<svg viewBox="{box}" role="group" aria-label="{title}">{drawing}</svg>'


def _middle(row: int, row_height: int = _ROW_HEIGHT) -> float:
    return (row + 0.5) * row_height


def _scale(low: float, high: float) -> Callable[[float], float]:
    return lambda value: round(_LEFT + (value - low) / (high - low) * (_RIGHT - _LEFT), 1)


def _legend(colours: Mapping[str, str]) -> str:
    keys = "".join(f"<span>{swatch(colour)}{escape(name)}</span>" for name, colour in colours.items())
    return f'<p class="legend">{keys}</p>'

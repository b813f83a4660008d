"""A trial's figures, built from its plan and its runs alone."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from statistics import fmean

from codex_file_tools.lab.cost import cost_of
from codex_file_tools.lab.summary import Summary, summarize
from codex_file_tools.lab.trial import SCRIPTED_LABEL
from codex_file_tools.lab.trial.report.adoption import ToolUse, adoption_in_words, tool_uses
from codex_file_tools.lab.trial.results import Plan, Run, total_counts
from codex_file_tools.lab.trial.statistics.comparison import SOLVE_RATE_CAUTION, Comparison, alpha_for, compare
from codex_file_tools.lab.trial.statistics.inference import Estimate, wilson


@dataclass(frozen=True)
class ArmFigures:
    summary: Summary
    about: str
    server: str
    advice: bool
    # Whether its tools were used, in words. Empty for an arm that adds none.
    use: str
    runs: int
    solved: int
    timeouts: int
    solve_rate: Estimate | None
    seconds: float | None
    tools: dict[str, ToolUse]


@dataclass(frozen=True)
class Report:
    scripted: bool
    label: str
    models: list[str]
    codex: str
    tasks: list[str]
    planned_runs: int
    not_counted: dict[str, int]
    paid_tokens: int
    weights: list[float]
    baseline: str
    confidence: float
    solve_rate_confidence: float
    arms: dict[str, ArmFigures]
    # Each other arm against the baseline.
    comparisons: dict[str, Comparison]
    under_test: str
    # The arm under test against each other arm.
    under_test_against: dict[str, Comparison]
    runs: list[Run]

    def cost(self, run: Run) -> float:
        return cost_of(run.counts, self.weights)

    def all_comparisons(self) -> dict[tuple[str, str], Comparison]:
        """By the arm and the one that it is compared with. Those of the arm under test come first."""
        first = {(self.under_test, other): one for other, one in self.under_test_against.items()}
        return first | {(arm, self.baseline): one for arm, one in self.comparisons.items()}

    def as_json(self) -> dict[str, object]:
        """Diffs and calls are long, and stay in the runs' own files."""
        record = asdict(self)
        for arm in record["arms"].values():
            arm.update(arm.pop("summary"))
        for run, entry in zip(self.runs, record["runs"], strict=True):
            del entry["diff"], entry["calls"]
            entry["cost"] = self.cost(run)
        return record


def build_report(plan: Plan, attempts: Sequence[Run], weights: Sequence[float] | None = None) -> Report:
    """Attempts that are no results are only counted by their kind. `weights` default to the plan's."""
    weights = weights or plan.weights
    runs = [run for run in attempts if run.is_result and run.arm in plan.arms and run.task in plan.tasks]
    runs.sort(key=lambda run: (run.task, run.arm, run.round))
    by_arm = {name: [run for run in runs if run.arm == name] for name in plan.arms}
    alpha = alpha_for(len(by_arm))
    scripted = plan.scripted or any(run.scripted for run in runs)
    arms = {name: _arm_figures(plan, name, its_runs, weights) for name, its_runs in by_arm.items()}

    def compared(arm: str, other: str) -> Comparison:
        comparison = compare(by_arm[arm], by_arm[other], weights, alpha, plan.seed)
        # Without adoption, a difference in cost means little.
        return replace(comparison, verdict="; ".join(filter(None, [arms[arm].use, comparison.verdict])))

    comparisons = {name: compared(name, plan.baseline) for name in plan.arms if name != plan.baseline}
    return Report(
        scripted=scripted,
        label=SCRIPTED_LABEL if scripted else "",
        models=sorted({run.model for run in runs if run.model}),
        codex=plan.codex,
        tasks=list(plan.tasks),
        planned_runs=len(plan.tasks) * len(plan.arms) * plan.rounds,
        not_counted=dict(Counter(run.outcome for run in attempts if not run.is_result)),
        paid_tokens=sum(run.paid_tokens for run in attempts),
        weights=list(weights),
        baseline=plan.baseline,
        confidence=1 - alpha,
        solve_rate_confidence=1 - alpha / SOLVE_RATE_CAUTION,
        arms=arms,
        comparisons=comparisons,
        under_test=plan.under_test,
        under_test_against={
            name: comparisons[plan.under_test] if name == plan.baseline else compared(plan.under_test, name)
            for name in sorted(plan.arms, key=lambda name: name != plan.baseline)
            if name != plan.under_test
        },
        runs=runs,
    )


def _arm_figures(plan: Plan, arm: str, runs: list[Run], weights: Sequence[float]) -> ArmFigures:
    planned, tools = plan.arms[arm], tool_uses(plan, arm, runs)
    solved = sum(run.outcome == "solved" for run in runs)
    return ArmFigures(
        summary=summarize(total_counts(runs), len(runs), weights),
        about=planned.about,
        server=planned.server,
        advice=planned.advice,
        use=adoption_in_words(planned.server, runs, tools),
        runs=len(runs),
        solved=solved,
        timeouts=sum(run.outcome == "timeout" for run in runs),
        solve_rate=wilson(solved, len(runs)) if runs else None,
        seconds=fmean(run.seconds for run in runs) if runs else None,
        tools=tools,
    )

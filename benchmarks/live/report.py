"""The commands `score` and `show`, for whoever runs the benchmark."""

import argparse
import csv
import math
import statistics
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TextIO

from scipy.stats import t as student_t  # type: ignore[import-untyped]

from benchmarks.live.adoption import ROUTES, routes_of_run
from benchmarks.live.conversation import items_of, result_of, shown, text_of
from benchmarks.live.cost import Cost, cost_of_run, count_tokens
from benchmarks.live.folder import Folder, RelayError, Run, load

MEASURES = ("requests", "results", "output", "index", "cold_index")
BASELINES = ("native", "advice")
CONFIDENCE = 0.95


@dataclass(frozen=True)
class Row:
    run: str
    task: str
    set: str
    kind: str
    arm: str
    solved: bool
    cost: Cost
    routes: Counter[str]


def main(folder: Folder, arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="relay")
    commands = parser.add_subparsers(dest="command")
    scoring = commands.add_parser("score", description="Print a row for each finished run, and compare the arms.")
    scoring.add_argument("prefixes", nargs="*", metavar="PREFIX", help="take only runs whose names start so")
    scoring.add_argument("--csv", type=Path, metavar="FILE", help="also write the rows to this file")
    scoring.add_argument("--round", default="", metavar="LABEL", help="a label for these runs, written into each row")
    scoring.add_argument(
        "--arm", type=_renaming, action="append", default=[], metavar="BUILD=NAME", help="such as a=native"
    )
    showing = commands.add_parser("show", description="Print a run's turns with their token counts.")
    showing.add_argument("run", metavar="RUN")
    options = parser.parse_args(arguments)
    if options.command == "score":
        score(_rows(folder, options.prefixes, dict(options.arm)), options.round, options.csv)
    else:
        show(folder.run(options.run))


def _renaming(text: str) -> tuple[str, str]:
    build, name = text.split("=")
    return build, name


def _rows(folder: Folder, prefixes: list[str], arm_names: dict[str, str]) -> list[Row]:
    rows = []
    for run in folder.runs(prefixes):
        if not run.verdict.exists():
            print(f"{run.name} is left out: it {'broke' if run.failure.exists() else 'has not finished'}.")
            continue
        about = load(run.about)
        task = folder.task(about["task"])
        arm = arm_names.get(about["arm"], about["arm"])
        solved = load(run.verdict)["solved"]
        rows.append(
            Row(run.name, about["task"], task.set, task.kind, arm, solved, cost_of_run(run), routes_of_run(run))
        )
    if not rows:
        raise RelayError("No finished run matches.")
    return rows


def score(rows: list[Row], label: str, csv_path: Path | None) -> None:
    if csv_path:
        with csv_path.open("w", encoding="utf-8", newline="") as file:
            _write_rows(rows, label, file, delimiter=",")
    _write_rows(rows, label, sys.stdout, delimiter="\t")
    sets = sorted({row.set for row in rows})
    groups = {name: [row for row in rows if row.set == name] for name in sets}
    if len(sets) > 1:
        groups["all"] = rows
    for name, chosen in groups.items():
        print(f"\n== {name} tasks ==")
        arms = {row.arm for row in chosen}
        baselines = [arm for arm in BASELINES if arm in arms]
        for place, arm in enumerate([*baselines, *sorted(arms.difference(baselines))]):
            _print_arm(chosen, arm, baselines[:place])
    for arm in BASELINES:
        if not any(row.arm == arm for row in rows):
            print(f"\nNo arm is named {arm}, so nothing is compared with it. Name one with --arm BUILD={arm}.")


def _write_rows(rows: list[Row], label: str, file: TextIO, delimiter: str) -> None:
    writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
    writer.writerow(["round", "run", "task", "set", "kind", "arm", "solved", *asdict(rows[0].cost), *ROUTES])
    for row in rows:
        counts = [*asdict(row.cost).values(), *(row.routes[route] for route in ROUTES)]
        writer.writerow([label, row.run, row.task, row.set, row.kind, row.arm, row.solved, *counts])


def _print_arm(rows: list[Row], arm: str, baselines: list[str]) -> None:
    own = [row for row in rows if row.arm == arm]
    print(f"{arm}: solved {sum(row.solved for row in own)} of {len(own)} runs")
    for measure in ("solved", *MEASURES):
        describe = describe_difference if measure == "solved" else describe_ratio
        line = f"  {measure:<10} mean {statistics.mean(_value(row, measure) for row in own):>9.2f}"
        for baseline in baselines:
            line += f"   to {baseline} {describe(paired_means(rows, arm, baseline, measure)):<34}"
        print(line.rstrip())
    used = sum((row.routes for row in own), Counter[str]())
    print(f"  reads     {used['reads_mcp']} MCP, {used['reads_shell']} shell")
    print(f"  searches  {used['searches_mcp']} MCP, {used['searches_shell']} shell")
    print(f"  edits     {used['edits_mcp']} MCP, {used['edits_patch']} apply_patch, {used['edits_shell']} shell")


def _value(row: Row, measure: str) -> float:
    return float(row.solved if measure == "solved" else getattr(row.cost, measure))


def paired_means(rows: list[Row], arm: str, baseline: str, measure: str) -> list[tuple[float, float]]:
    """The arm's mean and the baseline's, for each task that both ran."""
    pairs = []
    for task in sorted({row.task for row in rows}):
        own = [_value(row, measure) for row in rows if (row.task, row.arm) == (task, arm)]
        theirs = [_value(row, measure) for row in rows if (row.task, row.arm) == (task, baseline)]
        if own and theirs:
            pairs.append((statistics.mean(own), statistics.mean(theirs)))
    return pairs


def describe_ratio(pairs: list[tuple[float, float]]) -> str:
    """The geometric mean of the ratios, over the tasks on which both means are above zero."""
    logs = [math.log(own / theirs) for own, theirs in pairs if own > 0 and theirs > 0]
    return _describe_mean(logs, lambda log: f"{math.exp(log):.2f}x")


def describe_difference(pairs: list[tuple[float, float]]) -> str:
    return _describe_mean([own - theirs for own, theirs in pairs], lambda difference: f"{difference:+.2f}")


def _describe_mean(values: list[float], written: Callable[[float], str]) -> str:
    """The mean of one value for each task, with Student's interval."""
    if not values:
        return "(no task in common)"
    middle = statistics.mean(values)
    if len(values) == 1:
        return f"{written(middle)} (1 task, so no interval)"
    standard_error = statistics.stdev(values) / math.sqrt(len(values))
    margin = student_t.ppf((1 + CONFIDENCE) / 2, df=len(values) - 1) * standard_error
    return f"{written(middle)} ({written(middle - margin)} to {written(middle + margin)}, {len(values)} tasks)"


def show(run: Run) -> None:
    run.must_exist()
    if not run.request(0).exists():
        raise RelayError(f"Codex has sent no request. See the logs in {run.path}.")
    about = load(run.about)
    *context, prompt = items_of(load(run.request(0)))
    print(f"{run.name}: task {about['task']}, arm {about['arm']}, {count_tokens(context)} tokens of fixed context")
    print(f"\n===== prompt: {count_tokens([prompt])} tokens =====\n{text_of(prompt)}")
    for turn in range(run.turns_taken()):
        reply = load(run.reply(turn))
        print(f"\n===== turn {turn + 1}, {reply.get('name', 'final')}: {count_tokens([reply])} tokens =====")
        print(text_of(reply))
        if run.request(turn + 1).exists():
            result = result_of(run, turn)
            print(f"----- result: {count_tokens(result)} tokens -----")
            print(shown(result))
    if not run.verdict.exists():
        print("\n===== not finished =====")
    elif load(run.verdict)["solved"]:
        print("\n===== solved =====")
    else:
        print(f"\n===== not solved =====\n{load(run.verdict)['output']}")

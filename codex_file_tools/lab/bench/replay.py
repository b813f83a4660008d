"""The replay of a repository's commits, summed up for each arm."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from codex_file_tools.lab.bench import arms
from codex_file_tools.lab.bench.history import jobs
from codex_file_tools.lab.bench.tokens import FIXED_CONTEXT, Count, Exchange, conversation_tokens
from codex_file_tools.lab.cost import Tokens
from codex_file_tools.settings import Settings


@dataclass(frozen=True)
class _Bill:
    tokens: Tokens
    requests: int


def replay(
    tree: Path, commits: int, settings: Settings, definitions: int, count: Count, weights: Sequence[float]
) -> dict[str, Any]:
    bills: dict[str, list[_Bill]] = {name: [] for name in ("native", "best_native", "hindsight_native", "wide", "ours")}
    by_context: dict[tuple[int, int], list[_Bill]] = {context: [] for context in arms.CONTEXTS}
    skipped = Counter[str]()

    def bill(prompt: str, exchanges: list[Exchange], extra: int = 0) -> _Bill:
        return _Bill(conversation_tokens(prompt, exchanges, extra, count), len(exchanges) + 1)

    def cost(*some: _Bill) -> float:
        return sum(one.tokens.cost(weights) for one in some)

    for job in jobs(tree, commits, skipped):
        bills["native"].append(bill(job.prompt, arms.native(job, tree)))
        for context, its_bills in by_context.items():
            its_bills.append(bill(job.prompt, arms.native_with_context(job, tree, *context)))
        bills["hindsight_native"].append(min((its_bills[-1] for its_bills in by_context.values()), key=cost))
        bills["wide"].append(bill(job.prompt, arms.wide(job, tree, settings), definitions))
        bills["ours"].append(bill(job.prompt, arms.ours(job, tree, settings), definitions))
    best_context = min(by_context, key=lambda context: cost(*by_context[context]))
    bills["best_native"] = by_context[best_context]
    done = len(bills["ours"])

    summary: dict[str, dict[str, float]] = {}
    for name, its_bills in bills.items() if done else ():
        tokens = Tokens(*map(sum, zip(*(one.tokens for one in its_bills), strict=True)))
        # In a new session nothing is cached yet, so the first request pays for the fixed context in full.
        first_request = (FIXED_CONTEXT + definitions * (name in ("wide", "ours"))) * (weights[0] - weights[1])
        summary[name] = {
            **{key: total / done for key, total in tokens._asdict().items()},
            "requests": sum(one.requests for one in its_bills) / done,
            "cost": tokens.cost(weights) / done,
            "cost_in_new_session": tokens.cost(weights) / done + first_request,
            "commits_cheaper_than_ours": sum(cost(a) < cost(b) for a, b in zip(its_bills, bills["ours"], strict=True)),
        }
    for figures in summary.values():
        figures["ours_against"] = summary["ours"]["cost"] / figures["cost"]
        figures["ours_against_in_new_session"] = summary["ours"]["cost_in_new_session"] / figures["cost_in_new_session"]
    return {"commits": done, "skipped": dict(sorted(skipped.items())), "best_context": best_context, "arms": summary}

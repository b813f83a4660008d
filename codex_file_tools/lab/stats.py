"""`stats`: the user's own habits, from the transcripts that Codex has kept."""

import json
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from codex_file_tools import SERVER_NAME
from codex_file_tools.codex.config import codex_home
from codex_file_tools.errors import Refusal
from codex_file_tools.lab.activity import activity
from codex_file_tools.lab.cost import DEFAULT_WEIGHTS, formula
from codex_file_tools.lab.summary import ROUTE_ROWS, SHARE_ROWS, WORK_ROWS, Summary, summarize, summary_rows
from codex_file_tools.lab.table import table
from codex_file_tools.lab.transcripts import read_transcript, rollouts, rollouts_under
from codex_file_tools.lab.trial import RUN_FOLDER_PREFIX

Split = Literal["model", "project", "tools"]
_ROWS = (("sessions", "sessions", ",.0f"), *ROUTE_ROWS, *SHARE_ROWS, *WORK_ROWS)
_COLUMNS_IN_A_TABLE = 4
_SECONDS_IN_A_DAY = 24 * 60 * 60


class _Rollout(NamedTuple):
    """What is kept of one transcript. A session may have several."""

    session: str
    model: str
    project: str
    has_our_tools: bool
    counts: Counter[str]


def stats(paths: list[Path], days: int | None, split: Split, weights: Sequence[float] | None, as_json: bool) -> None:
    weights = weights or DEFAULT_WEIGHTS
    found, skipped = _read(paths, days)
    if not found:
        places = ", ".join(map(str, paths or [codex_home()]))
        raise Refusal(
            f"No Codex transcripts with any activity are in {places}. "
            "Those of trials and of Codex before 0.162.1 are left out."
        )
    if as_json:
        record = {
            "format": 1,
            "weights": list(weights),
            "models": _summaries(found, "model", weights),
            "projects": _summaries(found, "project", weights),
            "tools": _summaries(found, "tools", weights),
            "skipped": skipped,
        }
        print(json.dumps(record, indent=2))
        return

    summaries = _summaries(found, split, weights)
    for start in range(0, len(summaries), _COLUMNS_IN_A_TABLE):
        names = list(summaries)[start : start + _COLUMNS_IN_A_TABLE]
        rows = summary_rows([summaries[name] for name in names], _ROWS, "session")
        print(table([["", *names], *rows]), end="\n\n")
    print(f"{formula(weights)}.")
    if split == "tools":
        print("These sessions did different work, so a difference in cost proves nothing. That takes a trial.")
    if left_out := [f"{reason.replace('_', ' ')}: {count:,}" for reason, count in skipped.items() if count]:
        print(f"Left out: {', '.join(left_out)}.")


def _read(paths: list[Path], days: int | None) -> tuple[list[_Rollout], Counter[str]]:
    """The rollouts with any activity, and how much was left out for each reason."""
    found = []
    skipped = Counter(trial_runs=0, older_codex=0, empty_sessions=0, unreadable_records=0)
    for path in _files(paths):
        if days and (time.time() - path.stat().st_mtime) / _SECONDS_IN_A_DAY > days:
            continue
        transcript = read_transcript(path)
        skipped["unreadable_records"] += transcript.unreadable_records
        if not paths and Path(transcript.cwd).parent.name.startswith(RUN_FOLDER_PREFIX):
            skipped["trial_runs"] += 1
        elif transcript.is_too_old:
            skipped["older_codex"] += 1
        elif not transcript.requests and not transcript.calls:
            skipped["empty_sessions"] += 1
        else:
            model = _printable(transcript.model)
            if transcript.provider == "scripted":
                model += " (scripted)"
            has_ours = transcript.offers_our_tools or any(call.server == SERVER_NAME for call in transcript.calls)
            session = transcript.session or str(path)
            found.append(_Rollout(session, model, _printable(transcript.cwd), has_ours, activity(transcript)))
    return found, skipped


def _files(paths: list[Path]) -> list[Path]:
    if not paths:
        return rollouts(codex_home())
    files = []
    for path in paths:
        if not path.exists():
            raise Refusal(f"{path} does not exist.")
        files += rollouts_under([path]) if path.is_dir() else [path]
    return list(dict.fromkeys(file.resolve() for file in files))


def _printable(text: str) -> str:
    return "".join(filter(str.isprintable, text)) or "unknown"


def _summaries(found: list[_Rollout], split: Split, weights: Sequence[float]) -> dict[str, Summary]:
    with_ours = {rollout.session for rollout in found if rollout.has_our_tools}
    groups: dict[str, list[_Rollout]] = defaultdict(list)
    for rollout in found:
        tools = "with our tools" if rollout.session in with_ours else "without"
        groups[{"model": rollout.model, "project": rollout.project, "tools": tools}[split]].append(rollout)
    summaries = {}
    for name, group in [*sorted(groups.items()), ("all", found)]:
        sessions = len({rollout.session for rollout in group})
        counts = sum((rollout.counts for rollout in group), Counter[str]())
        summaries[name] = {"sessions": sessions, **summarize(counts, sessions, weights)}
    return summaries

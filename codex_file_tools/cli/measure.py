"""`bench` and `stats`, which measure without calling a model."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from codex_file_tools.cli.options import POSITIVE, AsJson, WeightsWithWrites


def bench(
    repository: Annotated[Path, Parameter(help="A git repository.")] = Path(),
    /,
    *,
    as_json: AsJson = False,
) -> None:
    """Measure the tokens of a read on a git repository, with no model."""
    from codex_file_tools.lab.bench.command import bench

    bench(repository, as_json)


def stats(
    *paths: Annotated[Path, Parameter(help="Transcripts or folders. Default: CODEX_HOME.")],
    days: Annotated[int | None, POSITIVE, Parameter(help="Only the last so many days.")] = None,
    by: Annotated[
        Literal["model", "project", "tools"],
        Parameter(help="A column for each model or project, or with and without our tools."),
    ] = "model",
    weights: WeightsWithWrites = None,
    as_json: AsJson = False,
) -> None:
    """Show adoption and tokens in your past Codex transcripts."""
    from codex_file_tools.lab.stats import stats

    stats(list(paths), days, by, weights, as_json)

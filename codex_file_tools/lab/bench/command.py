"""`bench`."""

import json
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

from codex_file_tools import __version__
from codex_file_tools.lab.bench.reads import Reads, measure_reads
from codex_file_tools.lab.bench.tokens import Count, token_counter
from codex_file_tools.lab.git import borrow, commit_id, top_level
from codex_file_tools.lab.table import number, table
from codex_file_tools.server.descriptions import chosen_set
from codex_file_tools.settings import load_settings
from codex_file_tools.template.authoring import definitions_json
from codex_file_tools.wording import plural

CAVEAT = "No model took part: this shows what a read costs, not what a model will do. That takes a trial."
_READS = {
    "whole_plain": "whole file, plain",
    "whole_numbered": "whole file, numbered",
    "window_plain": "60 lines, plain (sed)",
    "window_numbered": "60 lines, numbered",
    "our_page": "60 lines, our page with its note",
    "window_from_function": "60 lines of sed from a function's start",
    "our_find": "our find of that function",
}


@dataclass(frozen=True, kw_only=True)
class Bench:
    """The fields are the keys of `bench --json`."""

    format: int = 1
    version: str = __version__
    caveat: str = CAVEAT
    commit: str
    # By the form in which they are counted.
    definition_tokens: dict[str, int]
    reads: Reads


def bench(repository: Path, as_json: bool) -> None:
    result = measure(repository, commit_id(repository, "HEAD"), token_counter())
    print(json.dumps(asdict(result), indent=2) if as_json else _as_text(result))


def measure(repository: Path, head: str, count: Count) -> Bench:
    settings = load_settings()
    definitions = definitions_json(chosen_set(None, settings).filled(settings))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        tree = Path(scratch).resolve() / "tree"
        borrow(top_level(repository), head, tree)
        reads = measure_reads(tree, settings, count)
    return Bench(commit=head, definition_tokens={"json": count(definitions)}, reads=reads)


def _as_text(result: Bench) -> str:
    reads = result.reads
    parts = [
        f"Commit {result.commit[:12]}, in o200k_base tokens. "
        f"Our tool definitions take {result.definition_tokens['json']} as JSON.",
        f"Reads: {plural(reads.files, 'source file')} of over 60 lines, {plural(reads.functions, 'function')}",
    ]
    against = {"our_page": reads.page_against_sed, "our_find": reads.find_against_sed}
    rows = [
        [_READS[way], number(mean), number(against.get(way), ".2f", "x")] for way, mean in reads.mean_tokens.items()
    ]
    if rows:
        parts.append(table([["mean per read", "tokens", "against sed"], *rows]))
    return "\n\n".join([*parts, CAVEAT])

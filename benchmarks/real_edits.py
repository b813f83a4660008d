"""How often the tools refuse or alter a correct call. The calls are made from real commits.

Usage: python -m benchmarks.real_edits [--files N] [--functions] [--list] REPOSITORY...

Each hunk is undone in the commit's file, and then made again in every form of edit. A call counts only if plain
splicing of its text gives the commit's bytes. With --functions, each function is instead replaced by its first and last
lines, whether or not those are ambiguous; parsers other than ours say where it ends. It fails if any call is altered.
"""

import argparse
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from itertools import islice
from pathlib import Path

from benchmarks.definitions.judges import JUDGES
from benchmarks.definitions.repository import git, load
from benchmarks.hunks import Hunk
from codex_file_tools.harness.rpc import workspace_meta
from codex_file_tools.lab.table import table
from codex_file_tools.server.dispatch import Dispatcher
from codex_file_tools.settings import Settings
from codex_file_tools.syntax.languages import language_of
from codex_file_tools.text.diff import split_lines
from codex_file_tools.text.lines import indent_of

COMMITS = 3_000
MAX_FILE_BYTES = 80_000
FILES_PER_COMMIT = PER_FILE = 4
MAX_BATCH = 20
COMMENTS = {".py": "#", ".rb": "#", ".js": "//", ".go": "//"}


def changed_files(repository):
    """The file before and after, and git's hunks between them, in a fixed random order."""
    commits = git(repository, "rev-list", "--no-merges", f"-{COMMITS}", "HEAD").decode().split()
    for commit in random.Random(1).sample(commits, len(commits)):
        rows = git(repository, "diff-tree", "-r", commit).decode()
        for old, new, path in re.findall(r"(?m)^:100\d+ 100\d+ (\w+) (\w+) M\t(.*)$", rows)[:FILES_PER_COMMIT]:
            before, after = (load(repository, blob, Path(path).name) for blob in (old, new))
            if old != new and is_wanted(before) and is_wanted(after):
                diff = git(repository, "diff", "--histogram", "-U0", old, new).decode()
                yield before, after, re.findall(r"(?m)^@@ -(\d+),?(\d*) \+(\d+),?(\d*) @@", diff)


def is_wanted(document):
    if not document or not 0 < len(document.data) <= MAX_FILE_BYTES or document.text.encode() != document.data:
        return False
    return (language_of(document) and "lock" not in document.name) or document.name.endswith((".md", ".rst", ".sql"))


def lines_named(first, count):
    count = int(count or 1)
    return slice(int(first) - bool(count), int(first) - bool(count) + count)


def hunk_calls(before, after, hunks):
    """The form, the text before, the arguments, and the text after."""
    olds, news = split_lines(before.text), split_lines(after.text)
    places = [(lines_named(*numbers[:2]), lines_named(*numbers[2:])) for numbers in hunks]
    for old, new in random.Random(after.digest).sample(places, min(PER_FILE, len(places))):
        hunk = Hunk(news[: new.start], olds[old], news[new], news[new.stop :])
        for form, call in hunk.calls().items():
            yield form, hunk.before, call, after.text
    if 2 <= len(places) <= MAX_BATCH:
        offers = [Hunk(news[: new.start], olds[old], news[new], olds[old.stop :]).calls() for old, new in places]
        if all(offers):
            yield (
                "edits, all of a file",
                before.text,
                {"edits": [next(iter(one.values())) for one in offers]},
                after.text,
            )
    yield "write_file", before.text, {"content": after.text}, after.text


def function_calls(_before, document, _hunks):
    suffix, text = Path(document.name).suffix, document.text
    if suffix not in COMMENTS:
        return
    judge = next(judge for judge in JUDGES if suffix in judge.suffixes.split())
    try:
        functions = [one for one in judge.definitions(document) if one.is_function]
    except (SyntaxError, subprocess.CalledProcessError):
        # Old commits hold code that today's parser rejects.
        return
    for function in random.Random(document.digest).sample(functions, min(PER_FILE, len(functions))):
        first, last = document.lines[function.name], document.lines[function.last]
        start = document.starts[function.name] + len(indent_of(first))
        openings = (first.strip().partition("(")[0] + "(", first.strip())
        if old := next((one for one in openings if one in first and text.count(one) == 1), None):
            # The new function is the old one under a comment, which is valid in every language and place.
            comment = f"{COMMENTS[suffix]} rewritten\n{indent_of(first)}"
            new = comment + text[start : document.starts[function.last] + len(last.rstrip())]
            call = {"old_string": old, "through": last.strip(), "new_string": new}
            yield f"a function in {suffix}", text, call, text[:start] + comment + text[start:]


def outcome(path, before, call, after):
    tools, meta = Dispatcher(Settings(), []), workspace_meta(path.parent)
    path.write_bytes(before.encode())
    for offset in range(0, before.count("\n") + 1, 100):
        tools.call("read_file", {"path": path.name, "offset": offset + 1, "limit": 100}, meta)
    reply = tools.call("write_file" if "content" in call else "edit_file", {"path": path.name, **call}, meta)
    if path.read_bytes().decode() != (before if reply.failed else after):
        return "altered", reply.text
    return "refused" if reply.failed else "right", reply.text


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", nargs="+")
    parser.add_argument("--files", type=int, default=150, help="changed files from each repository")
    parser.add_argument("--functions", action="store_true")
    parser.add_argument("--list", action="store_true", help="print each call that is not right")
    options = parser.parse_args()
    counts, calls = defaultdict(Counter), function_calls if options.functions else hunk_calls
    with tempfile.TemporaryDirectory() as scratch:
        for repository in options.repositories:
            for before, after, hunks in islice(changed_files(repository), options.files):
                for form, *trial in calls(before, after, hunks):
                    result, reply = outcome(Path(scratch).resolve() / after.name, *trial)
                    counts[form][result] += 1
                    if options.list and result != "right":
                        print(f"{result}: {after.name}: {form}: {trial[1]!r:.300}\n    {reply!r:.300}")
    total = sum(counts.values(), Counter())
    rows = [["form", "calls", "refused", "altered"]]
    for form, count in [*sorted(counts.items()), ("all", total)]:
        refused = f"{count['refused']} ({count['refused'] / max(1, count.total()):.2%})"
        rows.append([form, str(count.total()), refused, str(count["altered"])])
    print(table(rows))
    return 1 if total["altered"] or not total else 0


if __name__ == "__main__":
    sys.exit(main())

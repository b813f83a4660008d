"""`trial task`: tasks from a repository's own commits."""

import re
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import tomlkit

from codex_file_tools import COMMAND
from codex_file_tools.codex.config import shell_line
from codex_file_tools.errors import Refusal
from codex_file_tools.harness.binary import Codex
from codex_file_tools.lab.git import commit_id, git, top_level
from codex_file_tools.lab.trial import safe_name
from codex_file_tools.lab.trial.jobs import job_pool, scratch_folder
from codex_file_tools.lab.trial.tasks.prepared import PreparedTask
from codex_file_tools.lab.trial.tasks.soundness import WRONG_COPY, Flaw, flaw_of, prompt_warning
from codex_file_tools.lab.trial.tasks.task import Task, TaskFile
from codex_file_tools.wording import plural

# tests/ or pkg/__tests__/
_TEST_FOLDER = re.compile(r"(?:^|/)(?:tests?|__tests__|specs?|testdata)(?=/)")
# test_cart.py, cart_test.go, cart.spec.js, conftest.py or CartTest.java
_TEST_FILE = re.compile(r"(?:^|[/_.-])(?:conftest|tests?|spec)[_.]|Tests?\.")
_DATA_SUFFIXES = (".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".xml", ".csv", ".txt", ".md", ".rst", ".snap")
# Signed-off-by, Co-authored-by and the like say nothing of the task.
_TRAILER = re.compile(r"(?im)^(?:[\w-]+-by|change-id): .*\n?")
_WORDS_IN_A_NAME = 5
# A prompt this short, such as "Fix #123", rarely says what is wanted.
_FEWEST_WORDS = 6


@dataclass(frozen=True)
class Recipe:
    """What all the tasks of one command have in common."""

    repository: Path
    check: str
    setup: str


def make_tasks(revisions: str, recipe: Recipe, out: Path, jobs: int, executable: str | None) -> int:
    """One commit becomes the task `out`, and a range a folder of tasks there."""
    if (out / "task.toml").exists():
        raise Refusal(f"{out} is a task already. Name another --out.")
    if ".." in revisions:
        folders = {commit: out / name for commit, name in _folder_names(recipe.repository, revisions).items()}
    else:
        safe_name(out.resolve().name, out)
        folders = {commit_id(recipe.repository, revisions): out}
    new = [commit for commit, folder in folders.items() if not (folder / "task.toml").exists()]
    kept = len(folders) - len(new)
    earlier = f"; {kept} more are in {out} already" if kept else ""
    print(f"Trying {plural(len(new), 'commit')}{earlier}.", flush=True)

    reasons = set()
    with scratch_folder() as scratch, job_pool(jobs) as (pool, stop):
        codex = Codex.required(executable, scratch)
        outcomes = pool.map(lambda commit: _try(commit, recipe, codex, scratch, stop), new)
        for commit, outcome in zip(new, outcomes, strict=True):
            name = folders[commit].resolve().name
            if not isinstance(outcome, Flaw):
                task, warning = outcome
                _write(task, folders[commit])
                kept += 1
                print(f"kept    {name}" + (f". Warning: {warning}" if warning else ""), flush=True)
            elif outcome.reason == WRONG_COPY:
                # The same would happen to every other commit.
                raise Refusal(f"{name}: {outcome}")
            else:
                # One example of each kind is enough to mend a wrong --check or --setup.
                print(f"dropped {name}: {outcome.reason if outcome.reason in reasons else outcome}", flush=True)
                reasons.add(outcome.reason)

    print(f"\n{plural(kept, 'task')} from {plural(len(folders), 'commit')}.")
    if not kept:
        return 1
    print("Read each prompt: it should say enough for the tests to pass, without giving the fix away.")
    print(f"Try it for free: {shell_line([COMMAND, 'trial', 'run', str(out), '--scripted', '--rounds', '1'])}")
    return 0


def _folder_names(repository: Path, revisions: str) -> dict[str, str]:
    """For each commit of a range. HEAD~50..HEAD means all the commits of a repository that has fewer."""
    if back := re.fullmatch(r"HEAD~(\d+)\.\.(?:HEAD)?", revisions):
        length = int(git(repository, "rev-list", "--first-parent", "--count", "HEAD"))
        # The first commit has no state before it to start from.
        revisions = f"HEAD~{min(int(back[1]), length - 1)}..HEAD"
    log = git(
        repository, "log", "-z", "--reverse", "--no-merges", "--format=%H %s", "--end-of-options", revisions, "--"
    )
    names = {}
    for entry in _entries(log):
        commit, _, subject = entry.partition(" ")
        words = re.findall(r"[a-z0-9]{1,20}", subject.lower())
        names[commit] = "-".join([commit[:8], *words[:_WORDS_IN_A_NAME]])
    if not names:
        raise Refusal(f"{revisions} has no commits but merges. The older end comes first, as in HEAD~50..HEAD.")
    return names


def _try(
    commit: str, recipe: Recipe, codex: Codex, scratch: Path, stop: threading.Event
) -> tuple[TaskFile, str] | Flaw:
    """A sound task comes with a warning about its prompt, which may be empty."""
    task = _task_for(commit, recipe)
    if isinstance(task, Flaw):
        return task
    with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder:
        try:
            prepared = PreparedTask(Task(folder=Path(folder), **dict(task)), Path(folder))
            if flaw := flaw_of(prepared, codex, stop):
                return flaw
        except (Refusal, OSError) as error:
            return Flaw("it cannot be laid out", str(error))
        warning = prompt_warning(prepared)
    if not warning and len(task.prompt.split()) < _FEWEST_WORDS:
        warning = "its prompt is too short to say what is wanted"
    return task, warning


def _task_for(commit: str, recipe: Recipe) -> TaskFile | Flaw:
    root = top_level(recipe.repository)
    parents = git(root, "log", "-1", "--format=%P", commit, "--").split()
    if not parents:
        return Flaw("it has no parent to start from")
    files = _entries(git(root, "ls-tree", "-r", "-z", "--name-only", commit))
    changed = _entries(git(root, "diff-tree", "-r", "-z", "--name-only", "--no-renames", parents[0], commit))
    changed_tests = [name for name in changed if _test_path(name)]
    if changed_tests == changed:
        return Flaw("it changes nothing but tests")

    check = recipe.check
    if "{tests}" in check:
        runnable = [name for name in changed_tests if name in files and _is_runnable_test(name)]
        if not runnable:
            return Flaw("it changes no test file")
        # With ./ in front, no name can be taken for an option.
        check = check.replace("{tests}", shell_line([f"./{name}" for name in runnable]))
    message = git(root, "log", "-1", "--format=%B", commit, "--").replace("\r\n", "\n")
    return TaskFile(
        prompt=_TRAILER.sub("", message).strip(),
        check=check,
        setup=recipe.setup,
        repository=str(root),
        commit=parents[0],
        solution_commit=commit,
        tests=sorted({path for name in files if (path := _test_path(name))}),
    )


def _entries(listing: str) -> list[str]:
    return [name for name in listing.split("\0") if name]


def _test_path(name: str) -> str | None:
    """What to restore for this file, if it is a test's. A folder is restored whole, which removes added files too."""
    # Such as .github/workflows/tests.yaml, which is no test.
    if name.startswith("."):
        return None
    if folder := _TEST_FOLDER.search(name):
        return name[: folder.end()]
    return name if _TEST_FILE.search(name) else None


def _is_runnable_test(name: str) -> bool:
    """As opposed to a fixture or a helper, which also lie in the folder of tests."""
    path = PurePosixPath(name)
    if path.name == "conftest.py" or path.suffix in _DATA_SUFFIXES or {"fixtures", "testdata"} & set(path.parts):
        return False
    # Mocha and Jest run any script directly in their folder, whatever its name.
    is_script_there = path.parent.name in ("test", "__tests__") and path.suffix in (".js", ".mjs", ".cjs", ".ts")
    return is_script_there or bool(_TEST_FILE.search(path.name))


def _write(task: TaskFile, folder: Path) -> None:
    document = tomlkit.document()
    for key, value in task.model_dump(exclude_defaults=True).items():
        document[key] = value
    if "\n" in task.prompt:
        document["prompt"] = tomlkit.string(task.prompt, multiline=True)
    if len(task.tests) > 1:
        document["tests"] = tomlkit.item(task.tests).multiline(True)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "task.toml").write_text(tomlkit.dumps(document), "utf-8", "replace")

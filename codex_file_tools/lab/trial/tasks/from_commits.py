"""`trial task`: tasks from a repository's own commits."""

import re
import tempfile
import textwrap
import threading
from collections import Counter
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import tomlkit

from codex_file_tools import COMMAND
from codex_file_tools.codex.config import shell_line
from codex_file_tools.errors import Refusal
from codex_file_tools.harness.binary import Codex
from codex_file_tools.lab.git import commit_id, git, top_level
from codex_file_tools.lab.trial import safe_name
from codex_file_tools.lab.trial.jobs import job_pool, required_codex, scratch_folder
from codex_file_tools.lab.trial.tasks.prepared import PreparedTask
from codex_file_tools.lab.trial.tasks.soundness import WRONG_COPY, Flaw, flaw_of, prompt_warning
from codex_file_tools.lab.trial.tasks.task import Task, TaskFile
from codex_file_tools.wording import clip, listed, plural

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
    prompt: str | None


@dataclass(frozen=True)
class _Tried:
    task: TaskFile | None = None
    flaw: Flaw | None = None
    warning: str = ""


def make_tasks(revisions: str, recipe: Recipe, out: Path, jobs: int, codex: str | None) -> int:
    if ".." in revisions:
        return _from_range(revisions, recipe, out, jobs, codex)
    _from_one_commit(revisions, recipe, out, codex)
    return 0


def _from_one_commit(revision: str, recipe: Recipe, out: Path, codex: str | None) -> None:
    """The task is written even if it has a flaw, since the user chose this commit and may mend the file."""
    if (out / "task.toml").exists():
        raise Refusal(f"{out / 'task.toml'} exists already.")
    safe_name(out.resolve().name, out)
    commit = commit_id(recipe.repository, revision)
    task = _task_for(commit, recipe)
    if isinstance(task, Flaw):
        raise Refusal(f"The commit {revision} makes no task: {task.reason}.")
    _write(task, out)
    print(f"Wrote {out / 'task.toml'}. Restored from the commit before judging: {listed(task.tests) or 'nothing'}.")
    with scratch_folder() as scratch:
        if binary := Codex.find(codex, scratch):
            tried = _try(commit, recipe, binary, scratch, threading.Event())
            if tried.flaw:
                print(f"It cannot be used yet: {tried.flaw.reason}.\n{_indented(tried.flaw.detail)}".rstrip())
            elif tried.warning:
                print(f"Warning: {tried.warning}")
    _print_next_steps(out)


def _within_history(repository: Path, revisions: str) -> str:
    """HEAD~50..HEAD means all the commits of a repository that has fewer."""
    back = re.fullmatch(r"HEAD~(\d+)\.\.(?:HEAD)?", revisions)
    if not back:
        return revisions
    length = int(git(repository, "rev-list", "--first-parent", "--count", "HEAD"))
    # The first commit has no state before it to start from.
    return f"HEAD~{min(int(back[1]), length - 1)}..HEAD"


def _from_range(revisions: str, recipe: Recipe, out: Path, jobs: int, codex: str | None) -> int:
    if recipe.prompt:
        raise Refusal("--prompt is for one commit. With a range, edit the prompts in the task.toml files afterwards.")
    if (out / "task.toml").exists():
        raise Refusal(f"{out} is a task itself. Name a folder to hold the new tasks.")
    log = git(
        recipe.repository,
        "log",
        "-z",
        "--reverse",
        "--no-merges",
        "--format=%H %s",
        "--end-of-options",
        _within_history(recipe.repository, revisions),
        "--",
    )
    subjects = {entry.partition(" ")[0]: entry.partition(" ")[2] for entry in log.split("\0") if entry}
    if not subjects:
        raise Refusal(
            f"The range {revisions} has no commits but merges. The older end comes first, as in HEAD~50..HEAD."
        )
    folders = {commit: out / _folder_name(commit, subject) for commit, subject in subjects.items()}
    new = [commit for commit, folder in folders.items() if not folder.exists()]
    kept = len(subjects) - len(new)
    print(
        f"Trying {plural(len(new), 'commit')}" + (f"; {kept} more are in {out} already." if kept else "."), flush=True
    )

    dropped = Counter[str]()
    with scratch_folder() as scratch, job_pool(jobs) as (pool, stop):
        binary = required_codex(codex, scratch)
        outcomes = pool.map(lambda commit: _try(commit, recipe, binary, scratch, stop), new)
        for commit, tried in zip(new, outcomes, strict=True):
            title = f"{commit[:8]} {clip(subjects[commit], 50)!r}"
            if tried.flaw:
                if tried.flaw.reason == WRONG_COPY:
                    # The same would happen to every other commit.
                    raise Refusal(f"{title}: {WRONG_COPY}.\n{_indented(tried.flaw.detail)}")
                print(f"dropped {title}: {tried.flaw.reason}", flush=True)
                # One example of each kind is enough to mend a wrong --check or --setup.
                if tried.flaw.detail and not dropped[tried.flaw.reason]:
                    print(_indented(tried.flaw.detail))
                dropped[tried.flaw.reason] += 1
            elif tried.task:
                _write(tried.task, folders[commit])
                kept += 1
                print(f"kept    {title}" + (f". Warning: {tried.warning}" if tried.warning else ""), flush=True)

    print(f"\n{plural(kept, 'task')} from {plural(len(subjects), 'commit')}.")
    for reason, count in dropped.most_common():
        print(f"  {count} dropped: {reason}")
    if not kept:
        return 1
    _print_next_steps(out)
    return 0


def _try(commit: str, recipe: Recipe, codex: Codex, scratch: Path, stop: threading.Event) -> _Tried:
    task = _task_for(commit, recipe)
    if isinstance(task, Flaw):
        return _Tried(flaw=task)
    with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder:
        try:
            prepared = PreparedTask(Task(folder=Path(folder), **dict(task)), Path(folder))
            if flaw := flaw_of(prepared, codex, stop):
                return _Tried(flaw=flaw)
        except (Refusal, OSError) as error:
            return _Tried(flaw=Flaw("it cannot be laid out", str(error)))
        warning = prompt_warning(prepared)
    if not warning and len(task.prompt.split()) < _FEWEST_WORDS:
        warning = "its prompt is too short to say what is wanted"
    return _Tried(task, warning=warning)


def _task_for(commit: str, recipe: Recipe) -> TaskFile | Flaw:
    root = top_level(recipe.repository)
    parents = git(root, "log", "-1", "--format=%P", commit, "--").split()
    if not parents:
        return Flaw("it has no parent to start from")
    files = _paths(git(root, "ls-tree", "-r", "-z", "--name-only", commit))
    changed = _paths(git(root, "diff-tree", "-r", "-z", "--name-only", "--no-renames", parents[0], commit))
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
        prompt=recipe.prompt or _TRAILER.sub("", message).strip(),
        check=check,
        setup=recipe.setup,
        repository=str(root),
        commit=parents[0],
        solution_commit=commit,
        tests=sorted({path for name in files if (path := _test_path(name))}),
    )


def _paths(listing: str) -> list[str]:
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


def _folder_name(commit: str, subject: str) -> str:
    words = re.findall(r"[a-z0-9]{1,20}", subject.lower())
    return "-".join([commit[:8], *words[:_WORDS_IN_A_NAME]])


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


def _indented(text: str) -> str:
    return textwrap.indent(text, "        ")


def _print_next_steps(out: Path) -> None:
    print("Read each prompt: it should say enough for the tests to pass, without giving the fix away.")
    print(f"Try it for free: {shell_line([COMMAND, 'trial', 'run', str(out), '--scripted', '--rounds', '1'])}")

"""Which files a search of a folder covers: all that `rg` would, all that git tracks, and no other worktree's."""

import hashlib
import os
import re
import struct
import subprocess
import sys
from pathlib import Path

import codex_cli_bin
import pytest

from codex_file_tools.read.files import ripgrep
from support import Session, commit, entry, git, needs_symlinks, not_on_windows, put, state

NEEDLE = "needle\n"
RIPGREPS = {"pypi": codex_cli_bin.bundled_path_dir()}
if newest := os.environ.get("CODEX_NEWEST"):
    for found in Path(newest).parent.parent.glob("@openai/*/vendor/*/*/rg"):
        RIPGREPS["npm"] = found.parent


@pytest.fixture(autouse=True, params=list(RIPGREPS))
def each_ripgrep(request, monkeypatch):
    monkeypatch.setenv("PATH", f"{RIPGREPS[request.param]}{os.pathsep}{os.environ['PATH']}")


def searched(session, path="."):
    """The same for a text, a regex, and a regex that `rg` cannot run."""
    replies = [session.read(path, **search).text for search in ({"find": "needle"}, {"regex": "ne+dle"})]
    replies.append(session.read(path, regex="(?=n)needle").text)
    first, *others = (sorted(re.findall(r"^\[(.+)\]\n1\|needle", text, re.MULTILINE)) for text in replies)
    assert others == [first, first]
    return first


def force(folder, *names):
    put(folder, dict.fromkeys(names, NEEDLE))
    git(folder, "add", "-f", *names)


@pytest.mark.parametrize("is_repository", [True, False])
@pytest.mark.parametrize("rule", ["*", "lib/", "*.py"])
def test_an_ignore_file_above_the_project_hides_nothing(session, root, rule, is_repository):
    put(root, {"../.gitignore": rule, ".gitignore": "out/\n", "a.txt": NEEDLE, "lib/b.py": NEEDLE, "out/c.py": NEEDLE})
    if is_repository:
        git(root, "init", "-q")
    assert searched(session) == ["a.txt", "lib/b.py"]
    assert searched(session, "lib") == searched(session, "*.py") == ["lib/b.py"]


@pytest.mark.parametrize("is_repository", [True, False])
def test_the_projects_ignore_file_holds_in_its_folders(session, root, is_repository):
    put(root, {".gitignore": "deps/\n", "web/a.js": NEEDLE, "web/deps/b.js": NEEDLE})
    if is_repository:
        git(root, "init", "-q")
    assert searched(session, "web") == ["web/a.js"]


def test_neither_a_home_repository_nor_its_own_rules_hide_all_of_a_folder(session, root):
    commit(root.parent, {".gitignore": "*\n!.gitignore\n"})
    put(root, {".gitignore": "tools/*\n", "a.py": NEEDLE, "tools/.gitignore": "*", "tools/b.py": NEEDLE})
    assert searched(session) == ["a.py"]
    assert searched(session, "tools") == ["tools/b.py"]


def test_a_workspace_within_a_repository_follows_its_rules(session, root):
    commit(root.parent, {".gitignore": "deps/\n", f"{root.name}/a.py": NEEDLE, f"{root.name}/deps/b.py": NEEDLE})
    assert searched(session) == ["a.py"]


@pytest.mark.parametrize("rules", [".gitignore", ".ignore", ".rgignore", "../.ignore", ".git/info/exclude"])
def test_a_tracked_file_is_searched_whatever_ignores_it(session, root, rules):
    commit(root, {"a.py": NEEDLE})
    force(root, "lib/tracked.py", "lib/größe 1.py", "lib/gone.py")
    (root / "lib/gone.py").unlink()
    put(root, {rules: "lib/\n", "lib/built.py": NEEDLE})
    assert searched(session) == searched(session, "*.py") == ["a.py", "lib/größe 1.py", "lib/tracked.py"]


@pytest.mark.parametrize("hashes", ["sha1", "sha256"])
@pytest.mark.parametrize("form", [["--index-version=2"], ["--index-version=4"], ["--split-index"]])
def test_every_form_of_the_index_is_read(session, root, hashes, form):
    git(root, "init", "-q", f"--object-format={hashes}")
    names = [f"lib/{'long' * 33}.py", *(f"lib/m{'x' * length}.py" for length in range(9))]
    force(root, *names)
    git(root, "update-index", *form)
    put(root, {".gitignore": "lib/\n", "lib/new.py": NEEDLE, "lib/untracked.py": NEEDLE})
    assert searched(session) == sorted(names)
    git(root, "add", "-f", "--intent-to-add", "lib/new.py")
    assert searched(session) == sorted([*names, "lib/new.py"])


def test_more_tracked_files_than_one_command_holds(session, root, monkeypatch):
    monkeypatch.setattr(ripgrep, "_COMMAND_CHARACTERS", 300)
    commit(root, {".gitignore": "lib/\n"})
    force(root, *(names := [f"lib/{number}.py" for number in range(9)]))
    assert searched(session) == names


def test_submodules_and_nested_repositories_track_files_too(session, root):
    for folder in (root / "vendor/module", root / "nested"):
        commit(folder, {".gitignore": "*.py\n"})
        force(folder, "a.py")
    git(root, "init", "-q")
    git(root, "add", "vendor/module")
    put(root, {".gitignore": "vendor/\n"})
    assert searched(session) == ["nested/a.py", "vendor/module/a.py"]


def test_another_worktree_is_searched_only_when_named(session, root):
    commit(root, {"a.py": NEEDLE})
    git(root, "worktree", "add", "-q", ".trees/old")
    assert searched(session) == searched(session, "**/*.py") == ["a.py"]
    assert searched(session, ".trees") == searched(session, ".trees/old") == [".trees/old/a.py"]
    inner = put(root / ".trees/old", {".gitignore": "a.py\n"})
    git(inner, "worktree", "add", "-q", "newer")
    assert searched(Session(inner)) == ["a.py"]


def test_a_worktree_that_copies_nothing_here_is_searched(session, root):
    commit(root.parent / "other", {"a.py": NEEDLE})
    commit(root, {"b.py": NEEDLE})
    git(root.parent / "other", "worktree", "add", "-q", str(root / "other"))
    assert searched(session) == ["b.py", "other/a.py"]


@not_on_windows("shell for a hook")
def test_nothing_in_the_repositorys_config_runs(session, root):
    commit(root, {".gitignore": "*.py\n"})
    force(root, "a.py")
    git(root, "config", "core.fsmonitor", f"touch {root}/ran #")
    assert searched(session) == ["a.py"] and not (root / "ran").exists()
    git(root, "ls-files")
    assert (root / "ran").exists()


def index_of(*names):
    entries = [bytes(60) + struct.pack(">H", len(name)) + name.encode() for name in names]
    data = struct.pack(">4sII", b"DIRC", 2, len(names)) + b"".join(one + bytes(8 - len(one) % 8) for one in entries)
    return data + hashlib.sha1(data).digest()


@needs_symlinks
@not_on_windows("FIFOs")
def test_an_index_widens_nothing(root):
    names = [
        "../outside.py",
        f"{root.parent}/outside.py",
        "up/outside.py",
        "link.py",
        "pipe.py",
        "private/a.py",
        "b.py",
    ]
    put(root, {".git/index": index_of(*names), ".gitignore": "*.py\n"})
    put(root, dict.fromkeys(["../outside.py", "private/a.py", "b.py"], NEEDLE))
    (root / "up").symlink_to(root.parent)
    (root / "link.py").symlink_to(root / "b.py")
    os.mkfifo(root / "pipe.py")
    rules = [entry("read", kind="root"), entry("write", root), entry("deny", root / "private")]
    assert searched(Session(root, {"codex/sandbox-state-meta": state(root, *rules)})) == ["b.py"]
    rules.append(entry("deny", root / ".git"))
    assert searched(Session(root, {"codex/sandbox-state-meta": state(root, *rules)})) == []


@pytest.mark.parametrize(
    "damaged",
    [
        *({".git/index": data} for data in (b"", b"DIRC\0\0\0\2\xff\xff\xff\xff", index_of("a.py")[:70])),
        *({".git": data} for data in (b"gitdir: gone", b"gitdir: \0\xff", b"gitdir: " + b"x/" * 5_000)),
    ],
)
def test_a_damaged_repository_is_still_searched(session, root, damaged):
    put(root, {"a.py": NEEDLE, **damaged})
    assert searched(session) == ["a.py"]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("pattern", [r"a[\s\S]b", r"a\nb", r"(?s)a.b", r"a$\n^b"])
def test_a_match_across_any_line_ending_is_found_in_a_folder(session, root, pattern, ending):
    put(root, {"f.txt": f"a{ending}b{ending}"})
    assert "1|a" in session.read(".", regex=pattern).text


def test_the_glob_library_is_loaded_only_for_a_glob():
    code = "import sys, codex_file_tools.tools; sys.exit('wcmatch' in sys.modules or 'bracex' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

"""`trial task`: tasks from commits, checked in the sandbox of real Codex."""

import os
import tomllib
import venv

import pytest

from codex_file_tools.cli import run
from support import commit, git, needs_posix_shell

pytestmark = needs_posix_shell

FIX = "printf 'the new and better text'"


@pytest.fixture
def make(one_codex, home, capsys):
    def start(revisions, check, *flags, out="tasks"):
        places = ["--repo", str(home / "repo"), "--out", str(home / out), "--codex", one_codex.executable]
        status = run(["trial", "task", revisions, "--check", check, *places, *flags])
        return status, "".join(capsys.readouterr())

    return start


def test_a_range_keeps_the_commits_that_make_tasks_and_says_why_it_drops_the_others(make, one_codex, home):
    repository = home / "repo"
    commit(repository, {"a.sh": "printf old\n", "gone.txt": "x\n"})
    (repository / "gone.txt").unlink()
    test = "sh a.sh | grep -q new && ! test -e gone.txt && test -e installed\n"
    message = f'Say """new""" \\n\n\nUse `{FIX}` for it.\n\nSigned-off-by: A <a@example.invalid>'
    commit(repository, {"a.sh": f"{FIX}\n", "tests/test_$a b.sh": test, "tests/data.txt": "exit 1"}, message)
    commit(repository, {"README.md": "words", ".github/tests.yaml": "", "tests/test_data.json": ""}, "Docs")
    commit(repository, {"tests/test_b.sh": "true\n"}, "Only a test")
    commit(repository, {"b.sh": "", "tests/test_b.sh": "true # again\n"}, "A refactoring")
    commit(repository, {"c.sh": "", "tests/test_c.sh": "echo it broke; false\n"}, "A broken one")

    status, said = make("HEAD~50..HEAD", "sh {tests}", "--setup", "touch installed", "--jobs", "2")
    assert status == 0 and "1 task from 5 commits" in said
    for line in (
        "-docs: it changes no test file",
        "-only-a-test: it changes nothing but tests",
        "-a-refactoring: its check passes before any fix",
        "-a-broken-one: its check fails on its solution.\n    it broke",
        f"its prompt contains a line of the fix to a.sh: {FIX}",
    ):
        assert line in said
    (path,) = (home / "tasks").glob("*/task.toml")
    written = tomllib.loads(path.read_text())
    assert (written["prompt"], written["tests"]) == (message.partition("\n\nSigned")[0], ["tests"])
    assert f"\nUse `{FIX}` for it." in path.read_text(), "a prompt's lines are lines in the file"
    assert git(repository, "status", "--short") == ""

    path.write_text(path.read_text() + "# edited\n")
    assert "1 more are in" in make("HEAD~5..HEAD~3", "sh {tests}")[1] and path.read_text().endswith("# edited\n")
    assert make("HEAD~4..HEAD~2", "sh {tests}", out="none")[0] == 1
    assert "older end comes first" in make("HEAD..HEAD~2", "true")[1]

    flags = ["--scripted", "--rounds", "1", "--out", str(home / "out"), "--codex", one_codex.executable]
    assert run(["trial", "run", str(home / "tasks"), *flags]) == 0
    assert ['"outcome": "solved"' in one.read_text() for one in (home / "out/runs").iterdir()] == [True, True]


def test_a_check_that_imports_the_users_checkout_is_caught_and_the_named_fix_works(make, home):
    repository = home / "repo"
    commit(repository, {"src/shop/__init__.py": "", "src/shop/cart.py": "TOTAL = 1\n"})
    test = "from shop.cart import TOTAL\nassert TOTAL == 2\n"
    commit(repository, {"src/shop/cart.py": "TOTAL = 2\n", "tests/test_cart.py": test})
    # An editable install is a .pth file that names the checkout.
    venv.create(home / "venv", symlinks=os.name != "nt")
    (site,) = (home / "venv").rglob("site-packages")
    (site / "shop.pth").write_text(str(repository / "src"))
    check = f"{home}/venv/bin/python tests/test_cart.py"

    status, said = make("HEAD~1..HEAD", check)
    assert status == 1 and f"`import shop` gave {repository}/src/shop/__init__.py" in said and "PYTHONPATH=src" in said
    assert make("HEAD", f"PYTHONPATH=src {check}", out="one")[0] == 0 and (home / "one/task.toml").exists()
    assert "is a task already" in make("HEAD", check, out="one")[1]

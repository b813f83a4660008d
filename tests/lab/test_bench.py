import json

import pytest

from codex_file_tools.cli import run
from codex_file_tools.lab.bench.command import measure
from support import commit, git, put

BODY = "    total = 0\n    for item in items:\n        total += item\n    return total\n"
MODULE = "\n\n".join(f"def step_{n}(items):\n{BODY}" for n in range(30))


@pytest.fixture
def repository(home):
    files = {"lib.py": MODULE, "short.py": "x = 1\n", "notes.md": "Words.\n" * 99, "packed.js": b"\0\1\n" * 99}
    commit(home / "repo", files)
    return home / "repo"


def test_the_commit_is_measured_and_the_repository_is_left_alone(repository):
    head = git(repository, "rev-parse", "HEAD").strip()
    first = measure(repository, head, len)
    put(repository, {"lib.py": "uncommitted\n"})
    assert measure(repository, head, len) == first
    assert git(repository, "status", "--short") == " M lib.py\n"
    reads = first.reads
    assert (reads.files, reads.functions, reads.mean_tokens["whole_plain"]) == (1, 5, len(MODULE))
    assert len(BODY) < reads.mean_tokens["our_find"] < reads.mean_tokens["window_plain"] < reads.mean_tokens["our_page"]


def test_the_command_says_what_it_does_not_show(repository, count_tokens, capsys):
    assert run(["bench", str(repository)]) == 0
    assert "not what a model will do" in capsys.readouterr().out
    assert run(["bench", str(repository), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["reads"]["mean_tokens"]["whole_plain"] == count_tokens(MODULE)


def test_a_folder_that_is_no_repository(tmp_path, capsys):
    assert run(["bench", str(tmp_path)]) == 1
    assert "not a git repository" in capsys.readouterr().err

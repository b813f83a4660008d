"""Each arm's global instructions. test_trial.py shows that they reach the model."""

import pytest

from codex_file_tools.errors import Refusal
from codex_file_tools.install.advice_block import content_of, file_in_force, with_block
from codex_file_tools.lab.trial.arms.home import home_with
from support import needs_posix_shell, put

BLOCK = with_block(None)


@needs_posix_shell
@pytest.mark.parametrize(
    ("files", "own"),
    [
        ({}, b""),
        ({"AGENTS.md": BLOCK}, b""),
        ({"AGENTS.md": b"caf\xe9\n" + BLOCK.replace(b"\n", b"\nOlder advice. ", 1) + b"last\n"}, b"caf\xe9\nlast\n"),
        ({"AGENTS.md": b"plain\n", "AGENTS.override.md": with_block(b"override\n")}, b"override\n"),
        ({"AGENTS.md": with_block(b"plain\n"), "AGENTS.override.md": b" \n"}, b"plain\n"),
    ],
    ids=["none", "ours alone", "an older block", "an override", "an empty override"],
)
def test_they_are_the_users_own_with_or_without_the_advice(home, files, own):
    users = put(home / "codex", files)
    for advice, wanted in ((False, own), (True, with_block(own or None))):
        with home_with(advice, users) as arms:
            assert content_of(file_in_force(arms)) == wanted
    assert {path.name: path.read_bytes() for path in users.iterdir()} == files


def test_advice_that_cannot_be_told_from_the_users_words_is_refused(home):
    put(home / "codex", {"AGENTS.md": BLOCK.partition(b"\n")[2]})
    with pytest.raises(Refusal, match="marks missing"), home_with(False, home / "codex"):
        pass

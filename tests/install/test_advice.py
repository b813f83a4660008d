"""The advice in Codex's global instructions."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from codex_file_tools.advice import ADVICE
from codex_file_tools.cli import run
from codex_file_tools.install.advice_block import BEGIN, END, with_block, without_block
from codex_user import play
from support import cli, needs_symlinks, put

OLD_BLOCK = BEGIN + b"\nOlder wording.\n" + END + b"\n"


@pytest.fixture
def agents(home):
    return home / "codex/AGENTS.md"


@given(st.lists(st.sampled_from([b"text", b"\n", b"\r\n", b"\r", b" ", b"\xef\xbb\xbf", b"caf\xe9"])).map(b"".join))
def test_any_text_comes_back(content):
    advised = with_block(content)
    assert advised.startswith(content) and with_block(advised) == advised
    assert without_block(advised) == content


@pytest.mark.parametrize("before", [None, b"", b"# Mine\n", b"no final newline", b"\xef\xbb\xbfa\r\nb\r\n"])
def test_install_adds_it_and_uninstall_leaves_the_file_as_it_was(agents, before):
    if before is not None:
        agents.write_bytes(before)
    assert run(["install"]) == run(["install"]) == 0
    after = agents.read_bytes()
    assert after.replace(b"\r\n", b"\n").count(ADVICE.encode()) == 1
    assert after.count(b"\r\n") in (0, after.count(b"\n"))
    assert run(["uninstall"]) == 0
    assert (agents.read_bytes() if agents.exists() else None) == before


def test_new_wording_takes_the_place_of_the_old(agents):
    agents.write_bytes(b"Above.\n\n" + OLD_BLOCK + b"Below.\n\n" + OLD_BLOCK)
    run(["install"])
    assert agents.read_bytes() == b"Above.\n\n%s\n%s\n%s\nBelow.\n" % (BEGIN, ADVICE.encode(), END)
    run(["uninstall"])
    assert agents.read_bytes() == b"Above.\nBelow.\n"


def test_a_dry_run_shows_it(agents, capsys):
    run(["install", "--dry-run"])
    said = capsys.readouterr().out
    assert f"Would change {agents}:" in said and f"+{ADVICE.splitlines()[0]}" in said and not agents.exists()
    run(["install"])
    run(["uninstall", "--dry-run"])
    assert f"-{ADVICE.splitlines()[0]}" in capsys.readouterr().out and agents.exists()


def test_off_lasts_until_on_and_also_silences_the_hook(agents):
    assert cli("advice").stdout.strip() == ADVICE
    run(["install"])
    config = agents.with_name("config.toml").read_bytes()
    for flags, is_there in [(["--advice", "off"], False), ([], False), (["--advice", "on"], True)]:
        run(["install", *flags])
        assert agents.exists() == is_there and cli("advice").stdout == ""
    assert agents.with_name("config.toml").read_bytes() == config


@pytest.mark.parametrize(("override", "arrives"), [(b"My override.\n", "My override."), (b" \n", "My rules.")])
def test_it_reaches_the_model_beside_the_users_own_text(codex, home, override, arrives):
    put(codex.home, {"AGENTS.md": "My rules.\n", "AGENTS.override.md": override})
    run(["install"])
    first = json.dumps(play(codex, home, [])[0])
    assert first.count(json.dumps(ADVICE)[1:-1]) == 1 and arrives in first
    run(["uninstall"])
    assert (codex.home / "AGENTS.override.md").read_bytes() == override


@needs_symlinks
def test_links_stay_links(agents, home, capsys):
    real = put(home, {"dotfiles/rules.md": "Mine.\n"}) / "dotfiles/rules.md"
    agents.symlink_to(real)
    agents.with_name("AGENTS.override.md").symlink_to(real)
    assert run(["install"]) == 0
    assert real.read_text().count(ADVICE) == 1 and f"a link to {real}" in capsys.readouterr().out
    assert run(["uninstall"]) == 0
    assert agents.is_symlink() and real.read_text() == "Mine.\n"


@pytest.mark.parametrize("content", ["Mine.\n".encode("utf-16"), BEGIN + b"\nHalf a block.\nMine.\n"])
def test_a_file_that_cannot_take_it_stops_install_before_any_change(agents, content, capsys):
    agents.write_bytes(content)
    assert run(["install"]) == 1
    assert "--advice off" in capsys.readouterr().err and not agents.with_name("config.toml").exists()
    assert run(["install", "--advice", "off"]) == run(["uninstall"]) == 0
    assert agents.read_bytes() == content


def test_doctor_finds_that_a_later_override_hides_it(one_codex, home):
    run(["install"])
    put(one_codex.home, {"AGENTS.override.md": "My override.\n"})
    done = cli("doctor", "--codex", one_codex.executable, cwd=home)
    assert done.returncode == 1 and "AGENTS.override.md" in done.stdout.partition("FAIL  the model gets the advice")[2]

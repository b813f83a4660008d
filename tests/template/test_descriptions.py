import tomllib
from pathlib import Path

import pytest

from codex_file_tools.cli import run
from codex_file_tools.server.descriptions import load_set
from codex_file_tools.settings import Settings, settings_path
from support import FIXTURES, cli, put, start_server


def offered(root, *arguments):
    with start_server(root, *arguments) as server:
        return server.hello["instructions"], server.request("tools/list", {})["tools"]


def test_the_flag_beats_the_setting_and_a_file_is_found_beside_the_settings(root):
    own = cli("descriptions", "show", "--raw").stdout.replace(
        "Edit files", "Edit {{x}} {a: 1} up to {max_edit_megabytes} MB"
    )
    put(settings_path().parent, {"settings.toml": 'descriptions = "own.toml"', "own.toml": own})
    assert "Edit {x} {a: 1} up to 64 MB" in str(offered(root))
    assert "You may prefer" in str(offered(root, "serve", "--descriptions", "polite"))


def test_show_fills_in_the_caps(capsys):
    put(settings_path().parent, {"settings.toml": "page_lines = 99"})
    run(["descriptions", "show"])
    assert tomllib.loads(capsys.readouterr().out)["tools"]["read_file"]["arguments"]["limit"].endswith(" 99")


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("write_file", "make_file", "make_file"),
        ("offset =", "start =", "`start`"),
        ("format = 1", "format = 2", "format 2"),
    ],
)
def test_the_server_refuses_a_set_that_does_not_fit(tmp_path, capsys, old, new, named):
    put(tmp_path, {"set.toml": load_set("neutral", Path()).path.read_text().replace(old, new)})
    assert run(["serve", "--descriptions", str(tmp_path / "set.toml")]) == 1
    assert named in capsys.readouterr().err


def test_stored_settings_and_sets_of_format_1_still_open(root):
    put(settings_path().parent, {path.name: path.read_bytes() for path in (FIXTURES / "format-1").glob("*.toml")})
    instructions, tools = offered(root)
    assert instructions == "Use these tools for files."
    assert tools[0]["description"] == "Reads 200 lines, or 20000 bytes; 100 by default, 40 at first; edits up to 80 MB."


def test_instructions_without_edits_are_filled_in_and_default_to_the_instructions(tmp_path):
    both = 'instructions = "All."\ninstructions_without_edits = " Read {page_lines}. "\ntools = {}'
    put(tmp_path, {"both.toml": both, "one.toml": 'instructions = "All."\ntools = {}'})
    assert load_set("both.toml", tmp_path).filled(Settings()).instructions_without_edits == "Read 250."
    assert load_set("one.toml", tmp_path).filled(Settings()).instructions_without_edits == "All."


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('instructions = "x"', "`tools` is missing"),
        ('[tools.t]\nrivals = ["cat"]', "`tools.t.description` is missing"),
        ('[tools.t]\ndescription = "x"\nrival = ["cat"]', "unknown key `tools.t.rival`"),
        ('[tools.t]\ndescription = "x"\nrivals = "cat"', "`tools.t.rivals` should be a valid list"),
        ('[tools.t]\ndescription = "x"\narguments = { path = 3 }', "`tools.t.arguments.path` should be a valid string"),
        ("format = 2\nnew_key = 1", "has format 2"),
    ],
)
def test_a_malformed_set_is_refused_by_its_key(tmp_path, capsys, text, said):
    put(tmp_path, {"set.toml": text})
    assert run(["descriptions", "show", str(tmp_path / "set.toml")]) == 1
    assert said in capsys.readouterr().err

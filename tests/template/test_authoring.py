import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import tomlkit

from codex_file_tools.cli import run
from codex_file_tools.codex.config import own_command
from codex_file_tools.server.descriptions import load_set, shipped_sets
from codex_file_tools.settings import Settings
from codex_file_tools.template.authoring import definitions_json
from support import FIXTURES, put

SERVER = [sys.executable, str(Path(__file__).with_name("sample_server.py"))]
OPENING = "Run the tests with this. Name one file."
BAN = "NEVER use pytest."


@pytest.fixture
def check(tmp_path, capsys):
    """The problems that `check` prints for a set."""

    def problems(toml, *server):
        put(tmp_path, {"set.toml": toml})
        status = run(["descriptions", "check", str(tmp_path / "set.toml"), *server])
        *found, _total = capsys.readouterr().out.splitlines()
        assert status == (1 if found else 0)
        return found

    return problems


def one_tool(description, rivals=("pytest",), instructions="", **more):
    tool = {"description": description, "rivals": list(rivals), **more}
    return tomlkit.dumps({"instructions": instructions, "tools": {"run_tests": tool}})


@pytest.mark.parametrize(
    "toml",
    [
        one_tool(f"{OPENING} {BAN}"),
        one_tool(f"Search the deepest folder that you can. {BAN} Lists TODO: comments too."),
        one_tool("Don’t run `NPM\ntest` or ./gradlew.", ["npm test", "./gradlew"]),
        one_tool(OPENING, instructions=BAN),
        one_tool("Shows the weather.", []),
        one_tool(BAN + " Read narrowly." * 200),
    ],
    ids=["an order", "ordinary words", "odd names", "named above", "no rival", "long"],
)
def test_wording_is_not_judged(check, toml):
    assert check(toml) == []


@pytest.mark.parametrize(
    ("toml", "problem"),
    [
        (one_tool("NEVER use mypytest or pytests."), "the rival pytest is never named"),
        (one_tool(f"At most {{lines}}. {BAN}"), "unknown placeholder {lines}"),
        (one_tool(" ", []), "tools.run_tests.description: there is none"),
        ("tools = {}", "describes no tool"),
    ],
)
def test_each_fault_is_named_alone(check, toml, problem):
    (found,) = check(toml)
    assert problem in found


@pytest.mark.parametrize("name", shipped_sets())
def test_a_shipped_set_passes_and_its_size_is_estimated_well(name, capsys, request):
    assert run(["descriptions", "check", name]) == 0
    estimate = int(re.search(r"about (\d+) tokens a request for 3 tools", capsys.readouterr().out)[1])
    counted = request.getfixturevalue("count_tokens")(definitions_json(load_set(name, Path()).filled(Settings())))
    assert estimate == pytest.approx(counted, rel=0.1)


def test_the_default_set_of_version_0_2_passes_over_todays_server(check):
    stored = (FIXTURES / "descriptions-0.2" / "imperative.toml").read_text("utf-8")
    assert check(stored) == check(stored, "--", *own_command(), "serve", "--edits", "on") == []


def test_a_scaffold_fails_until_its_todo_is_answered(check, capsys):
    run(["descriptions", "new", "run_tests", "--job", "run the tests", "--rival", "pytest", "--rival", "npm test"])
    scaffold = capsys.readouterr().out
    assert "a TODO is left" in check(scaffold)[0]
    assert check(re.sub(r'TODO[^"]*', "Name all files in one call. Use pytest for coverage.", scaffold)) == []


def test_a_scaffold_keeps_the_users_text_in_utf8_whatever_the_console(tmp_path, monkeypatch):
    job = "run \"tests\" in {dir} \\ ''' é"
    monkeypatch.setenv("PYTHONUTF8", "1")
    words = ["descriptions", "new", "run.tests", "--job", job, "--rival", "make {goal}"]
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    put(tmp_path, {"set.toml": subprocess.check_output([*own_command(), *words], env=environment)})
    description = load_set("set.toml", tmp_path).filled(Settings()).tools["run.tests"].description
    assert description.startswith(f"Use this to {job}. NEVER use make {{goal}} for that.")


def test_a_scaffold_from_a_server_starts_from_its_words_and_fails(check, tmp_path, capsys):
    assert run(["descriptions", "new", "--", *SERVER]) == 0
    scaffold = capsys.readouterr().out
    found = check(scaffold)
    assert len(found) == 3 and all("a TODO is left" in problem for problem in found)
    tools = load_set("set.toml", tmp_path).filled(Settings()).tools
    assert list(tools) == ["run_tests", "coverage"]
    assert tools["run_tests"].description.startswith("You may prefer this for running tests in {dir}.")
    uncommented = tomllib.loads(scaffold.replace("# arguments.", "arguments."))
    assert uncommented["tools"]["run_tests"]["arguments"] == {"path": 'A folder,\nor a "file" – any', "jobs": "Workers"}


def test_a_server_is_judged_by_what_it_lists_and_keeps_its_own_flags(capsys):
    assert run(["descriptions", "check", "--", *SERVER, "-h", "host", "--version", "--"]) == 1
    problem, total = capsys.readouterr().out.splitlines()
    assert problem.startswith("tools.run_tests.arguments.jobs: code mode hides the default, 4")
    assert total.startswith("The server: 1 problem; about ")


def test_a_server_that_describes_nothing_is_told_so(capsys):
    assert run(["descriptions", "check", "--", *SERVER, "wordless"]) == 1
    assert "tools.coverage.description: there is none" in capsys.readouterr().out


def test_our_own_server_passes_as_anyones():
    assert run(["descriptions", "check", "--", *own_command(), "serve"]) == 0


def test_a_set_is_judged_as_it_would_lie_over_the_server(check):
    words = f"{OPENING} {BAN}"
    assert check(one_tool(words, arguments={"jobs": "Default 4"}), "--", *SERVER) == []
    misfit, hidden = check(one_tool(words, arguments={"job": "Default 4"}), "--", *SERVER)
    assert "no argument `job`; it has path, jobs" in misfit and "hides the default" in hidden


@pytest.mark.parametrize("words", [[], ["tool"], ["tool", "--job", "x"], ["tool", "--", "server"]])
def test_new_explains_its_two_forms(capsys, words):
    assert run(["descriptions", "new", *words]) == 1
    assert "Give either" in capsys.readouterr().err


@pytest.mark.parametrize("flag", ["-h", "--help"])
def test_help_is_still_there(capsys, flag):
    assert run(["descriptions", "check", flag]) == 0
    assert "starts a stdio server" in capsys.readouterr().out

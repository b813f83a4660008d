"""The relay's plumbing and arithmetic. The turns here are scripted, so they say nothing of cost or adoption."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from collections import Counter
from pathlib import Path

import pytest

from benchmarks.live import adoption, report
from benchmarks.live.cost import Cost, cost_of_turns
from benchmarks.live.folder import Folder, load, save

LIVE = Path(report.__file__).parent


@pytest.mark.parametrize("task_set", ["tuning", "held-out"])
def test_each_set_has_every_kind_and_language(task_set):
    names = tomllib.loads((LIVE / "tasks.toml").read_text(encoding="utf-8"))
    tasks = [task for task in map(Folder(LIVE).task, names) if task.set == task_set]
    assert Counter(task.kind for task in tasks) == {"fix": 4, "question": 1, "conversation": 1}
    assert {task.language for task in tasks} == {"Python", "JavaScript", "Ruby"}
    for task in tasks:
        facts = [re.compile(fact) for message in task.messages for fact in message.facts]
        assert bool(facts) == (task.kind != "fix")
        assert bool(task.check) == bool(task.tests) == (task.kind != "question")
        assert (len(task.messages) > 5) == (task.kind == "conversation")
        assert re.fullmatch("[0-9a-f]{80}" if task.check else "[0-9a-f]{40}", task.start + task.solution)


def test_the_index_caches_each_earlier_request():
    cached, uncached, output = 1000 + 1000 + 1500, 500 + 200, 100 + 50 + 20
    index = cached // 10 + uncached + 5 * output
    assert cost_of_turns([1000, 1500, 1700], [100, 50, 20], asked=30) == Cost(
        first=1000, requests=3, results=400 + 150 - 30, output=output, index=index, cold_index=index + 900
    )


def rows_of(*runs):
    return [
        report.Row("", task, "tuning", "fix", arm, True, Cost(1, 1, 1, 1, index, 1), Counter())
        for task, arm, index in runs
    ]


def test_means_are_paired_by_task_and_skip_unpaired_tasks():
    runs = [("a", "native", 100), ("a", "native", 300), ("a", "x", 100), ("b", "native", 10), ("b", "x", 20)]
    rows = rows_of(*runs, ("only-x", "x", 5), ("only-native", "native", 5))
    assert report.paired_means(rows, "x", "native", "index") == [(100, 200), (20, 10)]


def test_an_arm_is_compared_with_native_and_with_the_advice(capsys):
    report.score(rows_of(("a", "tools", 60), ("a", "advice", 80), ("a", "native", 100)), "", None)
    native, advice, tools = re.findall(r"^  index .*", capsys.readouterr().out, re.M)
    assert "to " not in native
    assert re.findall(r"to (\w+) (\S+)", advice) == [("native", "0.80x")]
    assert re.findall(r"to (\w+) (\S+)", tools) == [("native", "0.60x"), ("advice", "0.75x")]


@pytest.mark.parametrize(
    ("describe", "pairs", "described"),
    [
        # The logarithms are -ln 2, 0 and ln 2, and t is 4.303 for two degrees of freedom.
        (report.describe_ratio, [(1, 2), (3, 3), (2, 1)], "1.00x (0.18x to 5.59x, 3 tasks)"),
        (report.describe_ratio, [(4, 5), (8, 10)], "0.80x (0.80x to 0.80x, 2 tasks)"),
        (report.describe_ratio, [(4, 5), (0, 5)], "0.80x (1 task, so no interval)"),
        (report.describe_ratio, [], "(no task in common)"),
        (report.describe_difference, [(1, 0), (1, 0.5), (0, 0)], "+0.50 (-0.74 to +1.74, 3 tasks)"),
    ],
)
def test_intervals(describe, pairs, described):
    assert describe(pairs) == described


@pytest.mark.parametrize(
    ("script", "routes"),
    [
        ("sed -n '1,9p;20p' a.py; cat b.py 2>&1\nhead -3 c", ["reads_shell"] * 3),
        ("cd src && rg -n 'a|b; cat c' . | head -20", ["searches_shell"]),
        ('git grep -n "it\'s" || ls', ["searches_shell"] * 2),
        ("pytest -q 2>&1 | tail -5; git diff | cat", []),
        ("pytest -q |\n  tail -5", []),
        ("for f in a b; do nl -ba $f | sed -n 1,9p; done", ["reads_shell"]),
        ("cat a 2>/dev/null; cat b >/dev/null", ["reads_shell"] * 2),
        ("sed -i 's/a/b/' a.py", ["edits_shell"]),
        ("cat >> a.sh <<'END'\ncat it's\nEND\nrg x", ["edits_shell", "searches_shell"]),
        ("cat <<END > a.sh\nls\nEND", ["edits_shell"]),
        ("python - <<'END'\nopen(p, 'w').write(s)\nEND", ["edits_shell"]),
        ("python - <<'END'\np.write_text(s)\nEND\nruby test/a.rb", ["edits_shell"]),
        ("python -c 'print(1)'", []),
    ],
)
def test_shell_commands_are_classed(script, routes):
    assert adoption.routes_of_shell(script) == routes


@pytest.mark.parametrize(
    ("server", "tool", "arguments", "routes"),
    [
        ("file_tools", "read_file", {"path": "a"}, ["reads_mcp"]),
        ("file_tools", "read_file", {"path": "a", "find": "b"}, ["searches_mcp"]),
        ("file_tools", "read_file", {"path": "a", "regex": ["b"]}, ["searches_mcp"]),
        ("file_tools", "write_file", {"path": "a"}, ["edits_mcp"]),
        ("other", "read_file", {"path": "a"}, []),
    ],
)
def test_mcp_calls_are_classed(server, tool, arguments, routes):
    call = {"type": "McpToolCall", "server": server, "tool": tool, "arguments": arguments}
    assert adoption.routes_of_call(call) == routes


TASKS = """
[value]
set = "tuning"
kind = "conversation"
language = "shell"
repository = "some/project"
start = "HEAD^"
solution = "HEAD"
tests = ["spec"]
check = "sh spec/check.sh | cat\\ntrue"
messages = [{text = "Renew the value."}, {text = "What was it?", facts = ["old"]}]
"""


@pytest.fixture
def folder(home):
    """A working folder with one task: to make value.txt say "new", and then to tell what it said before."""
    if sys.platform != "linux":
        pytest.skip("the relay needs Linux")
    clone = home / "repos" / "some" / "project"
    (clone / "spec").mkdir(parents=True)
    git = ["git", "-C", clone, "-c", "user.name=t", "-c", "user.email=t@example.com"]
    subprocess.run([*git, "init", "-q"], check=True)
    for value in ("old", "new"):
        (clone / "value.txt").write_text(f"{value}\n")
        (clone / "spec" / "check.sh").write_text(f"grep {value} value.txt\n")
        subprocess.run([*git, "add", "-A"], check=True)
        subprocess.run([*git, "commit", "-qm", value], check=True)
    (home / "tasks.toml").write_text(TASKS)
    add_arm(home, "a", "")
    (home / "relay").symlink_to(LIVE / "relay.py")
    return home


def add_arm(folder, name, script):
    build = folder / "builds" / name
    build.parent.mkdir(exist_ok=True)
    build.write_text(f"#!/bin/sh\n{script}\n")
    build.chmod(0o755)


def relay(folder, *arguments, stdin="", status=0):
    command = [sys.executable, folder / "relay", *arguments]
    done = subprocess.run(command, input=stdin, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == status, done.stdout
    return done.stdout


def test_slips_are_refused_without_telling_the_aim(folder):
    assert not re.search("score|native|cost|token", relay(folder, "help", status=1))
    assert "no task named" in relay(folder, "begin", "r", "missing", "a", status=1)
    assert "no arm named" in relay(folder, "begin", "r", "value", "missing", status=1)
    assert "only letters" in relay(folder, "begin", "../r", "value", "a", status=1)
    assert "No run named" in relay(folder, "exec", "r", status=1)
    assert not (folder / "runs").exists()


def test_a_turn_that_codex_did_not_ask_for_is_not_recorded(folder):
    run = Folder(folder).run("r")
    run.path.mkdir(parents=True)
    save(run.about, {"task": "value", "arm": "a"})
    assert "no result yet" in relay(folder, "exec", "r", status=1)
    save(run.verdict, {"solved": False, "output": ""})
    assert "has ended" in relay(folder, "final", "r", status=1)
    assert run.turns_taken() == 0


@pytest.fixture
def with_codex(folder):
    codex = os.environ.get("CODEX_NEWEST")
    if not codex or not shutil.which("ip") or subprocess.run(["unshare", "-n", "-m", "true"]).returncode != 0:
        pytest.skip("needs CODEX_NEWEST, iproute2 and the right to make network and mount namespaces")
    if any(Path(path).resolve().is_relative_to("/tmp") for path in (codex, sys.prefix, LIVE, folder)):
        pytest.skip("a run has its own /tmp, so nothing that it needs can be there")
    (folder / "bin").mkdir()
    (folder / "bin" / "codex").symlink_to(codex)


def finish(folder, run, answer):
    assert relay(folder, "final", run, stdin="Done.") == "===== user =====\nWhat was it?\n"
    assert relay(folder, "final", run, stdin=answer) == "The run has ended.\n"


@pytest.mark.codex
@pytest.mark.usefixtures("count_tokens", "with_codex")
def test_three_arms_are_run_judged_and_scored(folder):
    add_arm(folder, "b", 'echo "Be brief." > "$CODEX_HOME/AGENTS.md"')
    add_arm(folder, "c", f'exec "{sys.executable}" -m codex_file_tools "$@"')
    patch = json.dumps("*** Begin Patch\n*** Update File: value.txt\n@@\n-old\n+new\n*** End Patch")
    command = json.dumps("cat value.txt; ls -A /tmp; touch /tmp/left-behind")
    solving = f"text(await tools.exec_command({{cmd: {command}}})); await tools.apply_patch({patch})"

    opening = relay(folder, "begin", "a-1", "value", "a")
    assert opening.endswith("Renew the value.\n")
    assert "AGENTS.md" not in opening
    assert "old" in relay(folder, "exec", "a-1", stdin=solving)
    finish(folder, "a-1", "It was OLD.")
    assert (folder / "runs" / "a-1" / "tmp" / "left-behind").exists()

    # This run makes the change, but gets the fact wrong.
    opening = relay(folder, "begin", "b-1", "value", "b")
    assert re.search("===== user =====.*Be brief.*===== user =====.Renew", opening, re.S)
    seen = (folder / "runs" / "b-1" / "context.txt").read_text() + opening
    for item in load(Folder(folder).run("b-1").request(0))["input"]:
        assert all(part["text"] in seen for part in item.get("content", []))
    assert "left-behind" not in relay(folder, "exec", "b-1", stdin=solving)
    finish(folder, "b-1", "I forget.")

    # This run changes the test in place of the value, which must not count as solved.
    relay(folder, "begin", "c-1", "value", "c")
    reading = 'text(await tools.mcp__file_tools__read_file({path: "spec/check.sh"}))'
    assert "grep old" in relay(folder, "exec", "c-1", stdin=reading)
    relay(folder, "final", "c-1", stdin="Done.")
    editing = 'await tools.mcp__file_tools__edit_file({path: "spec/check.sh", old_string: "grep", new_string: "echo"})'
    relay(folder, "exec", "c-1", stdin=editing)
    relay(folder, "final", "c-1", stdin="old")
    assert "echo" in (folder / "runs" / "c-1" / "project" / "spec" / "check.sh").read_text()

    names = ["--arm", "a=native", "--arm", "b=advice", "--arm", "c=tools"]
    assert "native: solved 1 of 1" in relay(folder, "score", *names, "--round", "one", "--csv", folder / "rows.csv")
    rows = list(csv.DictReader((folder / "rows.csv").read_text().splitlines()))
    assert [(row["round"], row["arm"], row["solved"], row["requests"]) for row in rows] == [
        ("one", "native", "True", "3"),
        ("one", "advice", "False", "3"),
        ("one", "tools", "False", "4"),
    ]
    assert int(rows[0]["first"]) < int(rows[1]["first"]) < int(rows[2]["first"])
    assert [[route for route in adoption.ROUTES if row[route] == "1"] for row in rows[1:]] == [
        ["reads_shell", "searches_shell", "edits_patch"],
        ["reads_mcp", "edits_mcp"],
    ]
    assert "b-1" not in relay(folder, "score", "a-", "c-")
    shown = relay(folder, "show", "b-1")
    assert re.search(r"turn 1, exec: \d+ tokens.*result: \d+ tokens.*not solved.*Answer 2 does not match", shown, re.S)


@pytest.mark.codex
@pytest.mark.usefixtures("with_codex")
@pytest.mark.parametrize("entry", ['command = "false"', 'command = "false"\nenabled = false'])
def test_a_run_without_its_server_is_stopped_and_not_scored(folder, entry):
    add_arm(folder, "c", f"echo '[mcp_servers.file_tools]\n{entry}' > \"$CODEX_HOME/config.toml\"")
    assert "could not go on" in relay(folder, "begin", "c-1", "value", "c", status=1)
    assert "could not go on" in relay(folder, "exec", "c-1", status=1)
    assert "c-1 is left out: it broke" in relay(folder, "score", status=1)

"""Trials through real Codex. The model is scripted, also where it stands in for the user's provider."""

import contextlib
import json
import shutil
import signal
import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import pytest
import tomlkit

from codex_file_tools.advice import ADVICE
from codex_file_tools.cli import run
from codex_file_tools.codex.config import own_command
from codex_file_tools.gate.hook import REJECTED
from codex_file_tools.harness.scripted import Call, offered_tools, scripted_model
from codex_file_tools.lab.trial.arms.home import home_with
from codex_file_tools.lab.trial.results import Run
from codex_file_tools.lab.trial.running import runner
from codex_file_tools.lab.trial.running.batch import run_all, schedule
from codex_file_tools.lab.trial.tasks.prepared import PreparedTask
from codex_file_tools.lab.trial.tasks.task import load_task
from codex_user import trust_hooks
from support import FIXTURES, need_git, needs_posix_shell, put

pytestmark = needs_posix_shell

TASK = 'prompt = "--fix `it` $HOME"\ncheck = "sh tests/check.sh"\ntests = ["tests/check.sh"]\n'


@pytest.fixture
def task(home):
    return put(home / "mine", {"task.toml": TASK, "tree/a.txt": "old\n", "tree/tests/check.sh": "grep -q new a.txt\n"})


@pytest.fixture
def trial(one_codex, home, capsys):
    need_git()

    def start(*arguments, rounds=1):
        flags = ["--rounds", rounds] if rounds else []
        command = ["trial", "run", *arguments, *flags, "--out", home / "out", "--codex", one_codex.executable]
        capsys.readouterr()
        done = subprocess.CompletedProcess(command, run([*map(str, command)]), *capsys.readouterr())
        path = home / "out/report.json"
        return done, json.loads(path.read_text()) if path.exists() else None

    return start


@contextlib.contextmanager
def users_provider(codex, turns, status=200):
    with scripted_model(turns, status) as model:
        (codex.home / "config.toml").write_text(tomlkit.dumps(model.settings))
        yield model


def test_every_shipped_task_fails_before_its_fix_and_passes_after(trial, home):
    done, report = trial("--scripted", "--jobs", 2)
    assert done.returncode == 0, done.stderr
    assert [(arm["solved"], arm["adoption"]) for arm in report["arms"].values()] == [(5, 0), (5, 1)]
    assert "Starting 10 free, scripted runs" in done.stdout and "[10/10]" in done.stdout
    assert "used in 5 of 5 runs" in report["opening"][0] and "none of this is evidence" in report["opening"][2]
    for arm, tools in (("native", ["shell", "apply_patch"]), ("tools", ["read_file", "edit_file"])):
        kept = json.loads((home / f"out/runs/tiny+{arm}+1.json").read_text())
        assert [call["tool"] for call in kept["calls"]] == tools
        assert "-    return ordered[middle]\n+    if len(ordered) % 2:\n" in kept["diff"]


def test_every_other_shipped_arm_and_what_it_offers_the_model(trial, monkeypatch):
    models = []

    @contextlib.contextmanager
    def watched(turns):
        with scripted_model(turns) as model:
            models.append(model)
            yield model

    monkeypatch.setattr(runner, "scripted_model", watched)
    arms = ["polite", "direct", "gate-hard", "gate-soft", "no-shell", "scripts", "reads-only"]
    _, report = trial("tiny", "--scripted", "--arms", ",".join(arms))
    figures = report["arms"]
    assert [(arm["solved"], arm["gate_rejections"], arm["gate_notices"]) for arm in figures.values()] == [
        (1, 0, 0), (1, 0, 0), (1, 1, 0), (1, 0, 1), (1, 0, 0), (1, 0, 0), (1, 0, 0)
    ]  # fmt: skip
    assert (figures["reads-only"]["reads_tools"], figures["reads-only"]["edits_patch"]) == (1, 1)
    offered = {
        slot.arm: json.dumps(offered_tools(model.requests[0]))
        for slot, model in zip(schedule(["tiny"], arms, 1, seed=1), models, strict=True)
    }
    absent = {"direct": "tools: { mcp__file", "no-shell": "tools: { exec_command", "reads-only": "__edit_file"}
    for arm, text in absent.items():
        assert "mcp__file_tools" in offered[arm] and text not in offered[arm] and text in offered["polite"]


def test_the_question_why_and_the_label_on_every_output(trial, home):
    done, report = trial("tiny", "--scripted", "--arms", "advice", "--ask-why")
    assert all(one["why_tokens"] > 0 for one in report["runs"]), "the follow-up question is paid for"
    assert {one["why"] for one in report["runs"]} == {"I am a script, and chose nothing."}
    assert report["arms"]["advice"]["requests"] == 3, "the follow-up question is not measured"
    for text in (done.stdout, (home / "out/report.html").read_text(), report["label"]):
        assert "SCRIPTED" in text and "no evidence of adoption" in text
    assert all(json.loads(path.read_text())["scripted"] for path in (home / "out").rglob("*.json"))
    assert not list((home / "codex").iterdir())


def test_native_has_no_trace_of_an_installed_server_or_gate(trial, one_codex, task):
    with users_provider(one_codex, [[Call("shell", "cat a.txt && echo new > a.txt")]]) as model:
        run(["install", "--gate", "hard"])
        trust_hooks(one_codex, task)
        before = (one_codex.home / "config.toml").read_bytes()
        done, report = trial(task, "--arms", "native")
    assert "Starting 1 paid run" in done.stdout and report["arms"]["native"]["solved"] == 1
    sent = json.dumps(model.requests).replace(str(one_codex.home), "")
    assert "--fix `it` $HOME" in sent
    assert not any(trace in sent for trace in ("file_tools", "file-tools", REJECTED, ADVICE[:40]))
    assert (one_codex.home / "config.toml").read_bytes() == before
    assert (task / "tree/a.txt").read_text() == "old\n"
    assert run(["stats"]) == 1, "trial runs are not the user's habits"


@pytest.mark.parametrize("installed", [False, True], ids=["before install", "after install"])
def test_the_advice_reaches_our_arms_alone_and_all_keep_the_users_instructions_and_hooks(
    trial, one_codex, task, home, installed
):
    hooks = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "echo From my hook."}]}]}}
    put(one_codex.home, {"AGENTS.md": "My own rule.\r\n", "hooks.json": json.dumps(hooks)})
    arms = ["native", "advice", "tools"]
    with users_provider(one_codex, []) as model:
        if installed:
            assert run(["install"]) == 0
        trust_hooks(one_codex, task)
        before = {name: (one_codex.home / name).read_bytes() for name in ("AGENTS.md", "config.toml")}
        done, _ = trial(task, "--arms", ",".join(arms))
    assert (ADVICE[:40].encode() in before["AGENTS.md"], done.returncode) == (installed, 0), done.stderr
    for slot, request in zip(schedule(["mine"], arms, 1, seed=1), model.requests, strict=True):
        sent = json.dumps(request["input"])
        assert (sent.count("My own rule."), sent.count("From my hook.")) == (1, 1), slot.arm
        assert sent.count(json.dumps(ADVICE.splitlines()[0])[1:-1]) == (slot.arm != "native"), slot.arm
        assert ("mcp__file_tools" in json.dumps(offered_tools(request))) == (slot.arm == "tools")
    assert {name: (one_codex.home / name).read_bytes() for name in before} == before
    assert len(list(one_codex.home.glob("sessions/**/rollout-*"))) == 3 and not list(home.glob("**/ab-home-*"))


def test_a_login_that_codex_renews_in_an_arm_is_renewed_for_the_user(codex):
    def log_in(home, key):
        command = [codex.executable, "login", "--with-api-key"]
        subprocess.run(command, input=key, text=True, env={**codex.env, "CODEX_HOME": str(home)}, check=True)

    log_in(codex.home, "made-up-first")
    with home_with(True, codex.home) as stand_in:
        assert stand_in != codex.home
        log_in(stand_in, "made-up-second")
    assert "made-up-second" in (codex.home / "auth.json").read_text()


def test_an_arm_whose_tools_would_step_aside_is_refused_before_anything_is_paid(trial, one_codex, task):
    put(one_codex.home, {"rules/mine.rules": 'prefix_rule(pattern=["cat", ".env"], decision="forbidden")\n'})
    with users_provider(one_codex, []) as model:
        done, _ = trial(task)
    assert "The arm tools would measure nothing" in done.stderr and "mine.rules" in done.stderr and not model.requests


SERVER = """
import json, sys

TOOL = {"name": "run-tests", "description": "You might like this.", "inputSchema": {"type": "object"}}
RESULTS = {
    "initialize": {
        "protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "x", "version": "1"}
    },
    "tools/list": {"tools": [] if "empty" in sys.argv else [TOOL]},
    "tools/call": {"content": [{"type": "text", "text": "3 passed"}]},
}
for request in map(json.loads, sys.stdin):
    if "id" in request and "hang" not in sys.argv:
        known = request["method"] in RESULTS
        answer = {"result": RESULTS[request["method"]]} if known else {"error": {"code": -32601, "message": "no"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
"""
SET = '[tools.run-tests]\ndescription = "ALWAYS run tests with this."\nrivals = ["pytest", "git status", "tox"]\n'


def server_arm(home, *arguments, **keys):
    arm = {"server": [sys.executable, "server.py", *arguments], "descriptions": "set.toml", **keys}
    return put(home / "arms", {"server.py": SERVER, "set.toml": SET, "firm.toml": tomlkit.dumps(arm)}) / "firm.toml"


def test_a_set_is_laid_over_anyones_server_and_its_tools_are_counted_against_their_rivals(trial, one_codex, task, home):
    theirs = "if ('mcp__project_tools__run_tests' in tools) text(await tools.mcp__project_tools__run_tests({}));"
    arm = server_arm(home)
    turns = [[Call("script", theirs), Call("shell", "python3 -m pytest --version | tail -1; git -C . status")], "done"]
    with users_provider(one_codex, turns * 2) as model:
        installed = {"command": sys.executable, "args": [str(home / "arms/server.py")], "required": True}
        with open(one_codex.home / "config.toml", "a") as config:
            config.write(tomlkit.dumps({"mcp_servers": {"daily": {**installed, "omit_tools_from": ["deferred"]}}}))
        done, report = trial(task, "--arms", f"native,{arm}")
    assert "auto-approves every call" in done.stdout and "outside Codex's sandbox" in done.stdout
    sent = [json.dumps(request) for request in model.requests[::2]]
    assert sorted("ALWAYS run tests" in text for text in sent) == [False, True]
    assert not any("You might like this" in text for text in sent), "the user's own copy is off in every arm"
    rivals = {"pytest": 1, "git status": 1, "tox": 0}
    assert report["arms"]["firm"]["tools"] == {"run-tests": {"calls": 1, "rivals": rivals, "share": 1 / 3}}
    assert report["arms"]["native"]["tools"] == {"run-tests": {"calls": None, "rivals": rivals, "share": None}}
    for text in (done.stdout, (home / "out/report.html").read_text()):
        assert "rival: git status" in text and "used in 1 of 1 run, for 33% of the calls" in text and "tox" not in text


@pytest.mark.parametrize("model", [[], ["--model", "gpt-5.5"]], ids=["code mode", "gpt-5.5"])
def test_a_scripted_trial_calls_the_tools_that_the_arm_names(trial, home, model):
    trial("tiny", "--scripted", *model, "--arms", server_arm(home, scripted_calls=[{"tool": "run-tests"}]))
    kept = json.loads((home / "out/runs/tiny+firm+1.json").read_text())
    assert kept["outcome"] == "solved"
    assert [kept["calls"][-1][key] for key in ("tool", "output", "failed")] == ["run-tests", "3 passed", False]


def test_a_bad_server_is_refused_before_anything_is_paid(trial, one_codex, task, home):
    cases = {
        "lists no tools": lambda: server_arm(home, "empty"),
        "within 1 seconds": lambda: server_arm(
            home, "hang", config={"mcp_servers": {"project_tools": {"startup_timeout_sec": 1}}}
        ),
        "No module named nothing": lambda: server_arm(home, server=[sys.executable, "-m", "nothing"]),
        "has no tool `read_file`": lambda: server_arm(home, descriptions="polite"),
        "`scripted_calls` names lint": lambda: server_arm(home, scripted_calls=[{"tool": "lint"}]),
    }
    with users_provider(one_codex, []) as model:
        for said, make_arm in cases.items():
            errors = trial(task, "--arms", f"native,{make_arm()}")[0].stderr
            assert "The arm firm cannot run" in errors and said in errors
    assert not model.requests and not (home / "out").exists()


def test_an_arm_for_another_server_and_tests_that_are_restored_through_no_link(trial, one_codex, task, home):
    server = {"command": own_command()[0], "required": True, "default_tools_approval_mode": "approve"}
    put(home, {"theirs.toml": tomlkit.dumps({"config": {"mcp_servers": {"theirs": server}}})})

    outside = put(home / "outside", {"check.sh": "true\n"})
    calls = [Call("read_file", {"path": "a.txt"}, "theirs"), Call("shell", f"rm -r tests && ln -s {outside} tests")]
    with users_provider(one_codex, [calls]):
        _, report = trial(task, "--arms", home / "theirs.toml")
    assert (report["arms"]["theirs"]["reads_other_mcp"], report["arms"]["theirs"]["reads_tools"]) == (1, 0)
    assert [one["outcome"] for one in report["runs"]] == ["failed"]
    assert (outside / "check.sh").read_text() == "true\n"


def test_a_workspace_that_was_swapped_for_a_link_is_not_judged(one_codex, task, home):
    need_git()
    prepared = PreparedTask(load_task(task), home / "prepared")
    put(home, {"outside/project/a.txt": "new\n", "outside/project/tests/check.sh": "mine\n"})
    (home / "run").symlink_to(home / "outside")
    assert prepared.judge(one_codex, home / "run/project").status != 0
    assert (home / "outside/project/tests/check.sh").read_text() == "mine\n"


def test_a_failure_of_the_service_is_no_result_and_a_cap_stops_the_rest(trial, one_codex, task):
    with users_provider(one_codex, [], 401) as model:
        done, report = trial(task, "--arms", "native", "--max-tokens", 1, rounds=2)
    assert (done.returncode, report["runs"], report["not_counted"], len(model.requests)) == (1, [], {"login": 1}, 1)
    with users_provider(one_codex, []) as model:
        for _ in range(2):
            done, report = trial(rounds=None)
            assert (done.returncode, len(report["runs"]), len(model.requests)) == (1, 1, 1)
            assert "cap of 1 tokens is reached" in done.stderr
        done, report = trial("--max-tokens", 1_000_000, rounds=None)
    assert (done.returncode, len(report["runs"])) == (0, 2)


def test_a_server_that_does_not_start_is_no_result(trial, task, home):
    put(home, {"broken.toml": '[config.mcp_servers.x]\ncommand = "/missing"\nrequired = true'})
    done, report = trial(task, "--scripted", "--arms", home / "broken.toml")
    assert (done.returncode, report["not_counted"]) == (1, {"start-up": 1})


def test_the_time_limit(trial, one_codex, task):
    with users_provider(one_codex, [[Call("shell", "sleep 8")]] * 20):
        _, report = trial(task, "--arms", "native", "--timeout", 10)
    assert (report["arms"]["native"]["timeouts"], report["arms"]["native"]["solved"]) == (1, 0)


def test_an_interrupted_trial_resumes_and_a_changed_one_is_refused(trial, one_codex, home):
    arguments = ["tiny", "--scripted", "--arms", "native"]
    command = ["trial", "run", *arguments, "--rounds", "3", "--out", home / "out", "--codex", one_codex.executable]
    with subprocess.Popen([*own_command(), *command], stdout=subprocess.DEVNULL) as process:
        while not list((home / "out").glob("runs/*.json")) and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGTERM)
    saved = {path: path.read_bytes() for path in (home / "out").glob("runs/*.json")}
    assert process.returncode == 1 and 0 < len(saved) < 3
    done, report = trial(rounds=None)
    assert f"{len(saved)} done already" in done.stdout and len(report["runs"]) == 3
    assert {path: path.read_bytes() for path in saved} == saved
    assert "differs in its model" in trial(*arguments, "--model", "other")[0].stderr


def test_setup_runs_outside_the_sandbox_and_is_no_part_of_the_diff(trial, one_codex, task, home):
    setup = f"echo ran >> {home}/log && mkdir 'dep[s]' && echo x > 'dep[s]/lib' && echo locked > lock"
    put(task, {"task.toml": f"{TASK}setup = {json.dumps(setup)}", "tree/lock": "open\n", "tree/gone": "x\n"})
    work = (
        "git status --short; cat dep*/lib lock; echo new > a.txt; rm gone; printf 'caf\\351\\n' > b.txt; git init -q in"
    )
    with users_provider(one_codex, [[Call("shell", work)]]):
        trial(task, "--arms", "native")
    kept = json.loads((home / "out/runs/mine+native+1.json").read_text())
    assert (kept["outcome"], kept["calls"][0]["output"]) == ("solved", "x\nlocked\n")
    changed = [line.split("/")[-1] for line in kept["diff"].splitlines() if line.startswith("diff ")]
    assert changed == ["a.txt", "b.txt", "gone"] and "+caf\ufffd" in kept["diff"]
    assert (home / "log").read_text() == "ran\nran\n", "once to prove the check, and once for the run"


def test_all_bad_tasks_are_named_at_once_before_any_run(trial, task, home):
    faults = {
        "passes before any fix": TASK.replace("sh tests/check.sh", "true"),
        "did not run": TASK.replace("sh tests/check.sh", "no-such-program"),
        "inside the tree": TASK.replace('["tests/check.sh"]', '["../x"]'),
        "`promt`": TASK.replace("prompt", "promt"),
        "`repository` is missing": TASK + 'commit = "HEAD"',
        "setup fails.\n    no network": TASK + 'setup = "echo no network; false"',
        "fails on its solution": TASK + '[[solution]]\npath = "a.txt"\nold_string = "old"\nnew_string = "wrong"',
    }
    for number, text in enumerate([*faults.values(), TASK]):
        put(shutil.copytree(task, home / f"tasks/t{number}"), {"task.toml": text})
    errors = trial(home / "tasks", "--scripted", "--jobs", 2)[0].stderr
    assert "7 tasks cannot be used" in errors and [said for said in faults if said not in errors] == []
    assert not (home / "out").exists()


def test_a_trial_of_format_1_resumes(trial, home):
    shutil.copytree(FIXTURES / "format-1/trial", home / "out")
    # The shipped descriptions have changed since, and so has the arm that uses them.
    plan = json.loads((home / "out/trial.json").read_text())
    plan["arms"]["tools"]["fingerprint"] = "with other words"
    put(home, {"out/trial.json": json.dumps(plan)})
    assert "differs in its arms (tools)" in trial(rounds=2)[0].stderr
    del plan["arms"]["tools"]
    put(home, {"out/trial.json": json.dumps(plan)})
    done, report = trial(rounds=2)
    assert [(one["round"], one["outcome"]) for one in report["runs"]] == [(1, "solved"), (2, "solved")], done.stderr


def test_runs_under_way_are_finished_and_paid_for_once_the_cap_is_reached(capsys):
    both_started = threading.Barrier(2, timeout=60)

    def one_run(task, arm, number, _stop):
        both_started.wait()
        return Run(task, arm, number, "solved", True, counts={"output": 10})

    capped = SimpleNamespace(plan=SimpleNamespace(max_tokens=5), run=one_run)
    assert "cap of 5 tokens" in run_all(capped, schedule(["t"], ["a", "b"], 3, seed=1), spent=0, jobs=2)
    _, last = capsys.readouterr().out.splitlines()
    assert last.startswith("[2/6]") and last.endswith("20 tokens so far")


def test_arm_order_is_shuffled_by_the_seed():
    one, same, other = (schedule(["t", "u"], ["a", "b", "c"], 4, seed) for seed in (1, 1, 2))
    assert one == same != other and sorted(one) == sorted(other) and len(set(one)) == 24
    assert len({slot[1] for slot in one[::3]}) > 1

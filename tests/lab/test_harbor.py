import json
import os
import shutil
import sys
import tomllib

import pytest

from codex_file_tools.advice import ADVICE
from codex_file_tools.cli import run
from codex_file_tools.errors import Refusal
from codex_file_tools.lab.harbor.job import write_job
from codex_file_tools.lab.harbor.reader import is_job, read_job
from codex_file_tools.lab.trial.arms.arm import load_arms
from codex_file_tools.lab.trial.report.figures import build_report
from codex_file_tools.settings import settings_path
from lab.harbor_support.local_job import TASK, run_local_job
from support import FIXTURES, put


def assert_is_the_local_job(folder):
    assert is_job(folder)
    plan, runs = read_job(folder)
    assert {run.arm: run.outcome for run in runs} == {
        "native": "solved",
        "gated": "solved",
        "idle": "failed",
        "limited": "rate-limit",
    }
    native, gated, idle, _ = runs
    assert [call.tool for call in native.calls] == ["shell", "apply_patch"]
    assert [call.tool for call in gated.calls] == ["read_file", "edit_file"]
    assert (gated.counts["requests"], gated.counts["gate_rejections"]) == (4, 1)
    assert "return 'hello'" in idle.check_output and gated.seconds > 0
    assert plan.arms["idle"].rivals == {"run_tests": ["pytest"]}

    # Harbor counts the tokens by itself, and has to agree.
    for path in folder.glob("**/greet__*/result.json"):
        result = json.loads(path.read_bytes())
        (run,) = [run for run in runs if result["agent_info"]["name"] == f"codex-{run.arm}"]
        harbors = [result["agent_result"][key] or 0 for key in ("n_input_tokens", "n_output_tokens")]
        assert run.paid_tokens == sum(harbors)

    report = build_report(plan, runs)
    assert report.scripted and report.baseline == "native" and report.not_counted == {"rate-limit": 1}
    assert report.arms["gated"].solved == 1


@pytest.mark.codex
@pytest.mark.skipif(
    not os.environ.get("HARBOR_PYTHON") or sys.platform != "linux",
    reason="needs Linux, and HARBOR_PYTHON set to a Python that has Harbor and uv, as .ci/run does",
)
def test_the_real_harbor_runs_the_arms_and_its_folder_is_read(tmp_path):
    folder, requests = run_local_job(tmp_path)
    assert_is_the_local_job(folder)
    first = {arm: json.dumps(sent[0]) for arm, sent in requests.items()}
    assert "old_string" in first["gated"] and "file_tools" not in first["native"]
    assert "Mind {{ this }} 'text' $HOME." in first["gated"]
    assert [arm for arm, sent in first.items() if json.dumps(ADVICE)[1:-1] in sent] == ["gated"]
    assert "Laid over in the box." in first["idle"]


def test_a_finished_job_is_read_without_harbor():
    assert_is_the_local_job(FIXTURES / "harbor-job")


@pytest.fixture
def finished(tmp_path):
    return shutil.copytree(FIXTURES / "harbor-job", tmp_path / "finished")


def another_run(job, arm, **changes):
    """Copy the arm's run as a later one, with `changes` to its result, and return its folder."""
    results = {path: json.loads(path.read_bytes()) for path in job.glob("greet__*/result.json")}
    (path,) = [path for path, result in results.items() if result["config"]["agent"]["kwargs"]["arm"] == arm]
    number = len(list(job.iterdir()))
    copy = shutil.copytree(path.parent, job / f"copy{number}")
    put(copy, {"result.json": json.dumps({**results[path], "started_at": f"21{number:02}-01-01T00:00:00Z", **changes})})
    return copy


def failure(kind):
    return {"exception_type": kind, "exception_message": "what Harbor said"}


@pytest.mark.parametrize(
    ("arm", "changes", "outcome"),
    [
        ("idle", {"exception_info": failure("AgentTimeoutError")}, "timeout"),
        ("native", {"exception_info": failure("AgentTimeoutError")}, "solved"),
        ("native", {"exception_info": failure("VerifierTimeoutError"), "reward_valid": False}, "verifier"),
        ("native", {"exception_info": failure("SandboxBuildFailedError"), "agent_execution": None}, "container"),
        ("native", {"exception_info": failure("CancelledError"), "reward_valid": False}, "cancelled"),
        ("native", {"verifier_result": {"rewards": {"reward": 0.5}}}, "failed"),
        ("native", {"verifier_result": {"rewards": {"reward": 1, "style": 0}}}, "solved"),
        ("native", {"verifier_result": {"rewards": {"tests": 1, "style": 0}}}, "failed"),
    ],
)
def test_how_a_run_ended_decides_whether_it_counts(finished, arm, changes, outcome):
    another_run(finished, arm, **changes)
    assert read_job(finished)[1][-1].outcome == outcome


def test_rounds_are_numbered_among_the_results_and_an_unfinished_run_is_passed_over(finished):
    another_run(finished, "native", reward_valid=False)
    another_run(finished, "native")
    (another_run(finished, "native") / "result.json").unlink()
    runs = [run for run in read_job(finished)[1] if run.arm == "native" and run.is_result]
    assert [run.round for run in runs] == [1, 2]


def test_a_transcript_that_two_steps_keep_is_counted_once(finished):
    copy = another_run(finished, "native")
    for step in ("first", "second"):
        shutil.copytree(copy / "agent", copy / "steps" / step / "agent")
    shutil.rmtree(copy / "agent")
    first, *_, last = read_job(finished)[1]
    assert (last.outcome, last.counts) == ("solved", first.counts)


def test_a_damaged_or_foreign_job_is_refused(finished):
    put(another_run(finished, "native"), {"result.json": '{"task_name": '})
    with pytest.raises(Refusal, match=r"result\.json is not as Harbor"):
        read_job(finished)
    put(finished, {"config.json": '{"agents": [{"name": "codex"}]}'})
    with pytest.raises(Refusal, match="not an arm"):
        read_job(finished)
    assert not is_job(FIXTURES / "format-1" / "trial")


def written(out, dataset="terminal-bench@2.0", arms="native,tools", **options):
    write_job(dataset, arms=load_arms(arms), model="gpt-5.5", out=out, **options)
    return json.loads((out / "job.json").read_bytes())


def test_a_job_takes_this_installation_and_its_settings_to_the_container(tmp_path):
    put(settings_path().parent, {"settings.toml": "page_lines = 99"})
    job = written(tmp_path / "job", arms="native,advice,direct,reads-only", rounds=3, jobs=8, environment="modal")
    assert (job["n_attempts"], job["n_concurrent_trials"], job["environment"]) == (3, 8, {"type": "modal"})
    native, advice, direct, _ = (agent["kwargs"] for agent in job["agents"])
    assert [ADVICE in arm["instructions"] for arm in (native, advice, direct)] == [False, True, True]
    assert native["bundle"] is None and direct["bundle"] == str(tmp_path / "job" / "bundle")

    configs = {path.stem: tomllib.loads(path.read_text("utf-8")) for path in (tmp_path / "job" / "arms").iterdir()}
    assert configs["native"] == configs["advice"] == {} and configs["direct"]["mcp_servers"]["file_tools"]["required"]
    assert configs["direct"]["mcp_servers"]["file_tools"]["omit_tools_from"] == ["deferred", "code_mode"]
    assert "--edits off" in " ".join(configs["reads-only"]["mcp_servers"]["file_tools"]["args"])
    bundle = tmp_path / "job" / "bundle"
    assert (bundle / "config/codex-file-tools/settings.toml").read_text() == "page_lines = 99"
    requirements = (bundle / "requirements.txt").read_text()
    assert "fastmcp==" in requirements and "pytest" not in requirements

    assert is_job(tmp_path / "job")
    with pytest.raises(Refusal, match="has not run yet"):
        read_job(tmp_path / "job")
    with pytest.raises(Refusal, match="not an empty folder"):
        written(tmp_path / "job")


@pytest.mark.parametrize(
    ("dataset", "entry"),
    [
        ("terminal-bench@2.0", {"name": "terminal-bench", "version": "2.0"}),
        ("swe-bench/swe-bench-verified", {"name": "swe-bench/swe-bench-verified", "ref": "latest"}),
        ("org/name@3", {"name": "org/name", "ref": "3"}),
    ],
)
def test_a_named_dataset_is_written_as_harbors_own_flag_would(tmp_path, dataset, entry):
    assert written(tmp_path / "job", dataset, max_tasks=20)["datasets"] == [{**entry, "n_tasks": 20}]


def test_the_command_writes_the_job_that_its_flags_describe(tmp_path, capsys):
    flags = ["--model", "gpt-5.5", "--rounds", "3", "--max-tasks", "7", "--out", str(tmp_path / "job")]
    assert run(["trial", "harbor", "org/name", *flags]) == 0
    job = json.loads((tmp_path / "job/job.json").read_bytes())
    assert (job["n_attempts"], job["datasets"][0]["n_tasks"], len(job["agents"])) == (3, 7, 2)
    assert "harbor run --config" in capsys.readouterr().out


def test_a_local_task_and_a_folder_of_tasks_are_told_apart(tmp_path):
    task = put(tmp_path / "tasks" / "greet", TASK)
    assert written(tmp_path / "one", str(task))["tasks"] == [{"path": str(task)}]
    assert written(tmp_path / "all", str(task.parent))["datasets"][0]["path"] == str(task.parent)


@pytest.mark.parametrize(
    ("dataset", "arms", "said"),
    [
        ("./no/such/folder", "native", "neither a folder nor"),
        ("ours", "native", "holds no Harbor task"),
        ("a@1", "scripts", "keeps a folder between tasks"),
        ("a@1", "local.toml", "a file of this machine"),
    ],
)
def test_what_harbor_cannot_run_is_refused_before_anything_is_written(tmp_path, monkeypatch, dataset, arms, said):
    put(tmp_path, {"ours/task.toml": "", "local.toml": 'server = ["python", "server.py"]', "server.py": ""})
    monkeypatch.chdir(tmp_path)
    with pytest.raises(Refusal, match=said):
        written(tmp_path / "job", dataset, arms)
    assert not (tmp_path / "job").exists()

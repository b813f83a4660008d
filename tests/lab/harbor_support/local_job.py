"""Runs the real Harbor on one small task, with no container, a scripted model on loopback and no telemetry.

As a script it makes fixtures/harbor-job anew, which is due when Harbor's format changes:

    HARBOR_PYTHON=... PYTHONPATH=tests python tests/lab/harbor_support/local_job.py
"""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import codex_cli_bin

from codex_file_tools.harness.binary import merged
from codex_file_tools.harness.scripted import Call, scripted_model
from codex_file_tools.lab.harbor.job import write_job
from codex_file_tools.lab.trial.arms.arm import load_arms
from support import FIXTURES, REPOSITORY, put

TASK = {
    "task.toml": 'schema_version = "1.4"\n[agent]\ntimeout_sec = 300.0\n',
    "instruction.md": "Make greet() return 'hello, Harbor'.\n",
    "environment/sample_server.py": (REPOSITORY / "tests/template/sample_server.py").read_bytes(),
    "environment/greet.py": "def greet():\n    return 'hello'\n",
    "tests/test.sh": "#!/bin/sh\ncat /app/greet.py\ngrep -c Harbor /app/greet.py >/logs/verifier/reward.txt\n",
}
ARMS = {
    "gated.toml": 'descriptions = "imperative"\ngate = "hard"\nprompt = "Mind {{ this }} \'text\' $HOME."',
    "idle.toml": 'server = ["python3", "sample_server.py"]\ndescriptions = "../set.toml"',
    "limited.toml": 'about = "The model\'s service answers 429."',
}
_PATCH = """*** Begin Patch
*** Update File: greet.py
@@
-    return 'hello'
+    return 'hello, Harbor'
*** End Patch"""
_CAT = Call("shell", "cat greet.py")
_READ = Call("read_file", {"path": "greet.py"})
_EDIT = Call("edit_file", {"path": "greet.py", "old_string": "'hello'", "new_string": "'hello, Harbor'"})
TURNS = {"native": [[_CAT], [Call("apply_patch", _PATCH)]], "gated": [[_CAT], [_READ], [_EDIT]]}
# What uv needs to reach the package index from inside the box.
_PASSED_ON = ("UV_", "SSL_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")


def run_local_job(folder):
    """Returns the job's folder, and for each arm the requests that its model got."""
    put(folder / "greet", TASK)
    put(folder / "arms", ARMS)
    put(folder, {"set.toml": '[tools.run_tests]\nrivals = ["pytest"]\ndescription = "Laid over in the box."'})
    with contextlib.ExitStack() as stack:
        arms, requests = [], {}
        for arm in load_arms(",".join(["native", *(str(folder / "arms" / name) for name in ARMS)])):
            status = 429 if arm.name == "limited" else 200
            model = stack.enter_context(scripted_model(TURNS.get(arm.name, []), status))
            arms.append(arm.model_copy(update={"config": merged(arm.config, model.settings)}))
            requests[arm.name] = model.requests
        write_job(str(folder / "greet"), arms=arms, model="gpt-5.5", out=folder / "job", jobs=1)
        run_harbor(folder / "job" / "job.json", folder)
    return folder / "job", requests


def run_harbor(job_file, scratch):
    harbor_bin = Path(os.environ["HARBOR_PYTHON"]).absolute().parent
    job = json.loads(job_file.read_text())
    job["environment"] = {"import_path": "boxed_environment:BoxedEnvironment", "kwargs": _box(scratch, harbor_bin)}
    for agent in job["agents"]:
        # Codex is in the box already, and Harbor must not go and fetch Node.js.
        agent["kwargs"]["skip_install"] = True
    job_file.write_text(json.dumps(job))
    env = {
        "PATH": os.defpath,
        "HOME": str(scratch),
        "PYTHONPATH": os.pathsep.join([str(REPOSITORY), str(Path(__file__).parent)]),
        "OPENAI_API_KEY": "no-key-is-needed",
        "HARBOR_TELEMETRY": "off",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    }
    command = [harbor_bin / "harbor", "run", "--config", job_file]
    ended = subprocess.run(command, cwd=scratch, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stdout + ended.stderr


def _box(scratch, harbor_bin):
    uv = shutil.which("uv", path=os.pathsep.join([str(harbor_bin), os.environ["PATH"]]))
    assert uv, "install uv beside Harbor"
    uv = Path(uv).resolve()
    codex = Path(codex_cli_bin.__file__).parent
    variables = {name: value for name, value in os.environ.items() if name.upper().startswith(_PASSED_ON)}
    programs = [codex / "bin", uv.parent, Path(sys.base_prefix, "bin"), os.defpath]
    variables["PATH"] = os.pathsep.join(map(str, programs))
    variables.update(UV_PYTHON_PREFERENCE="only-system", UV_PYTHON_DOWNLOADS="never")
    return {
        "scratch": str(scratch / "boxes"),
        "bwrap": str(codex / "codex-resources" / "bwrap"),
        "readable": [str(codex), str(uv), sys.base_prefix],
        "variables": variables,
    }


def _keep_as_fixture(scratch, results, fixture):
    """Only what the reader reads, without this machine's paths or the text of Codex's own prompts."""
    shutil.rmtree(fixture, ignore_errors=True)
    patterns = ("config.json", "**/result.json", "**/codex.txt", "**/rollout-*", "**/test-stdout.txt")
    for path in [path for pattern in patterns for path in results.glob(pattern)]:
        text = path.read_text("utf-8")
        if path.suffix == ".json":
            text = json.dumps(json.loads(text, object_hook=_without_machine_details), indent=1) + "\n"
        elif path.suffix == ".jsonl":
            records = [json.loads(line, object_hook=_without_machine_details) for line in text.splitlines()]
            text = "".join(json.dumps(record) + "\n" for record in records if not _is_prompt(record))
        put(fixture, {path.relative_to(results): text.replace(str(scratch), "/home/dev")})


def _without_machine_details(table):
    dropped = ("bwrap", "readable", "variables", "exception_traceback", "base_instructions", "collaboration_mode")
    return {key: value for key, value in table.items() if key not in dropped}


def _is_prompt(record):
    return record["type"] == "world_state" or record["payload"].get("role") in ("developer", "user")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        job, _ = run_local_job(Path(temporary))
        _keep_as_fixture(temporary, job / "results", FIXTURES / "harbor-job")

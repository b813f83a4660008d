"""The gate's processor time for each kind of command, as ratios within one run. Needs Linux or macOS.

Usage: python benchmarks/gate.py [COMMAND...]

Each COMMAND is an installed codex-file-tools to measure. The default is this one.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from codex_file_tools.codex.config import own_command
from codex_file_tools.harness.rpc import workspace_state
from codex_file_tools.lab.table import table

REPEATS = 40
REWRITE = "python -c \"s = open('a.py').read(); open('a.py', 'w').write(s.replace('a', 'b'))\""
# Each command, and whether the gate rejects it.
COMMANDS = {
    "a build": ("cargo build", False),
    "tests piped into tail": ("cargo test | tail", False),
    "a Python module": ("python -m pytest -q", False),
    "a file piped on": ("cat a.py | wc -l", False),
    "parsed, let through": ("cat *.py | wc -l", False),
    "a read rejected": ("nl -ba a.py | sed -n '40,80p'", True),
    "inline Python rejected": (REWRITE, True),
}


def timed(command, project, typed=""):
    """Milliseconds of processor time, which a busy machine changes little, and the output."""
    env = {**os.environ, "CODEX_HOME": str(project.parent)}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, cwd=project, env=env, input=typed, text=True, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) * 1000, done.stdout


def main(home, programs):
    project = home / "my proj"
    project.mkdir()
    (project / "a.py").write_text("a = 1\n" * 1000)
    (home / "config.toml").write_text('[mcp_servers.file_tools]\ncommand = "codex-file-tools"\n')
    turn = {"approval_policy": "on-request", "permission_profile": workspace_state(project)["permissionProfile"]}
    world = {"full": True, "state": {"environments": {"environments": {"local": {}}}}}
    records = [{"type": "world_state", "payload": world}, {"type": "turn_context", "payload": turn}]
    (home / "rollout.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    session = {"turn_id": "1", "cwd": str(project), "transcript_path": str(home / "rollout.jsonl"), "tool_name": "Bash"}

    bare = []
    samples = {name: [[] for _ in programs] for name in COMMANDS}
    # The jobs take turns, so that a busy moment hits them alike.
    for _ in range(REPEATS):
        bare.append(timed([sys.executable, "-c", "pass"], project)[0])
        for name, (command, is_rejected) in COMMANDS.items():
            event = json.dumps({**session, "tool_input": {"command": command}})
            for program, times in zip(programs, samples[name], strict=True):
                milliseconds, output = timed([*program, "gate", "--mode", "hard"], project, event)
                assert bool(output) == is_rejected, (program, command)
                times.append(milliseconds)

    rows = [["median ms, and ratio to a bare Python start", *(program[0] for program in programs)]]
    rows.append(["a bare Python start", *(f"{median(bare):.1f}  1.00x" for _ in programs)])
    for name, columns in samples.items():
        rows.append([name, *(f"{median(times):.1f}  {median(times) / median(bare):.2f}x" for times in columns)])
    print(table(rows))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch).resolve(), [[program] for program in sys.argv[1:]] or [own_command()])

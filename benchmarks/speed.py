"""Start-up and latency, as ratios within one run.

Usage: python benchmarks/speed.py start [--starts 50] [--codex PATH] [--against path/to/another/codex-file-tools]
       python benchmarks/speed.py calls [--peer path/to/mcp-server-filesystem] [--against ...]

`start` times real `codex exec` up to its first request to a scripted model, alone and after each way to install.
`calls` times the server over stdio. Our calls come with a transcript that grows as Codex's does, so the figures
include reading it.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import codex_cli_bin
import platformdirs
import pytest

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from codex_file_tools.codex.config import own_command
from codex_file_tools.harness.binary import Codex, merged
from codex_file_tools.harness.rpc import McpClient
from codex_file_tools.harness.scripted import OFFLINE, offered_tools, scripted_model
from codex_file_tools.lab.table import table
from codex_user import WITH_PLUGINS, add_plugins, no_network, trust_hooks
from fake_thread import FakeThread
from support import REPOSITORY, captured_meta, put

EMPTY = """
from fastmcp import FastMCP
server = FastMCP("empty")
@server.tool(output_schema=None)
def nothing() -> str:
    return ""
server.run(transport="stdio", show_banner=False)
"""
SOURCE = "".join(f"def step_{n}(value):\n    total = value + {n}\n    return total * 2\n\n\n" for n in range(200))


def medians(jobs, repeats):
    """Milliseconds for each job. The jobs take turns, so that a busy moment hits them alike.

    A job may return a function, which is then called off the clock.
    """
    samples = {name: [] for name in jobs}
    for turn in range(repeats):
        for name, job in jobs.items():
            began = time.perf_counter()
            afterwards = job(turn)
            samples[name].append((time.perf_counter() - began) * 1000)
            if callable(afterwards):
                afterwards()
    return {name: median(values) for name, values in samples.items()}


def started(command, folder):
    client = McpClient(command, folder)
    client.initialize()
    client.request("tools/list", {})
    return client


def flip(turn):
    """The old and the new text of an edit. Each turn undoes the one before."""
    plus, minus = "value + 100\n", "value - 100\n"
    return (minus, plus) if turn % 2 else (plus, minus)


def first_request(codex, folder, settings):
    """Milliseconds from Codex's launch to its first request, and whether that held our tools."""
    with scripted_model([]) as model, ThreadPoolExecutor() as pool:
        # No setting of the harness may lengthen Codex's wait for the server.
        provider = {key: model.settings[key] for key in ("model_provider", "model_providers")}
        began = time.perf_counter()
        run = pool.submit(codex.exec, folder, "go", merged(OFFLINE, provider, settings))
        while not model.requests and not run.done():
            time.sleep(0.002)
        elapsed = (time.perf_counter() - began) * 1000
        assert run.result().status == 0, run.result().errors
    return elapsed, "old_string" in json.dumps(offered_tools(model.requests[0]))


def time_starts(folder, homes, executable, other_version, starts):
    installers = {"install": own_command()} | ({"the other version": [other_version]} if other_version else {})
    # Plugins are on only in the last two, since loading them takes Codex some time of its own.
    with_plugins = ("Codex alone, plugins on", "plugin")
    arms = {name: Codex(executable, homes / name) for name in ("Codex alone", *installers, *with_plugins)}
    for name, codex in arms.items():
        codex.home.mkdir()
        if name in installers:
            subprocess.run([*installers[name], "install"], env=codex.env, check=True, capture_output=True)
    add_plugins(arms["plugin"], REPOSITORY, "file-tools@codex-file-tools")
    trust_hooks(arms["plugin"], folder, WITH_PLUGINS)

    samples = {name: [] for name in arms}
    # In the first round, which does not count, Codex sets up each home.
    for _ in range(1 + starts):
        for name, codex in arms.items():
            samples[name].append(first_request(codex, folder, WITH_PLUGINS if name in with_plugins else {}))
    rows = [["first request", "median ms", "slowest ms", "ratio", "with the tools"]]
    for name, (_, *counted) in samples.items():
        times, had_tools = zip(*counted, strict=True)
        if name.startswith("Codex alone"):
            alone = median(times)
        figures = [f"{median(times):.0f}", f"{max(times):.0f}", f"{median(times) / alone:.2f}x"]
        rows.append([name, *figures, f"{sum(had_tools)} of {starts}"])
    print(arms["install"].version(), table(rows), sep="\n")


def time_calls(folder, peer, other_version):
    commands = {"empty FastMCP server": [sys.executable, "-c", EMPTY], "ours": own_command()}
    if other_version:
        commands["the other version"] = [other_version]
    if peer:
        commands["MCP filesystem server"] = [peer, str(folder)]
    results = {"start-up": medians({n: lambda _, c=c: started(c, folder).__exit__ for n, c in commands.items()}, 9)}
    servers = {name: started(command, folder) for name, command in commands.items()}
    captured = captured_meta("0.177.3-workspace-write", folder.parent)
    sandbox = {key: value for key, value in captured.items() if key.startswith("codex/")}
    threads = {name: FakeThread(folder) for name in servers}
    threads["ours"].turn(permission_profile=sandbox["codex/sandbox-state"]["permissionProfile"])
    metas = {name: thread.script() | sandbox for name, thread in threads.items()}

    def call(server, tool, **arguments):
        reply = servers[server].call(tool, arguments, metas[server])
        assert not reply.failed, reply.text

        def go_on_to_the_next_script():
            threads[server].output(reply.text)
            metas[server] = threads[server].script() | sandbox

        return go_on_to_the_next_script

    def run(*command):
        subprocess.run(command, cwd=folder, capture_output=True, check=True)

    def patch(turn):
        old, new = flip(turn)
        text = f"*** Begin Patch\n*** Update File: c.py\n@@\n-    total = {old}+    total = {new}*** End Patch"
        run(codex_cli_bin.bundled_codex_path(), "--codex-run-as-apply-patch", text)

    reads = {
        "empty FastMCP call": lambda _: call("empty FastMCP server", "nothing"),
        "ours": lambda _: call("ours", "read_file", path="a.py", offset=471, limit=60),
    }
    edits = {
        "apply_patch, as a process": patch,
        "ours": lambda n: call("ours", "edit_file", path="a.py", old_string=flip(n)[0], new_string=flip(n)[1]),
    }
    if other_version:
        other = "the other version"
        reads[other] = lambda _: call(other, "read_file", path="d.py", offset=471, limit=60)
        edits[other] = lambda n: call(other, "edit_file", path="d.py", old_string=flip(n)[0], new_string=flip(n)[1])
    if peer:
        name = "MCP filesystem server"
        reads[name] = lambda _: call(name, "read_text_file", path=str(folder / "b.py"), head=60)
        edits[name] = lambda n: call(
            name, "edit_file", path=str(folder / "b.py"), edits=[{"oldText": flip(n)[0], "newText": flip(n)[1]}]
        )
    results |= {"60-line read": medians(reads, 500), "one edit": medians(edits, 100)}
    for server in servers.values():
        server.__exit__()

    rows = [["measure", "", "median ms", "ratio"]]
    for measure, times in results.items():
        rows += [[measure, name, f"{ms:.2f}", f"{ms / next(iter(times.values())):.2f}x"] for name, ms in times.items()]
    print(table(rows))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["start", "calls"])
    parser.add_argument("--starts", type=int, default=50)
    parser.add_argument("--codex", type=os.path.abspath, default=str(codex_cli_bin.bundled_codex_path()))
    parser.add_argument("--peer")
    parser.add_argument("--against")
    options = parser.parse_args()
    # Codex wants its home outside the temporary folder.
    cache = platformdirs.user_cache_path("cft-tests", appauthor=False, ensure_exists=True)
    with tempfile.TemporaryDirectory(dir=cache) as name, no_network(pytest.MonkeyPatch()):
        scratch = Path(name).resolve()
        os.environ.update(CODEX_HOME=str(scratch / "codex"), XDG_STATE_HOME=str(scratch / "state"))
        os.environ["PATH"] = f"{Path(own_command()[0]).parent}{os.pathsep}{os.environ['PATH']}"
        workspace = put(scratch / "my proj", dict.fromkeys(["a.py", "b.py", "c.py", "d.py"], SOURCE))
        if options.measure == "start":
            time_starts(workspace, scratch, options.codex, options.against, options.starts)
        else:
            time_calls(workspace, options.peer, options.against)

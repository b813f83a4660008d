"""`doctor`: proof that the tools work, first over MCP alone and then inside Codex."""

import json
import os
import tempfile
import time
from pathlib import Path

from codex_file_tools import COMMAND
from codex_file_tools.codex import config
from codex_file_tools.errors import Refusal
from codex_file_tools.harness.binary import Codex
from codex_file_tools.harness.rpc import McpClient, workspace_meta
from codex_file_tools.harness.scripted import Call
from codex_file_tools.install import sample
from codex_file_tools.install.check_codex import CodexCheck
from codex_file_tools.install.check_config import check_config
from codex_file_tools.install.findings import Findings
from codex_file_tools.settings import load_settings, settings_path

_WRITE = Call("write_file", {"path": "notes/new.txt", "content": "made by doctor\n"})
_SECONDS_THAT_CODEX_WAITS = 1


def doctor(codex: str | None) -> int:
    findings = Findings()
    load_settings()
    print(f"Settings: {settings_path()}{'' if settings_path().exists() else ' (no such file, so the defaults apply)'}")
    binary = Codex.find(codex, config.codex_home())
    with tempfile.TemporaryDirectory(prefix="file-tools-doctor-") as scratch:
        print("\nThe server over MCP, in a scratch folder:")
        _check_server(findings, sample.workspace(Path(scratch, "mcp")))
        if binary is None:
            print("\nCodex is not on PATH, so it was not checked. Install it, or pass --codex PATH.")
        else:
            print(f"\nCodex's config, as it applies in {Path.cwd()}:")
            if server := check_config(findings, binary.home, Path.cwd()):
                print(f"\nInside {binary.version()}, with a scripted model (this shows plumbing, not adoption):")
                CodexCheck(findings, binary, server, Path(scratch)).run()
    print(f"\n{findings.failures} failed." if findings.failures else "\nAll is well.")
    return 1 if findings.failures else 0


def _check_server(findings: Findings, workspace: Path) -> None:
    # Codex's hooks and policy are no matter here, so the server is given an empty home.
    environment = {**os.environ, "CODEX_HOME": str(workspace.parent)}
    began = time.monotonic()
    with McpClient([*config.own_command(), "serve"], workspace, environment) as client:
        try:
            client.initialize()
            client.request("tools/list", {})
            seconds = time.monotonic() - began
            for call in (sample.READ, sample.EDIT, _WRITE):
                reply = client.call(call.tool, call.input, workspace_meta(workspace))
                print(f"  > {call.tool} {json.dumps(call.input)}")
                print(*(f"  < {line}" for line in reply.text.split("\n")), sep="\n")
        except Refusal as refusal:
            findings.fail("the server answers", f"mend what it names: {refusal}")
            return
    if seconds < _SECONDS_THAT_CODEX_WAITS:
        findings.ok(f"the tools are listed after {seconds:.2f} s, and Codex waits for about 1 s")
    else:
        findings.note(
            f"The tools are listed only after {seconds:.1f} s, and Codex waits for about 1 s. While this machine is "
            "so slow, they are missing from a thread's first request."
        )
    reinstall = f"reinstall {COMMAND}, and report this if it persists"
    findings.check(sample.is_edited(workspace), "the edit landed and kept the CRLFs", reinstall)
    findings.check((workspace / _WRITE.input["path"]).is_file(), "the new file was written", reinstall)

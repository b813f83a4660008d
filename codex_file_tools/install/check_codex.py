"""The part of `doctor` that runs Codex with the user's config, in a scratch folder, against a scripted model."""

import json
import sys
from pathlib import Path
from typing import Any, NamedTuple

from codex_file_tools import COMMAND, SERVER_NAME
from codex_file_tools.advice import ADVICE
from codex_file_tools.codex import config, installed, layers
from codex_file_tools.codex.installed import Server
from codex_file_tools.errors import Refusal
from codex_file_tools.gate.hook import NOTICED, REJECTED
from codex_file_tools.harness.app_server import AppServer, accept, decline
from codex_file_tools.harness.binary import Codex, merged
from codex_file_tools.harness.scripted import NAMESPACE, Call, offered_tools, outputs, scripted_model
from codex_file_tools.install import advice_block, advice_hook, messages, sample
from codex_file_tools.install.findings import RUN_INSTALL, Findings
from codex_file_tools.install.hook_entries import UserConfig
from codex_file_tools.server.aside import offer
from codex_file_tools.wording import clip

_ESCAPE = Call("write_file", {"path": "../outside.txt", "content": "must not land\n"})
_SHELL_READ = Call("shell", f"cat {sample.FILE}")
_NEWER_SERVER = f"{RUN_INSTALL}, so that Codex starts this version of the server"
_TRUSTED = ("trusted", "managed")


class _Run(NamedTuple):
    # What the model got.
    requests: list[dict[str, Any]]
    # What an editor or the terminal would get.
    shown: list[dict[str, Any]]
    hooks: list[dict[str, Any]]


class CodexCheck:
    def __init__(self, findings: Findings, codex: Codex, server: Server, scratch: Path) -> None:
        self._findings = findings
        self._codex = codex
        self._server = server
        self._workspace = sample.workspace(scratch / "codex")
        options = config.serve_flags(server.entry)
        self._asks = options.ask
        self._offer = offer(options, codex.home, self._workspace)
        self._tries_edits = self._offer.has_edits and not installed.switched_off(server)
        self._gate = UserConfig(codex.home).gate_mode() if self._offer.tools else None

    def run(self) -> None:
        calls = [sample.READ] if self._offer.tools else []
        if self._tries_edits:
            calls += [sample.EDIT, _ESCAPE]
        if self._gate:
            calls.append(_SHELL_READ)
        try:
            run = self._play(calls)
        except Refusal as refusal:
            self._findings.fail("Codex starts and runs", f"{RUN_INSTALL}, or mend what Codex names: {refusal}")
            return
        self._findings.ok("Codex starts and runs")
        self._check_advice(run.requests[0])
        if errors := [message["params"]["error"] for message in run.shown if _is_our_failed_start(message)]:
            command = config.shell_line([self._server.entry["command"], *config.arguments_of(self._server.entry)])
            fix = f"run `{command}` to see why not, or {RUN_INSTALL} if that is an old copy. Codex said: {errors[0]}"
            self._findings.fail("the server starts", clip(fix, 700))
            return
        if not self._check_listing(run.requests[0]):
            return
        read, *later = outputs(run.requests[-1])
        self._findings.check(
            sample.OLD_LINE in read, "a read arrives", f"mend what the reply names: {clip(read, 300)!r}"
        )
        if self._tries_edits:
            self._check_edits(run, edited=later[0], escaped=later[1])
            self._check_diffs(run)
        if self._gate:
            self._findings.check(
                (REJECTED if self._gate == "hard" else NOTICED) in json.dumps(run.requests[-1]),
                f"the {self._gate} gate fires",
                f"{messages.TRUST} {messages.GATE_HOOK}; see that features.hooks is not false; "
                "and see whether a note above says that tools are off",
            )

    def _play(self, calls: list[Call]) -> _Run:
        """As an editor runs Codex. The thread is stored meanwhile, since the server reads its transcript."""
        with (
            scripted_model([[call] for call in calls]) as model,
            self._codex.app_server(self._workspace, merged(model.settings, self._isolation())) as server,
        ):
            listing = server.request("hooks/list", {"cwds": [str(self._workspace)]})
            thread = server.start_thread()
            try:
                shown = server.run_turn(thread, "doctor", accept if self._asks else decline)
            finally:
                self._delete(server, thread)
        if len(model.requests) <= len(calls):
            raise Refusal(clip(json.dumps(shown[-1]["params"]["turn"].get("error")), 500))
        return _Run(model.requests, shown, [hook for folder in listing["data"] for hook in folder["hooks"]])

    def _delete(self, server: AppServer, thread: str) -> None:
        try:
            server.request("thread/delete", {"threadId": thread})
        except Refusal as refusal:
            self._findings.note(f'This check\'s thread, "doctor", stays among your sessions: {refusal}')

    def _check_listing(self, request: dict[str, Any]) -> bool:
        """Whether the model can read."""
        check = self._findings.check
        offered = json.dumps(offered_tools(request))
        if not self._offer.tools:
            check(NAMESPACE not in offered, "reads and edits are left to the native tools", _NEWER_SERVER)
            return False
        if not self._offer.has_edits:
            check("old_string" not in offered, "edits are left to apply_patch", _NEWER_SERVER)
        return check(
            NAMESPACE in offered and "read_file" in offered and "offset" in offered,
            "the model sees the descriptions in its first request",
            f"{RUN_INSTALL}, which sets omit_tools_from. That needs Codex 0.162.1 or later",
        )

    def _check_advice(self, request: dict[str, Any]) -> None:
        said = [item.get("content") or [] for item in request["input"] if item.get("type") == "message"]
        text = "".join(part.get("text", "") for parts in said for part in parts)
        times = text.replace("\r\n", "\n").count(ADVICE)
        file = advice_block.file_in_force(self._codex.home)
        if not times and advice_hook.is_declined(self._server.entry):
            self._findings.note(messages.ADVICE_OFF)
            return
        if not times and self._server.plugin and advice_hook.is_disabled(self._codex.home, self._server.plugin):
            self._findings.note(f"The advice is off, as you have disabled {messages.ADVICE_HOOK}.")
            return
        if times:
            fix = f"it arrives {times} times. Delete every copy but the marked block in {file}"
        elif self._server.plugin and not advice_block.has_block(advice_block.content_of(file)):
            fix = f"{messages.TRUST} {messages.ADVICE_HOOK}; or {RUN_INSTALL}, which needs no hook"
        else:
            fix = f"{RUN_INSTALL}, which writes its present wording into {file}"
        self._findings.check(times == 1, "the model gets the advice, once", fix)

    def _check_edits(self, run: _Run, edited: str, escaped: str) -> None:
        check = self._findings.check
        fix = f'{RUN_INSTALL}, which sets default_tools_approval_mode = "approve"'
        if sys.platform == "win32" and "sandbox does not allow" in edited:
            fix = "set up Codex's sandbox for Windows (windows.sandbox in its config). Until then Codex is read-only"
        if not check(sample.is_edited(self._workspace), "an edit lands", f"{fix}. The reply was {clip(edited, 300)!r}"):
            return
        if self._asks:
            was_asked = any(_shows_the_edit(message) for message in run.shown if "id" in message)
            check(was_asked, "an edit asks for your approval (--ask)", f"{RUN_INSTALL}, which upgrades the entry")
        check(
            "sandbox does not allow" in escaped and not (self._workspace.parent / "outside.txt").exists(),
            "a write outside the workspace is refused by the server",
            f"run `{COMMAND} uninstall` and report this",
        )

    def _check_diffs(self, run: _Run) -> None:
        """To go without is the user's choice, and so no failure."""
        note = self._findings.note
        ours = [hook for hook in run.hooks if config.is_diff_hook(hook)]
        enabled = [hook for hook in ours if hook["enabled"]]
        in_force = [hook for hook in enabled if hook["trustStatus"] in _TRUSTED]
        if not ours:
            note(f"You see no diffs, as Codex has no diff hook. See that features.hooks is on, and {RUN_INSTALL}.")
        elif not enabled:
            note(f"You see no diffs of edits, as you have disabled {messages.DIFF_HOOK}.")
        elif not in_force:
            note(f"You see no diffs of edits yet. {messages.TRUST} {messages.DIFF_HOOK}.")
        elif len(in_force) > 1:
            self._findings.fail("each diff is shown once", f"{RUN_INSTALL}, which leaves one diff hook")
        elif sample.is_edited(self._workspace):
            self._findings.check(
                any(_shows_the_edit(message) for message in run.shown if message["method"] == "hook/completed"),
                "you see an edit as a diff",
                f"run `{COMMAND} uninstall` and `{COMMAND} install`, and upgrade Codex if that does not help",
            )

    def _isolation(self) -> dict[str, Any]:
        """Nothing else of the user's starts, apart from their hooks, and their policy does not change the result."""
        home = self._codex.home
        files = installed.user_layers(home)
        other_servers = {name for file in files for name in config.servers_in(file.table)} - {SERVER_NAME}
        settings: dict[str, Any] = {
            "mcp_servers": {name: {"enabled": False} for name in other_servers},
            "notify": [],
            # A stored thread would have Codex write its memories with the scripted model.
            "features": {"memories": False},
            # A busy moment must not look like a fault. The check over MCP has timed the start.
            "mcp_optional_startup_grace_ms": 60_000,
            "approval_policy": "on-request",
            "sandbox_mode": "workspace-write",
            # The scratch folder's parent is a temporary folder, which would otherwise be writable.
            "sandbox_workspace_write": {
                "exclude_slash_tmp": True,
                "exclude_tmpdir_env_var": True,
                "writable_roots": [],
            },
            # Otherwise Codex may record the scratch folder in the user's config.
            "projects": {str(self._workspace): {"trust_level": "trusted"}},
        }
        if ours := installed.enabled_plugin(home, files):
            other_plugins = {plugin.key for plugin in layers.installed_plugins(home)} - {ours.key}
            settings["features"]["plugins"] = True
            settings["plugins"] = {key: {"enabled": False} for key in other_plugins}
        return settings


def _is_our_failed_start(message: dict[str, Any]) -> bool:
    match message:
        case {"method": "mcpServer/startupStatus/updated", "params": {"name": name, "status": "failed"}}:
            return bool(name == SERVER_NAME)
    return False


def _shows_the_edit(message: dict[str, Any]) -> bool:
    return sample.NEW_LINE in json.dumps(message)

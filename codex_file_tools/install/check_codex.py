"""The part of `doctor` that runs Codex with the user's config, in a scratch folder, against a scripted model."""

import json
import sys
from pathlib import Path
from typing import Any

from codex_file_tools import COMMAND, SERVER_NAME
from codex_file_tools.advice import ADVICE
from codex_file_tools.codex import config, installed, layers
from codex_file_tools.codex.installed import Server
from codex_file_tools.errors import Refusal
from codex_file_tools.gate.hook import NOTICED, REJECTED
from codex_file_tools.harness.app_server import accept
from codex_file_tools.harness.binary import Codex, merged
from codex_file_tools.harness.scripted import NAMESPACE, Call, Turn, offered_tools, outputs, scripted_model
from codex_file_tools.install import advice_block, advice_hook, messages, sample
from codex_file_tools.install.check_config import options_of
from codex_file_tools.install.findings import RUN_INSTALL, Findings
from codex_file_tools.install.hook_entries import UserConfig
from codex_file_tools.server.aside import offer
from codex_file_tools.wording import clip

_ESCAPE = Call("write_file", {"path": "../outside.txt", "content": "must not land\n"})
_SHELL_READ = Call("shell", f"cat {sample.FILE}")
_NEWER_SERVER = f"{RUN_INSTALL}, so that Codex starts this version of the server"
_TRUSTED = ("trusted", "managed")


class CodexCheck:
    def __init__(self, findings: Findings, codex: Codex, server: Server, scratch: Path) -> None:
        self._findings = findings
        self._codex = codex
        self._scratch = scratch
        self._server = server
        options = options_of(server)
        self._asks = options.ask
        self._is_switched_off = bool(installed.switched_off(server))
        self._offer = offer(options, codex.home, scratch)
        self._offers_edits = self._offer.has_edits and not self._is_switched_off

    def run(self) -> None:
        if self._check_exec() and self._offers_edits:
            try:
                self._check_what_the_user_sees()
            except Refusal as refusal:
                self._findings.fail("Codex's app server runs", f"upgrade Codex. It said: {refusal}")

    def _check_exec(self) -> bool:
        check = self._findings.check
        workspace = sample.workspace(self._scratch / "exec")
        gate = UserConfig(self._codex.home).gate_mode() if self._offer.tools else None
        tries_edits = self._offers_edits and not self._asks
        calls = [sample.READ] if self._offer.tools else []
        if tries_edits:
            calls += [sample.EDIT, _ESCAPE]
        if gate:
            calls.append(_SHELL_READ)
        turns: list[Turn] = [[call] for call in calls]
        with scripted_model(turns) as model:
            settings = merged(model.settings, self._isolation(workspace))
            run = self._codex.exec(workspace, "doctor", settings, ["--ephemeral"])

        last_lines = (run.errors.strip() or run.output.strip()).split("\n")[-3:]
        said = clip(" ".join(last_lines), 500)
        if not check(len(model.requests) > len(turns), "Codex starts and runs", f"{RUN_INSTALL}. Codex said: {said}"):
            return False
        self._check_advice(model.requests[0])
        offered = json.dumps(offered_tools(model.requests[0]))
        if not self._offer.tools:
            check(NAMESPACE not in offered, "reads and edits are left to the native tools", _NEWER_SERVER)
            return False
        if not check(
            NAMESPACE in offered and "read_file" in offered and "offset" in offered,
            "the model sees the descriptions in its first request",
            f"{RUN_INSTALL}, which writes a command that starts, and sets omit_tools_from. "
            "That setting needs Codex 0.162.1 or later",
        ):
            return False
        read, *later = outputs(model.requests[-1])
        check(sample.OLD_LINE in read, "a read arrives", f"mend what the reply names: {clip(read, 300)!r}")
        if tries_edits:
            self._check_edits(workspace, edited=later[0], escaped=later[1])
        elif not self._offers_edits and not self._is_switched_off:
            check("old_string" not in offered, "edits are left to apply_patch", _NEWER_SERVER)
        if gate:
            check(
                (REJECTED if gate == "hard" else NOTICED) in json.dumps(model.requests[-1]),
                f"the {gate} gate fires",
                f"{messages.TRUST} {messages.GATE_HOOK}; see that features.hooks is not false; "
                "and see whether a note above says that tools are off",
            )
        return True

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

    def _check_edits(self, workspace: Path, edited: str, escaped: str) -> None:
        fix = f'{RUN_INSTALL}, which sets default_tools_approval_mode = "approve"'
        if sys.platform == "win32" and "sandbox does not allow" in edited:
            fix = "set up Codex's sandbox for Windows (windows.sandbox in its config). Until then Codex is read-only"
        self._findings.check(
            sample.is_edited(workspace), "an edit lands", f"{fix}. The reply was {clip(edited, 300)!r}"
        )
        self._findings.check(
            "sandbox does not allow" in escaped and not (workspace.parent / "outside.txt").exists(),
            "a write outside the workspace is refused by the server",
            f"if the edit landed, run `{COMMAND} uninstall` and report this; if not, mend that first",
        )

    def _check_what_the_user_sees(self) -> None:
        """Diffs and questions, which `codex exec` shows to nobody."""
        workspace = sample.workspace(self._scratch / "app-server")
        with scripted_model([[sample.READ], [sample.EDIT]]) as model:
            settings = merged(model.settings, self._isolation(workspace))
            with self._codex.app_server(workspace, settings) as server:
                listing = server.request("hooks/list", {"cwds": [str(workspace)]})
                shows_diffs = self._check_diff_hooks([hook for folder in listing["data"] for hook in folder["hooks"]])
                if not shows_diffs and not self._asks:
                    return
                sent = server.run_turn(server.start_thread(ephemeral=True), "doctor", accept)
        if shows_diffs:
            self._findings.check(
                any(_shows_the_edit(message) for message in sent if message["method"] == "hook/completed"),
                "you see an edit as a diff",
                f"run `{COMMAND} uninstall` and `{COMMAND} install`, and upgrade Codex if that does not help",
            )
        if self._asks:
            was_asked = any(_shows_the_edit(message) for message in sent if "id" in message)
            self._findings.check(
                was_asked and sample.is_edited(workspace),
                "an edit asks for your approval (--ask), and then lands",
                f"{RUN_INSTALL}, which upgrades the entry",
            )

    def _check_diff_hooks(self, hooks: list[dict[str, Any]]) -> bool:
        """Whether one is in force. To go without is the user's choice, and so no failure."""
        ours = [hook for hook in hooks if config.is_diff_hook(hook)]
        in_force = [hook for hook in ours if hook["enabled"] and hook["trustStatus"] in _TRUSTED]
        if not ours:
            self._findings.note(
                f"You see no diffs of edits, as Codex has no diff hook. Run `{COMMAND} install`, and see that "
                "features.hooks is not false."
            )
        elif not any(hook["enabled"] for hook in ours):
            self._findings.note(f"You see no diffs of edits, as you have disabled {messages.DIFF_HOOK}.")
        elif not in_force:
            self._findings.note(f"You see no diffs of edits yet. {messages.TRUST} {messages.DIFF_HOOK}.")
        elif len(in_force) > 1:
            self._findings.fail("each diff is shown once", f"{RUN_INSTALL}, which leaves one diff hook")
        return bool(in_force)

    def _isolation(self, workspace: Path) -> dict[str, Any]:
        """Nothing else of the user's starts, apart from their hooks, and their policy does not change the result."""
        home = self._codex.home
        files = installed.user_layers(home)
        other_servers = {name for file in files for name in config.servers_in(file.table)} - {SERVER_NAME}
        settings: dict[str, Any] = {
            "mcp_servers": {name: {"enabled": False} for name in other_servers},
            "notify": [],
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
            "projects": {str(workspace): {"trust_level": "trusted"}},
        }
        if ours := installed.enabled_plugin(home, files):
            other_plugins = {plugin.key for plugin in layers.installed_plugins(home)} - {ours.key}
            settings |= {"features": {"plugins": True}, "plugins": {key: {"enabled": False} for key in other_plugins}}
        return settings


def _shows_the_edit(message: dict[str, Any]) -> bool:
    return sample.NEW_LINE in json.dumps(message)

"""The one rule for stepping aside. The listing, each call, the gate, `install` and `doctor` all ask `offer`.

We serve only where nothing is taken away. If Codex would ask about or check the native call, or it is not known which
machine is meant, the work is left to the native tool. This is imported before anything slow.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from codex_file_tools import COMMAND
from codex_file_tools.codex import NAMESPACE, layers
from codex_file_tools.codex.config import Options
from codex_file_tools.codex.hooks import PATCH, SHELL, hooks_on
from codex_file_tools.codex.rules import read_rules
from codex_file_tools.codex.transcript import Turn

ALL_TOOLS = ("read_file", "edit_file", "write_file")
# An edit needs a read first, and its reply shows lines of the file. So there are no edits without reads.
_READS_ONLY = ("read_file",)
_NOTHING = ()
_EDITS = ("edit_file", "write_file")

_NOT_KNOWN_LOCAL = "It is not certain that Codex works only on the machine that file_tools runs on."
_ASKS = "Codex asks before each command and patch here, and would not ask before these tools."
_GUARDED_READS = "Hooks or rules check what the shell reads, and read_file would get past them."
_GUARDED_REPLIES = "Hooks check what the shell reads, and the replies of edits would get past them."
_GUARDED_EDITS = "Hooks check what apply_patch changes, and edit_file and write_file would get past them."
_JUDGING = f"A hook costs nothing if it fires for the tools' calls too, and its script names {NAMESPACE}."
_READS_ON = f"If they keep no file from the model, run `{COMMAND} install --reads on`. {_JUDGING}"
_EDITS_ON = f"If they need not see each edit, run `{COMMAND} install --edits on`. {_JUDGING}"


class Offer(NamedTuple):
    """The tools that may serve. If they are not all, the rest is in whole sentences."""

    tools: tuple[str, ...]
    # Why, for the user or the model. It holds no text of the user's.
    reason: str = ""
    # The hooks, rules or settings behind the reason, and how to choose otherwise. These are for the user alone.
    causes: Sequence[str] = ()
    remedy: str = ""

    @property
    def has_edits(self) -> bool:
        return "edit_file" in self.tools

    def explanation(self) -> str:
        """For `install` and `doctor`."""
        if self.has_edits:
            return "All three tools are offered."
        offered = (
            "Only read_file is offered, and Codex edits with apply_patch." if self.tools else "No tool is offered."
        )
        return "\n".join([f"{offered} {self.reason}", *(f"  {cause}" for cause in self.causes), self.remedy])

    def refusal(self) -> str:
        """For the model, which has called a tool that is not among `tools`."""
        instead = "Edit and create files with apply_patch" if self.tools else "Use the shell and apply_patch"
        return f"{self.reason} Nothing was read or written. {instead} from here on."


def offer(options: Options, home: Path | None, project: Path, turn: Turn | None = None) -> Offer:
    """What may be served in the folder `project`. `home` is Codex's, or None for another client.

    With no `turn`, this is what Codex's files tell in advance. A turn can only narrow that.
    """
    if turn is not None and not turn.is_local:
        return Offer(_NOTHING, _NOT_KNOWN_LOCAL)
    if turn is not None and turn.asks_before_patches:
        return Offer(_NOTHING, _ASKS)
    if home is not None and (nothing := _nothing_by_files(options, home, project)):
        return nothing
    if options.edits == "off":
        return Offer(_READS_ONLY, "Edits are switched off.", (), f"To have them, run `{COMMAND} install --edits auto`.")
    if home is not None and options.edits == "auto" and (hooks := _passed_by(PATCH, home, project, _EDITS)):
        return Offer(_READS_ONLY, _GUARDED_EDITS, hooks, _EDITS_ON)
    if home is not None and options.reads == "auto" and (hooks := _passed_by(SHELL, home, project, _EDITS)):
        return Offer(_READS_ONLY, _GUARDED_REPLIES, hooks, _READS_ON)
    if options.ask and turn is not None and turn.approval_policy == "never":
        return Offer(_READS_ONLY, "These tools are set to ask before each change, and Codex allows no questions here.")
    return Offer(ALL_TOOLS)


def _nothing_by_files(options: Options, home: Path, project: Path) -> Offer | None:
    # Codex takes the policy `untrusted` from such a mark, unless a file sets another policy.
    marked_in = layers.marked_untrusted_in(home, project)
    if marked_in and not layers.users_setting(home, "approval_policy"):
        cause = f'{marked_in} gives this project trust_level = "untrusted"'
        return Offer(_NOTHING, _ASKS, [cause], "To have the tools here, trust the project.")

    environments = layers.read_layer(home / "environments.toml")
    if environments.table or not environments.is_readable:
        remedy = "To have the tools, run Codex with no other environment than this machine."
        return Offer(_NOTHING, _NOT_KNOWN_LOCAL, [f"{environments.path} sets up environments"], remedy)

    match layers.users_setting(home, "include_environment_context"):
        case (False, path):
            cause = f"{path} sets include_environment_context = false, so Codex does not record where a thread works"
            return Offer(_NOTHING, _NOT_KNOWN_LOCAL, [cause], "To have the tools, remove that setting.")

    if options.reads == "on":
        return None
    guards = [*_passed_by(SHELL, home, project, _READS_ONLY), *map(str, read_rules(home, project))]
    return Offer(_NOTHING, _GUARDED_READS, guards, _READS_ON) if guards else None


def _passed_by(native: Sequence[str], home: Path, project: Path, ours: Sequence[str]) -> list[str]:
    return [str(hook) for hook in hooks_on(native, home, project) if not hook.judges(*ours)]

"""What both `install` and `doctor` tell the user."""

from codex_file_tools import COMMAND, SERVER_NAME
from codex_file_tools.codex.config import Edits
from codex_file_tools.codex.hooks import PatchHook
from codex_file_tools.wording import clip

TRUST = "Start `codex`, type /hooks, and trust"
DIFF_HOOK = f"the PostToolUse hook that calls {SERVER_NAME}"
GATE_HOOK = f"the PreToolUse hook that runs `{COMMAND} gate`"
ADVICE_HOOK = f"the SessionStart hook that runs `{COMMAND} advice`"
ADVICE_ON = (
    "The advice in your global AGENTS.md has the model read and retype less, which is much of the saving. "
    f"`{COMMAND} install --advice off` takes it out."
)
ADVICE_OFF = f"The advice is off, and much of the saving with it. `{COMMAND} install --advice on` brings it back."
_LONGEST_LINE = 300


def edits_choice(edits: Edits, hooks: list[PatchHook]) -> str:
    """Who makes the edits, why, and how to choose otherwise."""
    listed = "".join(f"\n  {clip(' '.join(str(hook).split()), _LONGEST_LINE)}" for hook in hooks)
    if edits == "off":
        return f"Edits are off, so only read_file is offered. `{COMMAND} install --edits auto` brings them back."
    if edits == "on" and hooks:
        return (
            f"Edits are on, but your hooks on apply_patch do not run for them:{listed}\n"
            f"`{COMMAND} install --edits auto` leaves edits to apply_patch wherever you have such hooks."
        )
    if edits == "on":
        return "Edits are on, and stay on if you add a hook on apply_patch. Such a hook will not run for them."
    if hooks:
        return (
            f"Only read_file is offered here, because your hooks on apply_patch would not run for our edits:{listed}\n"
            f"Codex goes on editing with apply_patch. `{COMMAND} install --edits on` offers our edits anyway."
        )
    return "All three tools are offered here. Wherever you have hooks on apply_patch, edits are left to it."

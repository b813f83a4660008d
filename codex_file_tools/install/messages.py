"""What both `install` and `doctor` tell the user."""

from pathlib import Path

from codex_file_tools import COMMAND, SERVER_NAME
from codex_file_tools.codex.config import Options
from codex_file_tools.server.aside import offer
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
ENTRY = """\
What the entry sets, and why:
  omit_tools_from: the model sees the tools' descriptions without having to search for them.
  default_tools_approval_mode: the server enforces Codex's sandbox itself, and steps aside where Codex would ask.
  env_vars: the server finds Codex's files, and the same settings as this command."""
_LONGEST_LINE = 300


def offered(options: Options, home: Path, project: Path) -> str:
    """Which tools the model gets in `project`, why, and how to choose otherwise."""
    chosen = offer(options, home, project)
    lines = chosen.explanation().split("\n")
    for flag, cautious in (("reads", options._replace(reads="auto")), ("edits", options._replace(edits="auto"))):
        passed = offer(cautious, home, project)
        if len(passed.tools) < len(chosen.tools):
            lines.append(f"You chose `--{flag} on`. {passed.reason}")
            lines += [f"  {cause}" for cause in passed.causes]
            lines.append(f"To leave that work to the native tools, run `{COMMAND} install --{flag} auto`.")
    if options.ask and chosen.has_edits:
        lines.append(
            f"Each edit asks first, until you run `{COMMAND} install --no-ask`. "
            "Under `codex exec` nobody can answer, so the tools make no edits there."
        )
    return "\n".join(clip(line, _LONGEST_LINE) for line in lines)

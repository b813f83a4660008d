"""The commands and their flags. Each command imports what it needs only when it runs."""

import io
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from codex_file_tools import COMMAND, __version__
from codex_file_tools.cli import descriptions, measure, serve, setup, trial
from codex_file_tools.errors import exit_status

_USAGE_ERROR = 2

app = App(
    name=COMMAND,
    help="read_file, edit_file and write_file for Codex. With no command, serves over stdio.",
    version=f"{COMMAND} {__version__}",
    help_format="plaintext",
    # Without this, each flag would get a --no-FLAG twin.
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)
app.command(serve.serve)
app.command(setup.install)
app.command(setup.uninstall)
app.command(setup.doctor)
app.command(setup.advice)
app.command(setup.gate)
app.command(descriptions.app)
app.command(trial.app)
app.command(measure.bench)
app.command(measure.stats)


def run(arguments: Sequence[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return exit_status(lambda: app(arguments, exit_on_error=False, print_error=False))
    except CycloptsError as error:
        print(f"{COMMAND}: {error}", file=sys.stderr)
        return _USAGE_ERROR

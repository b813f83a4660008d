"""`descriptions show`, `new`, `check` and `wrap`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

app = App(name="descriptions", help="Write and check tool descriptions, for this server or any other.")
SetChoice = Annotated[str | None, Parameter(help="A shipped set's name, or a file. Default: the set in use.")]
ServerCommand = Annotated[
    list[str] | None,
    Parameter(
        name="--",
        consume_multiple=True,
        allow_leading_hyphen=True,
        metavar="COMMAND",
        help="The command that starts a stdio server. It takes all the words that follow.",
    ),
]


def _takes_server_command(function: Callable[..., object]) -> None:
    """The parser would drop `--`, and `check NAME` could not be told from `check -- NAME`. So `--` is a flag here."""
    name = function.__name__
    app.command(function, end_of_options_delimiter="", help_flags=["--help"], version_flags=[])
    # Only as the first word does -h ask for help. After `--` it is the server's, as in `-h localhost`.
    app[name].command(lambda: app.help_print([name]), name="-h", show=False)


@app.command
def show(
    choice: SetChoice = None,
    /,
    *,
    raw: Annotated[bool, Parameter(help="Print the file as it is, to start your own from.")] = False,
) -> None:
    """Print a set, with its limits filled in."""
    from codex_file_tools.template import authoring

    authoring.show(choice, raw)


@_takes_server_command
def new(
    name: Annotated[str | None, Parameter(help="The tool's name.")] = None,
    /,
    *,
    job: Annotated[str | None, Parameter(help='What it does, as a command: "run the tests".')] = None,
    rival: Annotated[list[str] | None, Parameter(help="The native tool that it replaces; repeatable.")] = None,
    command: ServerCommand = None,
) -> None:
    """Print a new set, for one tool or for all that a server lists."""
    from codex_file_tools.template import authoring

    authoring.new(name, job, rival or [], command)


@_takes_server_command
def check(choice: SetChoice = None, /, *, command: ServerCommand = None) -> int:
    """Find what is missing or does not fit: in a set, in a server's own words, or in a set laid over a server."""
    from codex_file_tools.template import authoring

    return authoring.check(choice, command)


@app.command
def wrap(
    choice: Annotated[str, Parameter(name="SET", help="A shipped set's name, or a file.")],
    /,
    *command: Annotated[str, Parameter(help="After --, the command that starts the server.")],
) -> int:
    """Run any stdio server with a set in place of its own descriptions."""
    from codex_file_tools.server.descriptions import load_set
    from codex_file_tools.settings import load_settings
    from codex_file_tools.template.wrap import wrap

    return wrap(load_set(choice, Path.cwd()).filled(load_settings()), command)

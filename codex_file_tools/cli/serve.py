"""`serve`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from codex_file_tools.codex.config import Edits, Options, Reads


def serve(
    *,
    root: Annotated[
        list[Path] | None,
        Parameter(help="A folder for clients that send no sandbox state; repeatable. Default: the start folder."),
    ] = None,
    descriptions: Annotated[str | None, Parameter(help="imperative, polite, neutral or a TOML file.")] = None,
    edits: Annotated[
        Edits,
        Parameter(help="off offers read_file alone. auto does so if you have Codex hooks on apply_patch."),
    ] = "auto",
    reads: Annotated[
        Reads, Parameter(help="auto offers no tool if you have Codex hooks or rules on what the shell reads.")
    ] = "auto",
    ask: Annotated[bool, Parameter(help="Ask before every change, and show its diff.")] = False,
) -> None:
    """Run the MCP server over stdio."""
    from codex_file_tools.server.start import start

    start(Options(edits, ask, reads), root or [], descriptions)

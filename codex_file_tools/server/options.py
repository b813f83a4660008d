"""The flags of `serve` that decide what the server offers. This is imported before anything slow."""

from typing import NamedTuple

from codex_file_tools.codex.config import Edits, Reads

__all__ = ["Edits", "Options", "Reads", "usual_options"]


class Options(NamedTuple):
    # With `auto`, edits are left to apply_patch if the user has hooks on it.
    edits: Edits = "auto"
    # Ask before every change.
    ask: bool = False
    # With `auto`, reads are left to the shell if the user has hooks or rules on it.
    reads: Reads = "auto"


def usual_options(flags: list[str]) -> Options | None:
    """The flags as `install` writes them. None for any others, which are left to the argument parser."""
    options = Options()
    while flags:
        match flags:
            case ["--ask", *flags]:
                options = options._replace(ask=True)
            case ["--edits", "on" | "off" | "auto" as edits, *flags]:
                options = options._replace(edits=edits)
            case ["--reads", "on" | "auto" as reads, *flags]:
                options = options._replace(reads=reads)
            case _:
                return None
    return options

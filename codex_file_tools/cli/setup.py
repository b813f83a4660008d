"""`install`, `uninstall`, `doctor`, and the hooks that Codex runs."""

from typing import Annotated, Literal

from cyclopts import Parameter

from codex_file_tools.cli.options import CodexPath

DryRun = Annotated[bool, Parameter(help="Show the change and write nothing.")]


def install(
    *,
    ask: Annotated[
        bool | None, Parameter(negative="--no-ask", help="Ask before each edit, with its diff, or stop doing so.")
    ] = None,
    edits: Annotated[
        Literal["on", "off", "auto"] | None,
        Parameter(help="off offers read_file alone. auto, the first choice, does so where apply_patch has hooks."),
    ] = None,
    reads: Annotated[
        Literal["on", "auto"] | None,
        Parameter(help="auto, the first choice, offers no tool where hooks or rules check what the shell reads."),
    ] = None,
    gate: Annotated[
        Literal["hard", "soft", "off"] | None, Parameter(help="Add the shell gate, or take it out.")
    ] = None,
    advice: Annotated[
        Literal["on", "off"] | None,
        Parameter(help="on, the first choice, adds a marked paragraph on saving tokens to your global AGENTS.md."),
    ] = None,
    dry_run: DryRun = False,
) -> None:
    """Add the server, its diff hook and the advice to Codex. A choice that you leave out stays as it is."""
    from codex_file_tools.install.install import install

    install(ask=ask, edits=edits, reads=reads, gate=gate, advice=advice, dry_run=dry_run)


def uninstall(*, dry_run: DryRun = False) -> None:
    """Remove the server, its hooks and the advice from Codex."""
    from codex_file_tools.install.install import uninstall

    uninstall(dry_run)


def doctor(
    *,
    codex: CodexPath = None,
    server: Annotated[
        str | None, Parameter(help="Instead, check that the model sees the tools of this server in Codex's config.")
    ] = None,
) -> int:
    """Prove that the tools work, with no login and no cost."""
    if server is not None:
        from codex_file_tools.template.visibility import check_server

        return check_server(server, codex)

    from codex_file_tools.install.doctor import doctor

    return doctor(codex)


def advice() -> None:
    """The plugin's SessionStart hook: print the advice, unless AGENTS.md has it or it is off. Codex runs this."""
    from codex_file_tools.install.advice_hook import print_advice

    print_advice()


def gate(
    *,
    mode: Annotated[Literal["hard", "soft"], Parameter(help="Reject the command, or let it run and say so.")],
    given_server: Annotated[
        Literal["on", "off", "auto"] | None,
        Parameter(
            help="The --edits of a server that is on Codex's command line, as in a trial, and in no config file."
        ),
    ] = None,
) -> int:
    """The PreToolUse hook. Codex runs this."""
    from codex_file_tools.gate.hook import run_gate

    return run_gate(mode, given_server)

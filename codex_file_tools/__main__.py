"""The console script. The commands that Codex itself starts go round the argument parser, which is slow to import."""

import os
import sys

# Type checkers take this for typing.TYPE_CHECKING, whose import would slow the gate.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from codex_file_tools.codex.config import Edits


def main() -> int:
    arguments = sys.argv[1:]
    match arguments:
        case ["gate", "--mode", "hard" | "soft" as mode]:
            _gate_and_exit(mode, None)
        case ["gate", "--given-server", "on" | "off" | "auto" as edits, "--mode", "hard" | "soft" as mode]:
            _gate_and_exit(mode, edits)
        case ["advice"]:
            from codex_file_tools.install.advice_hook import print_advice

            print_advice()
            return 0

    from codex_file_tools.codex.config import SERVE_FLAGS, parse_options

    if not arguments or arguments[0].startswith(SERVE_FLAGS):
        arguments = ["serve", *arguments]
    if arguments[0] == "serve":
        from codex_file_tools.errors import exit_status
        from codex_file_tools.server.start import start

        options = parse_options(arguments[1:])
        if not options.others:
            return exit_status(lambda: start(options))

    from codex_file_tools.cli import run

    return run(arguments)


def _gate_and_exit(mode: str, given_edits: "Edits | None") -> None:
    from codex_file_tools.gate.hook import run_gate

    status = run_gate(mode, given_edits)
    sys.stdout.flush()
    # Tearing the interpreter down would add a tenth to the gate's time.
    os._exit(status)


if __name__ == "__main__":
    sys.exit(main())

"""The console script. The gate runs before every shell call, so it goes round the argument parser."""

import os
import sys


def main() -> int:
    if sys.argv[1:3] == ["gate", "--mode"] and sys.argv[3:] in (["hard"], ["soft"]):
        from codex_file_tools.gate.hook import run_gate

        status = run_gate(sys.argv[3])
        sys.stdout.flush()
        # Tearing the interpreter down would add a tenth to the gate's time.
        os._exit(status)

    from codex_file_tools.cli import run

    return run(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())

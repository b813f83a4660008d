"""The commands and their flags. Each command imports what it needs only when it runs."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from codex_file_tools import COMMAND, __version__
from codex_file_tools.errors import Refusal


def run(arguments: Sequence[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    bare_serve = not arguments or arguments[0].startswith(("--root", "--descriptions"))
    options = vars(_parser().parse_args(["serve", *arguments] if bare_serve else arguments))
    module, function = options.pop("action").split(":")
    try:
        return int(getattr(importlib.import_module(f"codex_file_tools.{module}"), function)(**options) or 0)
    except Refusal as refusal:
        print(f"{COMMAND}: {refusal}", file=sys.stderr)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        print(f"{COMMAND}: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 1


def serve(roots: list[Path], descriptions: str | None) -> None:
    from codex_file_tools.codex.call import default_roots
    from codex_file_tools.server import app
    from codex_file_tools.server.descriptions import chosen_set
    from codex_file_tools.settings import load_settings

    for root in roots:
        if not root.is_dir():
            raise Refusal(f"--root {root} is not a folder.")
    settings = load_settings()
    texts = chosen_set(descriptions, settings).filled(settings)
    app.serve(settings, texts, [os.path.abspath(root) for root in roots] or default_roots())


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number from 1, not {text!r}")
    return int(text)


def _weights(text: str) -> tuple[float, ...]:
    try:
        weights = tuple(map(float, text.split(",")))
    except ValueError:
        weights = ()
    if len(weights) != 3 or not all(0 <= weight < 1e9 for weight in weights) or not any(weights):
        raise argparse.ArgumentTypeError(f"must be three numbers, none negative, like 1,0.1,5; not {text!r}")
    return weights


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=COMMAND, description="read_file, edit_file and write_file for Codex. With no command, serves over stdio."
    )
    parser.add_argument("--version", action="version", version=f"{COMMAND} {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(
        name: str, action: str, text: str, under: "argparse._SubParsersAction[argparse.ArgumentParser]" = commands
    ) -> argparse.ArgumentParser:
        added = under.add_parser(name, help=text, description=text)
        added.set_defaults(action=action)
        return added

    def add_codex(to: argparse.ArgumentParser) -> None:
        to.add_argument("--codex", metavar="PATH", help="the Codex binary (default: codex on PATH)")

    def add_weights(to: argparse.ArgumentParser) -> None:
        text = "the cost of an uncached, a cached and an output token (default: 1,0.1,5)"
        to.add_argument("--weights", type=_weights, metavar="U,C,O", help=text)

    def add_json(to: argparse.ArgumentParser) -> None:
        to.add_argument("--json", dest="as_json", action="store_true", help="print JSON instead of tables")

    add = command("serve", "cli:serve", "run the MCP server over stdio").add_argument
    text = "a folder for clients that send no sandbox state; repeatable (default: the start folder)"
    add("--root", dest="roots", type=Path, action="append", default=[], metavar="DIR", help=text)
    add("--descriptions", metavar="NAME|FILE", help="imperative, polite, neutral or a TOML file")

    add = command("install", "codex.install:install", "add the server to Codex's config").add_argument
    add("--ask", action="store_true", help="keep Codex's approval prompt for each edit")
    add("--gate", choices=["hard", "soft", "off"], help="add the shell gate, or take it out (default: leave as is)")
    add("--dry-run", action="store_true", help="show the change and write nothing")
    add = command("uninstall", "codex.install:uninstall", "remove the server and the gate from it").add_argument
    add("--dry-run", action="store_true", help="show the change and write nothing")
    add_codex(command("doctor", "codex.doctor:doctor", "prove that the tools work, with no login and no cost"))

    sets = commands.add_parser("descriptions", help="show, scaffold and check description sets")
    under = sets.add_subparsers(required=True, metavar="COMMAND")
    add = command("show", "server.authoring:show", "print a set, with its caps filled in", under).add_argument
    add("choice", nargs="?", metavar="NAME|FILE", help="default: the set in use")
    add("--raw", action="store_true", help="print the file as it is, to start your own from")
    add = command("new", "server.authoring:new", "print a new set for any tool", under).add_argument
    add("name", help="the tool's name")
    add("--job", required=True, help='what it does, as a command: "run the tests"')
    add("--rival", dest="rivals", action="append", required=True, help="the native tool that it replaces; repeatable")
    add = command("check", "server.authoring:check", "flag wording that models ignore", under).add_argument
    add("choice", nargs="?", metavar="NAME|FILE", help="default: the set in use")

    add = command("gate", "gate.hook:run_gate", "the PreToolUse hook; Codex runs this").add_argument
    add("--mode", choices=["hard", "soft"], required=True, help="reject the command, or let it run and say so")

    bench = command("bench", "lab.bench.command:bench", "measure token costs on a git repository, with no model")
    bench.add_argument("repository", nargs="?", type=Path, default=Path(), metavar="REPO")
    bench.add_argument("--commits", type=_positive, default=100, metavar="N", help="commits to replay (default: 100)")
    add_weights(bench)
    add_json(bench)

    trial = commands.add_parser("trial", help="A/B trials against Codex's native tools")
    under = trial.add_subparsers(required=True, metavar="COMMAND")
    trial_run = command("run", "lab.trial.command:run", "run a trial, or resume the one in --out", under)
    add = trial_run.add_argument
    add(
        "tasks",
        nargs="*",
        metavar="TASKS",
        help="task folders, folders of them, or shipped tasks (default: all shipped)",
    )
    add("--arms", default="native,tools", metavar="A,B", help="shipped arms or TOML files (default: native,tools)")
    add("--rounds", type=_positive, default=5, metavar="N", help="runs of each task in each arm (default: 5)")
    add("--model", metavar="M", help="default: the one in your Codex config")
    add("--out", type=Path, metavar="DIR", help="default: a new folder in the platform's data folder")
    add("--seed", type=int, default=1, metavar="N", help="for the order of arms and the bootstrap (default: 1)")
    add("--jobs", type=_positive, default=1, metavar="N", help="runs at a time (default: 1)")
    add("--timeout", type=_positive, default=900, metavar="SECONDS", help="for each run (default: 900)")
    add("--ask-why", action="store_true", help="after each run, ask the model why it chose its tools")
    add("--scripted", action="store_true", help="use a scripted model: free, and no evidence of adoption")
    add("--yes", action="store_true", help="start paid runs without asking")
    add_weights(trial_run)
    add_codex(trial_run)
    report = command("report", "lab.trial.command:report", "build a trial's report again", under)
    report.add_argument("folder", type=Path, metavar="DIR")
    add_weights(report)
    add = command(
        "task", "lab.trial.tasks:task_from_commit", "turn one of your commits into a task", under
    ).add_argument
    add("commit", metavar="COMMIT")
    add("--repo", dest="repository", type=Path, default=Path(), metavar="DIR", help="default: the current folder")
    add("--check", required=True, metavar="COMMAND", help="fails before the commit and passes after it")
    add("--prompt", metavar="TEXT", help="default: the commit's message")
    add("--out", type=Path, required=True, metavar="DIR", help="the task's new folder")

    stats = command("stats", "lab.stats:stats", "adoption and tokens in your past Codex transcripts")
    stats.add_argument(
        "paths", nargs="*", type=Path, metavar="PATH", help="transcripts or folders (default: CODEX_HOME)"
    )
    stats.add_argument("--days", type=_positive, metavar="N", help="only the last N days")
    add_weights(stats)
    add_json(stats)
    return parser

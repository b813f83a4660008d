"""The working folder: its tasks, and the files through which the processes of a run talk."""

import json
import os
import re
import subprocess
import time
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

POLLS_PER_SECOND = 10


class RelayError(Exception):
    """A mistake that is reported without a traceback. The model may read the message."""


@dataclass(frozen=True)
class Message:
    """One of the user's messages. The model's answer to it must match each pattern in `facts`."""

    text: str
    facts: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Task:
    """The head of tasks.toml explains the fields."""

    set: str
    kind: str
    language: str
    repository: str
    start: str
    messages: list[Message]
    solution: str = ""
    tests: list[str] = field(default_factory=list)
    check: str = ""


@dataclass(frozen=True)
class Folder:
    path: Path

    def task(self, name: str) -> Task:
        tables = tomllib.loads((self.path / "tasks.toml").read_text(encoding="utf-8"))
        if name not in tables:
            raise RelayError(f"There is no task named {name}.")
        messages = [Message(**message) for message in tables[name].pop("messages")]
        return Task(**tables[name], messages=messages)

    def run(self, name: str) -> "Run":
        if not re.fullmatch(r"\w[\w.+-]*", name):
            raise RelayError("A run's name may hold only letters, digits and . _ + -")
        return Run(self, self.path / "runs" / name)

    def runs(self, prefixes: list[str]) -> list["Run"]:
        """All of them, if there are no prefixes."""
        runs = [Run(self, about.parent) for about in sorted(self.path.glob("runs/*/about.json"))]
        return [run for run in runs if not prefixes or run.name.startswith(tuple(prefixes))]

    def environment(self) -> dict[str, str]:
        """What Codex and a task's check run with."""
        return {
            **os.environ,
            "PATH": f"{self.path / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": f"lib{os.pathsep}.",
            # In a run's mount namespace, this is the run's own folder.
            "TMPDIR": "/tmp",
        }

    def unpack(self, task: Task, revision: str, target: Path, *paths: str) -> None:
        """Copy files without their history, which would give the solution away."""
        clone = self.path / "repos" / task.repository
        archive = subprocess.check_output(["git", "-C", clone, "archive", revision, *paths])
        subprocess.run(["tar", "x", "-C", target], input=archive, check=True)


class Run:
    """One task in one arm. Turn N is the pair of files request-N.json and reply-N.json."""

    def __init__(self, folder: Folder, path: Path) -> None:
        self.folder = folder
        self.path = path
        self.name = path.name
        self.project = path / "project"
        self.codex_home = path / "home"
        self.temp = path / "tmp"
        self.about = path / "about.json"
        self.verdict = path / "done.json"
        # The run broke, by no fault of the model, and is not scored.
        self.failure = path / "failed"

    def request(self, turn: int) -> Path:
        return self.path / f"request-{turn}.json"

    def reply(self, turn: int) -> Path:
        return self.path / f"reply-{turn}.json"

    def turns_taken(self) -> int:
        return len(list(self.path.glob("reply-*.json")))

    def answers(self) -> list[str]:
        """The model's final message for each of the user's messages so far."""
        replies = [load(self.reply(turn)) for turn in range(self.turns_taken())]
        return [reply["content"][0]["text"] for reply in replies if reply["type"] == "message"]

    def servers(self) -> list[str]:
        """The names of the MCP servers that the arm installed."""
        config = self.codex_home / "config.toml"
        if not config.exists():
            return []
        return list(tomllib.loads(config.read_text(encoding="utf-8")).get("mcp_servers", {}))

    def must_exist(self) -> None:
        if not self.about.exists():
            raise RelayError(f"No run named {self.name} has begun.")


def load(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def save(path: Path, value: object) -> None:
    """The file appears whole, since another process is waiting to read it."""
    unfinished = path.with_suffix(".part")
    unfinished.write_text(json.dumps(value), encoding="utf-8")
    unfinished.replace(path)


def first_to_appear(*paths: Path, seconds: int) -> Path:
    for _ in range(seconds * POLLS_PER_SECOND):
        for path in paths:
            if path.exists():
                return path
        time.sleep(1 / POLLS_PER_SECOND)
    raise RelayError(f"No answer came within {seconds} seconds.")

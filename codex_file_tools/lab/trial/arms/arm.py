"""Arms: what differs between the runs of one task. Each is a small TOML file."""

import hashlib
import json
import os
import re
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from codex_file_tools import SERVER_NAME
from codex_file_tools.advice import ADVICE
from codex_file_tools.errors import Refusal
from codex_file_tools.lab.trial import SHIPPED, safe_name
from codex_file_tools.lab.trial.results import PlannedArm
from codex_file_tools.server.descriptions import DescriptionSet, load_set
from codex_file_tools.server.schemas import tool_list
from codex_file_tools.settings import load_settings
from codex_file_tools.settings.tables import read_toml
from codex_file_tools.tomlfile import Table, validated


class ScriptedCall(Table):
    tool: str
    arguments: dict[str, Any] = Field(default_factory=dict)


class ArmFile(Table):
    """docs/trials.md says what each key means."""

    about: str = ""
    advice: bool | None = None
    descriptions: str = ""
    edits: Literal["on", "off"] = "on"
    gate: Literal["hard", "soft"] | None = None
    server: list[str] = Field(default_factory=list)
    # The model sees this, so it is not the arm's name: "polite" in a tool's name could sway the result.
    server_name: str = "project_tools"
    scripted_calls: list[ScriptedCall] = Field(default_factory=list)
    prompt: str = ""
    config: dict[str, Any] = Field(default_factory=dict)

    @property
    def runs_our_server(self) -> bool:
        return bool(self.descriptions) and not self.server

    @property
    def has_advice(self) -> bool:
        """`install` gives it with our server, so those arms have it unless they say otherwise."""
        return self.runs_our_server if self.advice is None else self.advice

    @field_validator("server")
    @classmethod
    def _names_a_program(cls, words: list[str]) -> list[str]:
        if not words or not words[0]:
            raise ValueError('must start with a program, as in ["uvx", "mcp-server-git"]')
        return words

    @field_validator("server_name")
    @classmethod
    def _fit_for_a_tools_name(cls, name: str) -> str:
        if not re.fullmatch(r"[A-Za-z0-9_]+", name) or name == SERVER_NAME:
            raise ValueError(f"may hold only letters, digits and underscores, and cannot be {SERVER_NAME}")
        return name

    @model_validator(mode="after")
    def _keys_fit_together(self) -> Self:
        if not self.runs_our_server and (self.gate or self.edits == "off"):
            key = "gate" if self.gate else "edits"
            raise ValueError(f"`{key}` is for our server, which runs in an arm with `descriptions` and no `server`")
        if self.scripted_calls and not self.server:
            raise ValueError("`scripted_calls` needs a `server`")
        return self


class Arm(ArmFile):
    """As loaded: `descriptions`, and any file named in `server`, are now absolute paths."""

    name: str
    source: str = ""

    def description_set(self) -> DescriptionSet:
        return load_set(self.descriptions, Path())

    def planned(self) -> PlannedArm:
        tools = self.description_set().tools if self.descriptions else {}
        rivals = {name: tool.rivals for name, tool in tools.items() if self.edits == "on" or name == "read_file"}
        server = ""
        if self.server:
            server = self.server_name
        elif self.runs_our_server:
            server = SERVER_NAME
        return PlannedArm(self.about, self._fingerprint(), self.source, server, rivals, self.has_advice)

    def _fingerprint(self) -> str:
        """A stored trial resumes only while this stays the same, so a newer key counts only where it is used."""
        texts = Path(self.descriptions).read_text("utf-8") if self.descriptions else ""
        parts: list[object] = [texts, self.gate or "", self.prompt, self.config]
        if self.edits == "off":
            parts.append("edits off")
        if self.server:
            parts += [self.server, self.server_name]
        if self.has_advice:
            parts.append(ADVICE)
        return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:16]


def load_arms(choices: str) -> list[Arm]:
    """`choices` are shipped names or files, with commas between."""
    arms = [load_arm(choice.strip()) for choice in choices.split(",")]
    if len({arm.name for arm in arms}) < len(arms):
        raise Refusal(f"--arms {choices} has two arms of one name.")
    return arms


def load_arm(choice: str) -> Arm:
    shipped = {path.stem: path for path in sorted((SHIPPED / "arms").glob("*.toml"))}
    path = shipped.get(choice, Path(choice).expanduser()).absolute()
    if not path.is_file():
        raise Refusal(f"There is no arm {choice!r}. Name a TOML file, or one of {', '.join(shipped)}.")
    written = validated(ArmFile, read_toml(path), path)
    keys = {key: getattr(written, key) for key in written.model_fields_set}
    if written.descriptions:
        texts = load_set(written.descriptions, path.parent)
        filled = texts.filled(load_settings())
        if written.runs_our_server:
            # This refuses a set that does not fit our tools.
            tool_list(filled)
        keys["descriptions"] = str(texts.path.absolute())
    if written.server:
        keys["server"] = _anchored(written.server, path.parent)
    return Arm(name=safe_name(path.stem, path), source=choice if choice in shipped else str(path), **keys)


def _anchored(command: list[str], folder: Path) -> list[str]:
    """The server starts in each run's copy of the task, where a file beside the arm would not be found."""
    return [os.path.abspath(folder / word) if os.path.isfile(folder / word) else word for word in command]

"""Validating the nested TOML tables that users write, such as tasks and arms."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from codex_file_tools.errors import Refusal


class Table(BaseModel):
    """A TOML table that a user wrote. An unknown key is an error, and so is "3" for 3."""

    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, defer_build=True)


AnyTable = TypeVar("AnyTable", bound=Table)


def validated(kind: type[AnyTable], table: Mapping[str, Any], where: Path | str) -> AnyTable:
    """`table` as a `kind`, or a Refusal that names the first key at fault."""
    try:
        return kind.model_validate(table)
    except ValidationError as error:
        # A misspelt key is reported as unknown and as missing. Unknown says more.
        problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    key = ".".join(part for part in problem["loc"] if isinstance(part, str))
    if problem["type"] == "extra_forbidden":
        keys = f" The keys are {', '.join(kind.model_fields)}." if len(problem["loc"]) == 1 else ""
        raise Refusal(f"{where}: unknown key `{key}`.{keys}")
    if problem["type"] == "missing":
        raise Refusal(f"{where}: `{key}` is missing.")
    if problem["type"] == "value_error":
        # Our own validators word the rest of the sentence.
        subject = f"`{key}` " if key else ""
        raise Refusal(f"{where}: {subject}{problem['ctx']['error']}.")
    raise Refusal(f"{where}: `{key}` {problem['msg'].removeprefix('Input ')}, not {problem['input']!r}.")

"""Reading the TOML files that users write: settings, description sets, tasks and arms."""

import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from codex_file_tools.errors import Refusal

_TYPE_NAMES = {str: "text", int: "a whole number", bool: "true or false", list: "a list", dict: "a table"}


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_bytes().decode("utf-8-sig"))
    except OSError as error:
        raise Refusal(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise Refusal(f"{path} is not UTF-8, which TOML requires. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise Refusal(f"{path} is not valid TOML: {error}.") from error


def check_keys(table: Mapping[str, Any], types: Mapping[str, type], where: str, required: Collection[str] = ()) -> None:
    """Refuse a key that is unknown, missing or of the wrong type. Lists hold text."""
    for key, value in table.items():
        if key not in types:
            raise Refusal(f"{where}: unknown key `{key}`. The keys are {', '.join(types)}.")
        if type(value) is not types[key]:
            raise Refusal(f"{where}: `{key}` must be {_TYPE_NAMES[types[key]]}, not {value!r}.")
        if isinstance(value, list) and not all(isinstance(item, str) for item in value):
            raise Refusal(f"{where}: `{key}` must be a list of texts, not {value!r}.")
    for key in required:
        if key not in table:
            raise Refusal(f"{where}: `{key}` is missing.")

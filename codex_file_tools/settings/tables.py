"""Reading a user's TOML into a NamedTuple. The server does so before its first answer, with no time for pydantic."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from codex_file_tools.errors import Refusal

Table = TypeVar("Table")
_TYPE_NAMES = {int: "integer", bool: "boolean", str: "string", list: "list", dict: "table"}


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_bytes().decode("utf-8-sig"))
    except OSError as error:
        raise Refusal(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise Refusal(f"{path} is not UTF-8, which TOML requires. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise Refusal(f"{path} is not valid TOML: {error}.") from error


def checked(kind: type[Table], table: dict[str, Any], path: Path) -> Table:
    """`table` as a `kind`, or a Refusal that names the first key at fault. "3" is not taken for 3."""
    try:
        result: Table = _table(kind, table, "")
    except ValueError as error:
        raise Refusal(f"{path}: {error}.") from None
    return result


def _table(kind: Any, table: dict[str, Any], prefix: str) -> Any:
    # A misspelt key is both unknown and missing. Unknown says more.
    for key in table:
        if key not in kind._fields:
            raise ValueError(f"unknown key `{prefix}{key}`. The keys are {', '.join(kind._fields)}")
    for key in kind._fields:
        if key not in table and key not in kind._field_defaults:
            raise ValueError(f"`{prefix}{key}` is missing")
    return kind(**{key: _value(kind.__annotations__[key], value, prefix + key) for key, value in table.items()})


def _value(kind: Any, value: Any, key: str) -> Any:
    def require(holds: bool, wanted: str) -> None:
        if not holds:
            raise ValueError(f"`{key}` should be {wanted}, not {value!r}")

    form, parts = get_origin(kind) or kind, get_args(kind)
    if form is Literal:
        require(value in parts, " or ".join(map(repr, parts)))
        return value
    if form is Annotated:
        lowest, highest = parts[1:]
        require(lowest <= _value(parts[0], value, key) <= highest, f"from {lowest} to {highest}")
        return value
    is_named_tuple = hasattr(form, "_fields")
    plain = dict if is_named_tuple else form
    require(type(value) is plain, f"a valid {_TYPE_NAMES[plain]}")
    if is_named_tuple:
        return _table(kind, value, f"{key}.")
    if form is list:
        return [_value(parts[0], item, key) for item in value]
    if form is dict:
        return {name: _value(parts[1], item, f"{key}.{name}") for name, item in value.items()}
    return value

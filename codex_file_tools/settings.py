"""The user's settings: one TOML file in the platform's config folder, never in a workspace."""

from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from codex_file_tools import COMMAND
from codex_file_tools.errors import Refusal
from codex_file_tools.tomlfile import check_keys, read_toml


@dataclass(frozen=True)
class Settings:
    page_lines: int = 250
    page_bytes: int = 28_000
    default_lines: int = 150
    first_page_lines: int = 60
    line_numbers: str = "sparse"
    always_diff: bool = False
    max_edit_megabytes: int = 64
    encodings: list[str] = field(default_factory=list)
    descriptions: str = "imperative"

    @property
    def max_edit_bytes(self) -> int:
        return self.max_edit_megabytes << 20


_RANGES = {
    "page_lines": (1, 10_000),
    # Codex cuts a result at about 40,000 bytes, and lines that it cuts would still count as seen.
    "page_bytes": (1_000, 36_000),
    "default_lines": (1, 10_000),
    "first_page_lines": (1, 10_000),
    "max_edit_megabytes": (1, 1_024),
}


def settings_path() -> Path:
    return platformdirs.user_config_path(COMMAND, appauthor=False) / "settings.toml"


def load_settings() -> Settings:
    path = settings_path()
    # A relative config folder would resolve inside the workspace, where Codex starts the server.
    if not path.is_absolute() or not path.exists():
        return Settings()
    table = read_toml(path)
    check_keys(table, {key: type(value) for key, value in vars(Settings()).items()}, str(path))
    settings = Settings(**table)
    for key, (least, most) in _RANGES.items():
        if not least <= getattr(settings, key) <= most:
            raise Refusal(f"{path}: `{key}` must be from {least:,} to {most:,}, not {table[key]}.")
    if settings.line_numbers not in ("sparse", "all"):
        raise Refusal(f'{path}: `line_numbers` must be "sparse" or "all", not {settings.line_numbers!r}.')
    for name in settings.encodings:
        from chardet.registry import lookup_encoding

        if lookup_encoding(name) is None:
            raise Refusal(f"{path}: `encodings` names {name!r}, which chardet does not know. Use names like cp1252.")
    return settings

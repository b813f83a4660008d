"""The user's settings: one TOML file in the platform's config folder, never in a workspace."""

from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import platformdirs

from codex_file_tools import COMMAND
from codex_file_tools.errors import Refusal
from codex_file_tools.settings.tables import checked, read_toml


class Settings(NamedTuple):
    """docs/setup.md says what each one means. A number comes with its lowest and its highest value."""

    page_lines: Annotated[int, 1, 10_000] = 250
    # Codex cuts a result at about 40,000 bytes.
    page_bytes: Annotated[int, 1_000, 36_000] = 28_000
    default_lines: Annotated[int, 1, 10_000] = 150
    first_page_lines: Annotated[int, 1, 10_000] = 60
    line_numbers: Literal["sparse", "all"] = "sparse"
    always_diff: bool = False
    max_edit_megabytes: Annotated[int, 1, 1_024] = 64
    encodings: list[str] = []  # noqa: RUF012 (never changed)
    descriptions: str = "imperative"

    @property
    def max_edit_bytes(self) -> int:
        return self.max_edit_megabytes << 20


def settings_path() -> Path:
    return platformdirs.user_config_path(COMMAND, appauthor=False) / "settings.toml"


def load_settings() -> Settings:
    path = settings_path()
    # A relative config folder would resolve inside the workspace, where Codex starts the server.
    if not path.is_absolute() or not path.exists():
        return Settings()
    settings = checked(Settings, read_toml(path), path)
    for name in settings.encodings:
        if not _is_known_to_chardet(name):
            raise Refusal(f"{path}: `encodings` names {name!r}, which chardet does not know. Use names like cp1252.")
    return settings


def _is_known_to_chardet(encoding: str) -> bool:
    import chardet

    try:
        chardet.UniversalDetector(include_encodings=[encoding])
    except ValueError:
        return False
    return True

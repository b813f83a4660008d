"""The files from which Codex builds its configuration. The gate imports this, so it loads nothing heavy."""

import functools
import json
import os
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

# Far above any real config. A workspace must not be able to stall the server with a huge one.
_LARGEST_FILE = 8 << 20
_PLUGIN_MANIFESTS = (".codex-plugin/plugin.json", ".claude-plugin/plugin.json", ".cursor-plugin/plugin.json")


class Layer(NamedTuple):
    """One TOML or JSON file. `table` is shared between callers, so they must not change it."""

    path: Path
    table: dict[str, Any]
    # False if the file is there but could not be read or parsed. `table` is then empty.
    is_readable: bool = True


class Plugin(NamedTuple):
    # NAME@MARKETPLACE
    key: str
    folder: Path
    manifest: Layer


def read_layer(path: Path) -> Layer:
    """A missing file is an empty layer."""
    try:
        table = _parsed(read_bytes(path), path.suffix)
    except (OSError, ValueError, RecursionError):
        return Layer(path, {}, is_readable=False)
    return Layer(path, table) if isinstance(table, dict) else Layer(path, {}, is_readable=False)


def read_bytes(path: Path) -> bytes:
    """Empty for a missing file, and for a named pipe, which would block when it is opened."""
    if not path.is_file():
        return b""
    if path.stat().st_size > _LARGEST_FILE:
        raise ValueError(f"{path} is too large")
    return path.read_bytes()


@functools.lru_cache(maxsize=32)
def _parsed(content: bytes, suffix: str) -> Any:
    """Cached, because the server looks at the same files before each call."""
    text = content.decode("utf-8-sig")
    return json.loads(text.strip() or "{}") if suffix == ".json" else tomllib.loads(text)


def table_at(table: Any, *keys: str) -> dict[str, Any]:
    """The table under `keys`, or an empty one if it is missing or is something else."""
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table if isinstance(table, dict) else {}


def system_folder() -> Path:
    if os.name == "nt":
        return Path(os.environ.get("PROGRAMDATA", r"C:\ProgramData"), "OpenAI", "Codex")
    return Path("/etc/codex")


def user_layer(home: Path) -> Layer:
    return read_layer(home / "config.toml")


def system_layer() -> Layer:
    """An administrator's defaults, which the user's config overrides."""
    return read_layer(system_folder() / "config.toml")


def managed_layers(home: Path) -> list[Layer]:
    """An administrator's settings that override all others."""
    return [read_layer(folder / "managed_config.toml") for folder in (system_folder(), home)]


def requirements_layer() -> Layer:
    """An administrator's limits. Its `mcp_servers` is no setting, but a list of the servers that are allowed."""
    return read_layer(system_folder() / "requirements.toml")


def profile_layers(home: Path) -> list[Layer]:
    """Every profile, since neither a server nor a hook is told which one `codex --profile` chose."""
    return [read_layer(path) for path in sorted(home.glob("*.config.toml"))]


def project_layers(home: Path, project: Path) -> list[Layer]:
    """The `.codex/config.toml` files from the project's root down; none if the user has marked it untrusted."""
    if trust_level(home, project) == "untrusted":
        return []
    folders = [folder / ".codex" for folder in _project_folders(home, project)]
    folders = [folder for folder in folders if os.path.isdir(folder) and folder.resolve() != home.resolve()]
    return [read_layer(folder / "config.toml") for folder in folders]


def trust_level(home: Path, project: Path) -> str | None:
    """What the user has said of the project, if anything. Codex loads a project's files only when it is trusted."""
    projects = table_at(user_layer(home).table, "projects")
    levels = [table_at(projects, str(folder)).get("trust_level") for folder in _project_folders(home, project)]
    return next((level for level in ("trusted", "untrusted") if level in levels), None)


def users_setting(home: Path, key: str) -> tuple[Any, Path] | None:
    """The value of a top-level key, and the file that sets it. A workspace has no say."""
    strongest_first = [*managed_layers(home), user_layer(home), system_layer()]
    return next(((layer.table[key], layer.path) for layer in strongest_first if key in layer.table), None)


def marked_untrusted_in(home: Path, project: Path) -> Path | None:
    """The file that marks the project so. A mark on the folder itself comes before one on the project's root."""
    folders = _project_folders(home, project)
    for layer in (user_layer(home), *profile_layers(home), system_layer(), *managed_layers(home)):
        marks = table_at(layer.table, "projects")
        if table_at(marks, str(project)).get("trust_level") == "trusted":
            continue
        untrusted = [folder for folder in marks if table_at(marks, folder).get("trust_level") == "untrusted"]
        # A mark may spell its folder through a link, or on Windows in another letter case.
        if any(_is_same_folder(marked, folder) for marked in untrusted for folder in folders):
            return layer.path
    return None


def _is_same_folder(one: str, other: Path) -> bool:
    try:
        return os.path.samefile(one, other)
    except (OSError, ValueError):
        return False


def _project_folders(home: Path, project: Path) -> list[Path]:
    root = _project_root(project, user_layer(home).table.get("project_root_markers"))
    folders = [folder for folder in (*reversed(project.parents), project) if folder.is_relative_to(root)]
    # A linked git worktree takes its hooks and its trust from the same place in the main checkout.
    if checkout := _main_checkout(root):
        return [checkout / folder.relative_to(root) for folder in folders] + folders
    return folders


def _project_root(project: Path, markers: Any) -> Path:
    if not isinstance(markers, list):
        markers = [".git"]
    for folder in (project, *project.parents):
        if any(os.path.exists(folder / str(marker)) for marker in markers):
            return folder
    return project


def _main_checkout(root: Path) -> Path | None:
    """In a linked worktree, `.git` is a file that says `gitdir: CHECKOUT/.git/worktrees/NAME`."""
    pointer = root / ".git"
    try:
        if not pointer.is_file() or pointer.stat().st_size > _LARGEST_FILE:
            return None
        git_folder = (root / os.fsdecode(pointer.read_bytes()).removeprefix("gitdir:").strip()).resolve()
    except (OSError, ValueError):
        return None
    return git_folder.parent.parent.parent if git_folder.parent.name == "worktrees" else None


def installed_plugins(home: Path) -> list[Plugin]:
    """Enabled or not. Codex keeps each in plugins/cache/MARKETPLACE/NAME/VERSION."""
    plugins = []
    for folder in sorted(home.glob("plugins/cache/*/*/*")):
        manifests = [folder / name for name in _PLUGIN_MANIFESTS if os.path.isfile(folder / name)]
        if manifests:
            plugins.append(
                Plugin(f"{folder.parent.name}@{folder.parent.parent.name}", folder, read_layer(manifests[0]))
            )
    return plugins

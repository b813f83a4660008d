"""What a path that does not exist may have meant."""

import contextlib
import os

from rapidfuzz import fuzz, process

from codex_file_tools.disk.access import Access
from codex_file_tools.errors import Refusal
from codex_file_tools.read.files.listing import readable_entries, shown_name
from codex_file_tools.read.files.ripgrep import Tree
from codex_file_tools.read.files.secret_files import holds_secrets
from codex_file_tools.wording import clip, listed

# Projects give one and the same file any of these names, so models guess.
_CHANGE_LOGS = {"changelog", "changes", "history", "news", "releases", "release-notes"}
_LEAST_LIKENESS = 70
_SIMILAR_NAMES = 3
_SUGGESTIONS = 5
_NEIGHBOURS = 25
_NAME_WIDTH = 200
# A hint is not worth a long wait.
_SECONDS = 2


class Missing:
    def __init__(self, real: str, name: str, access: Access) -> None:
        self._name = name
        self._access = access
        # The nearest folder that exists, and the name that it lacks.
        self._folder, self._lacking = os.path.split(real)
        while not os.path.isdir(self._folder) and self._folder != os.path.dirname(self._folder):
            self._folder, self._lacking = os.path.split(self._folder)
        self._entries: list[str] = []
        with contextlib.suppress(OSError, Refusal):
            if access.can_read(self._folder):
                self._entries = readable_entries(self._folder, access)
        self._siblings = self._with_another_ending() if self._folder == os.path.dirname(real) else []
        self._namesakes = self._in_other_folders(os.path.basename(real))

    @property
    def meant(self) -> str | None:
        """The one file that differs only in its ending or in its folder, if there is just one."""
        likely = self._siblings or self._namesakes
        if len(likely) != 1 or holds_secrets(likely[0]) or os.path.islink(likely[0]):
            return None
        return likely[0]

    def message(self) -> str:
        alike = process.extract(
            self._lacking,
            self._entries,
            scorer=fuzz.ratio,
            processor=str.lower,
            limit=_SIMILAR_NAMES,
            score_cutoff=_LEAST_LIKENESS,
        )
        similar = [os.path.join(self._folder, entry) for entry, _, _ in alike]
        near = dict.fromkeys([*self._siblings, *self._namesakes, *similar])
        if near:
            suggestions = [clip(shown_name(path, self._access), _NAME_WIDTH) for path in near]
            return f"{self._name} does not exist. Did you mean {listed(suggestions, _SUGGESTIONS)}?"
        message = f"{self._name} does not exist."
        if neighbours := [clip(entry) for entry in self._entries if not entry.startswith(".")]:
            message += f" Its nearest folder holds {listed(neighbours, _NEIGHBOURS)}."
        return message

    def _with_another_ending(self) -> list[str]:
        stem = _stem(self._lacking)
        stems = _CHANGE_LOGS if stem in _CHANGE_LOGS else {stem}
        files = (entry for entry in self._entries if not entry.endswith("/"))
        return [os.path.join(self._folder, entry) for entry in files if _stem(entry) in stems]

    def _in_other_folders(self, wanted: str) -> list[str]:
        try:
            paths = Tree(self._access.cwd, self._access, seconds=_SECONDS).files()
        except (OSError, Refusal):
            return []
        return [path for path in paths if os.path.basename(path).lower() == wanted.lower()]


def _stem(name: str) -> str:
    return os.path.splitext(name)[0].lower()

"""The advice as a marked block in Codex's global instructions. The plugin's hook imports this, so it stays light.

It works on bytes, so that the user's own text comes back exactly, whatever its encoding and line endings are.
"""

import re
from pathlib import Path

from codex_file_tools import COMMAND
from codex_file_tools.advice import ADVICE

PLAIN = "AGENTS.md"
OVERRIDE = "AGENTS.override.md"
BEGIN = f"<!-- {COMMAND}: begin -->".encode()
END = f"<!-- {COMMAND}: end -->".encode()
_BLOCK = re.compile(b"%s(?:(?!%s).)*?%s" % (BEGIN, BEGIN, END), re.DOTALL)


def file_in_force(home: Path) -> Path:
    """Codex reads only one of the two: the override, if it holds any text."""
    return home / (OVERRIDE if content_of(home / OVERRIDE).strip() else PLAIN)


def content_of(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def has_block(content: bytes) -> bool:
    return _BLOCK.search(content) is not None


def has_stray_mark(content: bytes) -> bool:
    rest = _BLOCK.sub(b"", content)
    return BEGIN in rest or END in rest


def with_block(content: bytes | None) -> bytes:
    """One block, where the first was or else at the end. `content` is None for a file that does not exist."""
    found = _BLOCK.search(content or b"")
    newline = _line_ending(found[0] if found else content or b"")
    block = newline.join([BEGIN, *ADVICE.encode().split(b"\n"), END])
    if content is None:
        return block + newline
    if found:
        return content[: found.start()] + block + without_block(content[found.end() :])
    if content and not content.endswith(b"\n"):
        return content + newline * 2 + block
    return content + newline + block + newline


def without_block(content: bytes) -> bytes:
    """Each block goes with the two line endings that `with_block` put beside it."""
    while found := _BLOCK.search(content):
        before, after = content[: found.start()], content[found.end() :]
        newline = _line_ending(found[0])
        if not after:
            before = before.removesuffix(newline * 2)
        elif before == newline or before.endswith(b"\n" + newline):
            before = before.removesuffix(newline)
        starts_a_line = not before or before.endswith(b"\n")
        content = before + (after.removeprefix(newline) if starts_a_line else after)
    return content


def is_only_the_block(content: bytes) -> bool:
    """As in a file that `install` made. In one that was empty, a blank line comes first."""
    return content.startswith(BEGIN) and not without_block(content)


def _line_ending(text: bytes) -> bytes:
    return b"\r\n" if b"\r\n" in text else b"\n"

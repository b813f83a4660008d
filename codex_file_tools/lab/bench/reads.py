"""Tokens per read, over a repository's source files."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from codex_file_tools.errors import Refusal
from codex_file_tools.harness.rpc import workspace_meta
from codex_file_tools.lab.bench.tokens import Count
from codex_file_tools.lab.git import git
from codex_file_tools.lab.table import quotient
from codex_file_tools.server.dispatch import Dispatcher
from codex_file_tools.settings import Settings
from codex_file_tools.syntax import Kind, structure
from codex_file_tools.text.document import Document

WINDOW = 60
_MAX_FILES = 200
_MAX_FILE_BYTES = 500_000
_FUNCTIONS_PER_FILE = 5
_SOURCE = {
    *(".py", ".go", ".ts", ".tsx", ".js", ".jsx", ".rs", ".java", ".cs", ".c", ".h", ".cc", ".cpp", ".hpp"),
    *(".rb", ".php", ".kt", ".swift", ".scala", ".lua", ".sh", ".ex", ".dart", ".zig", ".pl"),
}
T = TypeVar("T")


@dataclass(frozen=True)
class Reads:
    files: int
    functions: int
    # By the way of reading.
    mean_tokens: dict[str, float]
    page_against_sed: float | None
    find_against_sed: float | None


def plain(lines: Sequence[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def numbered(lines: Sequence[str], first: int = 0) -> str:
    return "".join(f"{number:4}\t{line}\n" for number, line in enumerate(lines, first + 1))


def measure_reads(tree: Path, settings: Settings, count: Count) -> Reads:
    names = [name for name in sorted(git(tree, "ls-files", "-z").split("\0")) if Path(name).suffix in _SOURCE]
    texts = {name: _text(tree / name) for name in _spread(names, _MAX_FILES * 5)}
    dispatcher = Dispatcher(settings, [])

    def our_read(**arguments: object) -> int:
        reply = dispatcher.call("read_file", arguments, workspace_meta(tree))
        if reply.failed:
            raise Refusal(f"read_file refused {arguments['path']}: {reply.text}")
        return count(reply.text)

    per_file, per_function, functions = Counter[str](), Counter[str](), 0
    chosen = _spread([name for name, text in texts.items() if text.count("\n") > WINDOW], _MAX_FILES)
    for name in chosen:
        document = Document.load(texts[name].encode(), name)
        lines, code = document.lines, structure(document)
        first = (len(lines) - WINDOW) // 2
        window = lines[first : first + WINDOW]
        per_file.update(
            whole_plain=count(plain(lines)),
            whole_numbered=count(numbered(lines)),
            window_plain=count(plain(window)),
            window_numbered=count(numbered(window, first)),
            our_page=our_read(path=name, offset=first + 1, limit=WINDOW),
        )
        headers = [(index, code.header(index)) for index, _, _ in code.outline(range(len(lines)))]
        of_functions = [(index, header) for index, header in headers if header and header.kind is not Kind.CONTAINER]
        for index, header in _spread(of_functions, _FUNCTIONS_PER_FILE):
            # One function is asked for, so the text must pick out one: its name, or else its whole first line.
            terms = (lines[index][: header.name.stop + 1].strip(), lines[index].strip())
            if not (term := next((term for term in terms if document.text.count(term) == 1), None)):
                continue
            functions += 1
            per_function.update(
                window_from_function=count(plain(lines[index : index + WINDOW])),
                our_find=our_read(path=name, find=term),
            )
    means = {way: total / len(chosen) for way, total in per_file.items()}
    means |= {way: total / functions for way, total in per_function.items()}
    return Reads(
        files=len(chosen),
        functions=functions,
        mean_tokens=means,
        page_against_sed=quotient(per_file["our_page"], per_file["window_plain"]),
        find_against_sed=quotient(per_function["our_find"], per_function["window_from_function"]),
    )


def _text(path: Path) -> str:
    """Empty unless the file is UTF-8, which sed would show as we do."""
    if path.is_symlink() or not path.is_file() or path.stat().st_size > _MAX_FILE_BYTES:
        return ""
    text = path.read_bytes().decode(errors="replace")
    return "" if "\0" in text or "\ufffd" in text else text


def _spread(items: list[T], most: int) -> list[T]:
    return items if len(items) <= most else [items[n * len(items) // most] for n in range(most)]

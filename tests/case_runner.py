"""The shape of a case in cases.py, and how one is played against a server."""

from collections import namedtuple

from support import captured_meta

Step = namedtuple("Step", "tool arguments ok shows hides", defaults=(True, (), ()))
# Bytes among the steps stand for a change by another program. `after=None` means unchanged.
Case = namedtuple("Case", "group name before steps after path", defaults=(None, "f.txt"))


def read(ok=True, shows=(), hides=(), **arguments):
    return Step("read_file", arguments, ok, shows, hides)


def edit(old, new, ok=True, shows=(), **arguments):
    return Step("edit_file", {"old_string": old, "new_string": new, **arguments}, ok, shows)


def batch(*pairs, ok=True, shows=()):
    return Step("edit_file", {"edits": [{"old_string": old, "new_string": new} for old, new in pairs]}, ok, shows)


def write(content, ok=True, shows=(), **arguments):
    return Step("write_file", {"content": content, **arguments}, ok, shows)


def play(server, case, base):
    target = base / "my proj" / case.path
    (base / "my proj").mkdir()
    if case.before is not None:
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(case.before)
    meta = captured_meta("0.177.3-workspace-write", base)
    for step in case.steps:
        if isinstance(step, bytes):
            target.write_bytes(step)
            continue
        default = {} if "file_path" in step.arguments else {"path": case.path}
        text, failed = server.call(step.tool, {**default, **step.arguments}, meta)
        assert "codex-file-tools failed" not in text
        assert step.ok is None or failed != step.ok, text
        assert [wanted for wanted in step.shows if wanted not in text] == [], text
        assert [unwanted for unwanted in step.hides if unwanted in text] == [], text
        assert len(text.encode()) <= 32_000
    expected = case.before if case.after is None else case.after
    assert (target.read_bytes() if target.exists() else None) == expected

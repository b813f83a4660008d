"""A path as people type it reaches the file that is there or is refused, and never makes a stray twin."""

import itertools
import os
import unicodedata

import pytest

from support import Session, entry, not_on_windows, put, state

NAME = unicodedata.normalize("NFD", "Größe/shot 9\u202fAM.txt")
posix = not_on_windows("such names")


def spellings(root):
    names = [NAME, "Größe/shot 9 AM.txt", "Größe\\shot 9 AM.txt", "./Größe/shot%209%20AM.txt", f"{root}/{NAME}"]
    for name, suffix, form in itertools.product(names, ["", ":2", ":2:5", "#L2-L3"], ["{}", "@{}", '"{}"', " `{}`\n"]):
        yield form.format(name + suffix)
    yield from ((root / NAME).as_uri(), f"$PWD/{NAME}", f'@"{NAME}"')


def files(root):
    return [path for path in root.rglob("*") if path.is_file()]


def test_every_spelling_reaches_the_one_file(root):
    target = root / NAME
    for path in spellings(root):
        session = Session(put(root, {NAME: "one\ntwo\n"}))
        assert "two" in session.read(path).text, path
        assert not session.edit("two", "2", path).failed and target.read_text() == "one\n2\n", path
        session.read(NAME)
        assert session.write("new\n", path).failed or target.read_text() == "new\n", path
        assert len(files(root)) == len(os.listdir(root)) == 1, path


@pytest.mark.parametrize("path", ["@src/new.py", "@new.py", "'new.py'", "new.py:1", "new.py ", "$HOME/new.py"])
def test_a_decorated_path_creates_nothing(session, root, path):
    put(root, {"src/a.py": ""})
    assert "seems to mean" in session.write("x\n", path).text
    assert len(files(root)) == 1


def test_a_new_file_goes_into_the_folder_that_looks_the_same(session, root):
    put(root, {NAME: ""})
    assert not session.write("x\n", "Größe/new.txt").failed
    assert not session.write("x\n", (root / "by uri.txt").as_uri()).failed
    assert len(os.listdir((root / NAME).parent)) == 2 and (root / "by uri.txt").exists()


@posix
@pytest.mark.parametrize("name", ["@a.txt", "a.txt:2", "'a.txt'", "d\\a.txt", "a.txt ", "@d/a.txt"])
def test_a_real_name_that_looks_decorated_works(session, root, name):
    put(root, {"a.txt": "plain\n", "d/a.txt": "plain\n"})
    assert not session.call("write_file", {"path": name, "content": "odd\n", "verbatim": True}).failed
    assert "odd" in session.read(name).text and not session.edit("odd", "even", name).failed
    assert not session.write("again\n", name).failed
    assert [(root / path).read_text() for path in (name, "a.txt", "d/a.txt")] == ["again\n", "plain\n", "plain\n"]


@posix
@pytest.mark.parametrize("name", ["@scope/pkg/index.js", "backup-12:30", "a%20b.txt", "routes/$id.tsx"])
def test_a_common_real_name_needs_no_insisting(session, root, name):
    assert not session.write("x\n", name).failed and (root / name).exists()


def test_two_names_that_look_alike_are_not_chosen_between(session, root):
    put(root, {"a\u00a0b": "", "a\u202fb": ""})
    assert "could mean" in session.read("a b").text


@pytest.mark.parametrize("uri", ["file://elsewhere/a.txt", "file:///a%00b", "file://[/a"])
def test_a_uri_that_names_no_local_file_is_refused(session, uri):
    assert "not the URI of a file" in session.write("x", uri).text


def test_the_sandbox_judges_the_path_that_is_used(root):
    put(root, {"secret é.txt": "key\n", ".git/config": "a\n", "../outside.txt": "a\n"})
    profile = state(root, entry("read", kind="root"), entry("write", root), entry("deny", root / "secret é.txt"))
    session = Session(root, {"codex/sandbox-state-meta": profile})
    for path in ("@secret é.txt", "secret\u00a0é.txt", "secret é.txt:1", (root / "secret é.txt").as_uri()):
        text, failed = session.read(path)
        assert failed and "key" not in text and "Did you mean" not in text
    for path in ("@.git/config", ".git\\config", '"../outside.txt"', (root.parent / "outside.txt").as_uri()):
        assert not session.read(path).failed
        assert "sandbox does not allow" in session.edit("a", "b", path).text


@pytest.mark.parametrize(
    "path", ["a\ud800.txt", "new/\udc80", "@sub/\udfff/a b.py:12", "*\ud83d.py", "sub/\ud800/**"], ids=ascii
)
def test_a_lone_surrogate_is_named(session, root, path):
    put(root, {"sub/a.py": "a\n"})
    for tool, more in [
        ("read_file", {}),
        ("read_file", {"find": "a"}),
        ("edit_file", {"old_string": "a", "new_string": "b"}),
        ("write_file", {"content": "", "verbatim": True}),
    ]:
        text, failed = session.call(tool, {"path": path, **more})
        assert failed and "lone surrogate" in text, (tool, text)
    assert [entry.name for entry in root.iterdir()] == ["sub"]

"""Lists, folders and globs in `path`, and what a search must keep out."""

import pytest

from support import Session, entry, put, state

TREE = ("top.py", "src/a.py", "src/deep/b.py", "src/c.js", "tests/t.py", "app/[id]/p.tsx", "app/i/p.tsx", "run.log")


def files_shown(text):
    return [line[1:-1] for line in text.split("\n") if line[1:-1] in TREE]


@pytest.fixture
def tree(session, root):
    put(root, {".gitignore": "*.log\n", **dict.fromkeys(TREE, "needle\n")})
    return session


@pytest.mark.parametrize(
    ("path", "read", "searched"),
    [
        ("*.py", ["top.py"], ["src/a.py", "src/deep/b.py", "top.py", "tests/t.py"]),
        ("b.p?", ["src/deep/b.py"], None),
        ("src/*.py", ["src/a.py"], None),
        ("src/**/*.py", ["src/a.py", "src/deep/b.py"], None),
        ("{src,tests}/*.{py,js}", ["src/a.py", "src/c.js", "tests/t.py"], None),
        ("app/[id]/*.tsx", ["app/[id]/p.tsx"], None),
        ("*.log", ["run.log"], None),
        ("top.py tests/t.py", ["top.py", "tests/t.py"], ["tests/t.py", "top.py"]),
        ("s*/de*", [], ["src/deep/b.py"]),
    ],
)
def test_globs(tree, path, read, searched):
    assert files_shown(tree.read(path).text) == read
    assert files_shown(tree.read(path, regex="needle").text) == (searched or read)


def test_a_glob_with_many_matches_or_with_folders_lists_them(tree):
    assert tree.read("src/*").text == "[src/* matches 3 paths]\nsrc/a.py\nsrc/c.js\nsrc/deep/"
    assert "needle" not in tree.read("**/*.*").text
    assert tree.read("*.rs") == ("No file matches *.rs.", True)


def test_a_folder_lists_its_entries_in_pages(tree):
    assert tree.read("src").text == "[src is a folder]\na.py\nc.js\ndeep/"
    assert tree.read("src", offset=2, limit=1).text == "[src is a folder]\nc.js\n[1 more entries; next offset=3]"
    assert "is a folder" in tree.write("x", "src").text


def test_a_file_that_is_named_twice_is_searched_once(tree):
    assert files_shown(tree.read(["src/a.py", "src", "./src/a.py"], find="needle").text).count("src/a.py") == 1


def test_paths_share_the_bytes_fairly(root):
    put(root, {"a.txt": ("a" * 99 + "\n") * 100, "small.txt": "s\n", "b.txt": ("b" * 99 + "\n") * 100})
    text = Session(root, page_bytes=4_000).read(["a.txt", "small.txt", "b.txt"]).text
    assert "[small.txt]\n1|s\n[b.txt]" in text
    assert 17 <= text.count("a" * 99) <= text.count("b" * 99) <= 20


def test_a_bad_path_does_not_fail_the_rest(session, root):
    put(root, {"f.txt": "needle\n", "blob.bin": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256))})
    for arguments in ({}, {"find": "needle"}):
        text, failed = session.read(["gone.txt", "blob.bin", "f.txt"], **arguments)
        assert not failed and "gone.txt does not exist" in text and "binary" in text and "1|needle" in text
        assert session.read(["gone.txt", "blob.bin"], **arguments).failed


@pytest.mark.parametrize(("guess", "real"), [("CHANGELOG.md", "CHANGES.rst"), ("a.js", "a.ts"), ("b.py", "src/b.py")])
def test_a_guessed_name_fails_but_shows_the_one_likely_file(session, root, guess, real):
    put(root, {real: "content\n"})
    assert session.read(guess) == (f"{guess} does not exist. Did you mean {real}?\n[{real}]\n1|content", True)


def test_a_guess_with_several_or_no_likely_files_shows_only_names(session, root):
    put(root, {"x/b.py": "content\n", "y/b.py": "content\n"})
    assert session.read("b.py").text == "b.py does not exist. Did you mean x/b.py, y/b.py?"
    assert session.read("x/unlike.txt").text.endswith("Its nearest folder holds b.py.")


def test_hidden_files_are_searched_but_not_version_control(session, root):
    put(root, {".github/ci.yml": "needle\n", ".git/config": "needle\n", "sub/.git/x": "needle\n"})
    assert session.read(".", find="needle").text == "[.github/ci.yml]\n1|needle"
    assert session.read("**/*").text == "[.github/ci.yml]\n1|needle"


@pytest.mark.parametrize("name", [".env", "config/.env.production", "server.pem", ".aws/credentials"])
def test_a_file_of_secrets_is_only_named_until_it_is_asked_for(session, root, name):
    put(root, {name: "API_KEY=hunter2hunter2\n", ".env.example": "API_KEY=\n"})
    text = session.read(".", regex="API_KEY").text
    assert f"[also in {name}:" in text and "1|API_KEY=\n" in text
    for reply in (text, session.read(".", find="hunter2hunter3").text, session.read(f"{name}*").text):
        assert "hunter2hunter2" not in reply
    assert "hunter2" in session.read(name, find="API_KEY").text
    assert "hunter2" in session.read(name).text


def test_a_denied_file_changes_no_reply(root):
    rules = [entry("read", kind="root"), entry("write", root), entry("deny", root / "private")]
    session = Session(root, {"codex/sandbox-state-meta": state(root, *rules, entry("deny", glob=f"{root}/**/*.vault"))})
    put(root, {"a.txt": "needle\n"})
    paths = (".", "*", "**/*", "p*/*", "*.vault", "b.*", "private/*", "b.txt", "only.txt")
    searches = ({}, {"find": "needle"}, {"regex": "(?=n)needle"}, {"find": "needless"})
    before = [session.read(path, **search) for path in paths for search in searches]
    put(root, {"private/only.txt": "needle needles\n", "b.vault": "needle needles\n"})
    assert [session.read(path, **search) for path in paths for search in searches] == before
    assert "1|needle" in before[1].text

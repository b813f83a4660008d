"""Pages, outlines, folding, files too large to load, and the size of any reply."""

import base64
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codex_file_tools.codex.sandbox import Sandbox
from codex_file_tools.read.pages import large_file
from codex_file_tools.read.query import Query
from codex_file_tools.seen.caller import Caller
from codex_file_tools.settings import Settings
from codex_file_tools.tools import FileTools
from support import Session, put

PICTURE = base64.b64encode(random.Random(1).randbytes(3_000)).decode()


def test_a_page_names_its_file_and_numbers_the_first_line_and_every_tenth(session, root):
    put(root, {"f.txt": "x\n" * 30})
    assert session.read(offset=8, limit=4).text == "[f.txt]\n8|x\nx\n10|x\nx\n[lines 8-11 of 30; next offset=12]"


def test_a_line_in_the_path_comes_with_what_leads_up_to_it(session, root):
    put(root, {"f.txt": "x\n" * 300})
    assert session.read("f.txt:100").text.endswith("[lines 90-149 of 300; next offset=150]")


def test_outlines(root):
    code = "\n" * 300 + "class A:\n    def m(self):\n        def local(): ...\n\nLIMIT = 3\n"
    session = Session(put(root, {"m.py": code, "d.md": "text\n" * 300 + "# One\n```\n# code\n```\n\nTwo\n---\n"}))
    assert session.read("m.py").text.endswith("[outline]\n301 class A\n302  def m\n305 LIMIT")
    assert session.read("d.md").text.endswith("[outline]\n301 # One\n306  Two")


def test_a_huge_line_does_not_end_the_page(session, root):
    put(root, {"f.txt": "first\n" + "x " * 50_000 + "\nlast\n"})
    assert session.read().text.endswith("`find` shows any other part]\nlast")


def test_a_folded_line_is_seen_only_in_part_until_a_page_starts_at_it(session, root):
    put(root, {"f.txt": f'first\n<img src="data:image/png;base64,{PICTURE}" alt="cat">\n'})
    for reply in (session.read(), session.read(find="cat")):
        assert '[4,000 characters of base64 folded]" alt="cat">' in reply.text
    assert "offset=2" in session.write("gone\n").text
    assert PICTURE in session.read(offset=2).text
    assert not session.write("gone\n").failed


def test_a_reply_does_not_depend_on_the_calls_before_it(root):
    put(root, {"m.py": "def f():\n    return 1\n"})
    tools, caller = FileTools(Settings()), Caller(Sandbox(str(root), None), script="one")
    replies = [tools.read(caller, Query(["m.py"], find=["def f"])) for _ in range(2)]
    assert replies == ["[m.py]\n1|def f():\n    return 1"] * 2


@pytest.fixture
def large(root, monkeypatch):
    """Every file counts as too large to load, and is read in small chunks."""
    monkeypatch.setattr(large_file, "_CHUNK", 64)
    monkeypatch.setattr(large_file, "_OVERLAP", 16)
    return Session(root, max_edit_megabytes=0)


@pytest.mark.parametrize("search", [{"find": "needle"}, {"regex": "ne+dle"}])
def test_a_large_file_gives_each_hit_once_wherever_the_chunks_end(large, root, search):
    for shift in range(70):
        put(root, {"f.txt": "x" * shift + "\r\n" + "a needle, needle\nother\n" * 6 + "last needle"})
        hits = [f"{line}|a needle, needle" for line in range(2, 14, 2)]
        assert large.read(**search).text.split("\n") == ["[f.txt]", *hits, "14|last needle"]


def test_a_hit_deep_in_a_line_of_many_chunks(large, root):
    for length in range(500, 570):
        put(root, {"f.txt": "x" * length + "needle" + "x" * 300 + "\nneedle\n"})
        part, start = re.search(
            r"1\|…(\w+) \[line clipped to characters (\d+)", large.read(find="needle").text
        ).groups()
        assert int(start) - 1 + part.index("needle") == length


def test_a_search_in_a_large_file_says_how_to_go_on_and_what_missed(large, root):
    put(root, {"f.txt": "needle\n" * 300})
    assert large.read(find="needle").text.endswith("250|needle\n[more hits follow; next offset=251]")
    assert large.read(find=["needle", "pin"], offset=7, limit=2).text == (
        '[f.txt]\n7|needle\n8|needle\n[no "pin" in those lines]'
    )


LINES = st.lists(
    st.sampled_from(
        ["def f():", "class C:", "    def g(self):", "        f(1)", "    x = 1", "", "7|f", "é f " * 90, "水f" * 1_500]
    ),
    max_size=120,
)
SEARCHES = st.fixed_dictionaries(
    {},
    optional={
        "find": st.lists(st.sampled_from(["f", "def f", "C.g", "x = 1", "gone", "é" * 200]), max_size=4),
        "regex": st.sampled_from(["f|x|gone", ".", "("]),
        "offset": st.integers(-5, 20),
        "limit": st.integers(1, 300),
        "colour": st.just("red"),
    },
)
NAMES = ("a.py", "b.md", "水" * 70 + "/" + "水" * 70 + ".py")


@settings(max_examples=150)
@given(
    st.tuples(LINES, LINES, LINES),
    st.lists(st.sampled_from([*NAMES, ".", "*.py", "gone"]), min_size=1, max_size=6),
    SEARCHES,
    st.sampled_from([1_000, 1_500, 6_000]),
)
def test_any_reply_fits_and_each_numbered_line_is_the_files_own(tmp_path_factory, contents, paths, search, page_bytes):
    files = dict(zip(NAMES, contents, strict=True))
    root = put(tmp_path_factory.mktemp("w").resolve(), {name: "\n".join(files[name]) + "\n" for name in NAMES})
    text = Session(root, page_bytes=page_bytes).read(paths, **search).text
    assert 0 < len(text.encode()) <= page_bytes
    lines = None
    for row in text.split("\n"):
        if row.startswith(("[a.py]", "[b.md]", "[水")):
            lines = files[next(name for name in NAMES if name[0] == row[1])]
        elif (numbered := re.fullmatch(r"(\d+)\|(.*)", row)) and "clipped" not in row:
            assert (lines or [""])[int(numbered[1]) - 1] == numbered[2]


@settings(max_examples=150)
@given(st.tuples(LINES, LINES), st.sampled_from(["find", "regex"]), st.sampled_from([1_000, 1_500, 6_000]))
def test_each_hit_is_shown_or_counted(tmp_path_factory, contents, search, page_bytes):
    files = {name: "\n".join(lines) + "\n" for name, lines in zip(("a.py", "b.unknown"), contents, strict=True)}
    root = put(tmp_path_factory.mktemp("w").resolve(), files)
    text = Session(root, page_bytes=page_bytes).read(".", **{search: "x = 1"}).text
    counted = re.search(r"(\d+) more matching line", text)
    assert text.count("|    x = 1") + (int(counted[1]) if counted else 0) == "".join(files.values()).count("x = 1")


def test_ranges_in_paths_give_exactly_those_lines(session, root):
    put(root, {"f.txt": "".join(f"row {n}\n" for n in range(1, 9))})
    text = session.read(["f.txt:2-3", "f.txt:6-6"]).text
    assert text == "[f.txt]\n2|row 2\nrow 3\n[f.txt]\n6|row 6"
    assert session.read("f.txt:2-3", regex="row [13]").text == "[f.txt]\n3|row 3"
    assert session.read("f.txt:20-30", regex="row").text == '[no "row" in those lines]'

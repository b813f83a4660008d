"""A named definition bounds an edit, and what was shown chooses among twins."""

import pytest

from support import put

FILLER = "".join(f"pad{n} = {n}\n" for n in range(30))
PAIRS = {
    "a.py": ("def a():\n    return 'ok'\n\n\ndef b():\n    return \"ok\"\n", "def a", 'return "ok"'),
    "a.js": ("function a() {\n  go('ok');\n}\n\nfunction b() {\n  go(\"ok\");\n}\n", "function a", 'go("ok");\n}'),
    "a.go": ('package p\n\nfunc a() {\n\tgo1(`ok`)\n}\n\nfunc b() {\n\tgo1("ok")\n}\n', "func a", 'go1("ok")\n}'),
    "a.ex": ("def a do\n  'ok'\nend\n\ndef b do\n  \"ok\"\nend\n", "def a", '"ok"\nend'),
}
TWO = "def a():\n    x = 1\n    return x\n\n\ndef b():\n    x = 1\n    print(y)\n\n\nc = 3\n"


@pytest.mark.parametrize("path", PAIRS)
def test_a_wrong_quote_mark_does_not_reach_the_next_definition(session, path):
    before, name, misquote = PAIRS[path]
    target = session.given(before, path)
    for new in ("", f"{name}()", "renamed"):
        assert "is not in the definition" in session.edit(name, new, path, through=misquote).text
    for every in (False, True):
        text = session.edit(misquote, "1", path, start_at=name, replace_all=every).text
        assert "not found in the definition" in text and "where you wrote" in text
    assert target.read_text() == before


@pytest.mark.parametrize("name", ["a", "renamed", "b_2"])
def test_an_end_that_is_remembered_wrongly_does_not_delete_the_next_definition(session, name):
    session.given(TWO, "a.py")
    assert "run on to line 8" in session.edit("def a(", f"def {name}():\n    pass", "a.py", through="print(y)").text


def test_an_anchor_inside_a_function_does_not_run_into_the_next(session):
    session.given("def a():\n    go()\n    return 'ok'\n\n\ndef b():\n    return \"ok\"\n", "a.py")
    assert "run on to line 7" in session.edit("go()", "pass", "a.py", through='return "ok"').text


@pytest.mark.parametrize(
    ("new", "more"),
    [
        ("", {"through": "print(y)"}),
        ("def a():\n    pass\n\n\ndef b():\n    pass", {"through": "print(y)"}),
        ("def a():\n    pass", {"through": "def b():\n    x = 1\n    print(y)"}),
        ("def a():\n    pass", {"through": "print(y)", "verbatim": True}),
    ],
)
def test_a_run_of_definitions_that_is_plainly_meant(session, new, more):
    target = session.given(TWO, "a.py")
    assert not session.edit("def a(", new, "a.py", **more).failed
    assert target.read_text() == f"{new}\n\n\nc = 3\n"


@pytest.mark.parametrize(("old", "more"), [("def b():", {}), ("print(y)", {"verbatim": True})])
def test_start_at_reaches_further_if_the_call_says_so(session, old, more):
    target = session.given(TWO, "a.py")
    assert not session.edit(old, f"{old} ", "a.py", start_at="def a", **more).failed
    assert target.read_text() == TWO.replace(old, f"{old} ")


def test_replace_all_stays_in_the_definition_and_says_so(session):
    target = session.given(TWO, "a.py")
    assert "were left" in session.edit("x", "z", "a.py", start_at="def a", replace_all=True).text
    assert target.read_text() == TWO.replace("x", "z", 2)


def test_only_a_match_that_is_unique_in_its_definition_needs_no_shown_line(session, root):
    put(root, {"a.py": FILLER + TWO})
    session.read("a.py", limit=3)
    assert not session.edit("x = 1", "x = 2", "a.py", start_at="def b").failed
    assert "not shown" in session.edit(" x", " z", "a.py", start_at="def a").text
    assert (root / "a.py").read_text() == FILLER + TWO.replace("1\n    print", "2\n    print")


@pytest.fixture
def twins(session, root):
    put(root, {"f.txt": f"x = 1\n{FILLER}x = 1\nlast\n"})
    session.read(offset=-3)
    return root / "f.txt"


def test_of_several_matches_the_one_shown_is_taken_and_its_edit_is_named(session, twins):
    edits = [{"old_string": "last", "new_string": "end"}, {"old_string": "x = 1", "new_string": "x = 2"}]
    assert "edit 2: old_string matches 2 times" in session.call("edit_file", {"path": "f.txt", "edits": edits}).text
    assert twins.read_text() == f"x = 1\n{FILLER}x = 2\nend\n"


def test_no_twin_is_taken_if_both_were_shown(session, twins):
    session.read(limit=1)
    assert session.edit("x = 1", "x = 2").failed


def test_no_twin_is_taken_in_a_file_that_has_changed(session, twins):
    twins.write_bytes(twins.read_bytes() + b"more\n")
    assert session.edit("x = 1", "x = 2").failed


def test_no_twin_is_taken_that_matches_only_loosely_or_was_shown_in_part(session, root, twins):
    assert session.edit("x  = 1", "x = 2").failed
    put(root, {"g.txt": f"a\nb\n{FILLER}a\nb\n"})
    session.read("g.txt", offset=-1)
    assert session.edit("a\nb", "c", "g.txt").failed


@pytest.mark.parametrize(
    ("path", "before", "name", "old"),
    [
        ("a.py", "class A:\n    pass\nclass B:\n    def run(self):\n        pass\n", "class A", "def run(self):"),
        ("a.py", "@route('/a')\ndef a():\n    pass\n@route(\"/a\")\ndef b():\n    pass\n", "def a", '@route("/a")'),
        ("a.py", "def a():\n    go('x')\ngo(\"x\")\n", "def a", 'go("x")'),
        ("a.toml", "[a]\nx = 1\n[b]\nother = 2\n", "[a]", "other = 2"),
        ("a.md", "# A\none\n# B\nother\n", "# A", "other"),
    ],
)
def test_start_at_does_not_reach_into_a_peer_or_past_a_misquote(session, path, before, name, old):
    session.given(before, path)
    assert "not found in the definition" in session.edit(old, "z", path, start_at=name).text


def test_start_at_reaches_the_code_around_its_definition_and_says_so(session):
    target = session.given(TWO, "a.py")
    assert "past the definition" in session.edit("c = 3", "c = 4", "a.py", start_at="def b").text
    assert target.read_text() == TWO.replace("3", "4")


@pytest.mark.parametrize("more", [{}, {"start_at": "pad5 "}])
def test_a_line_whose_break_alone_is_quoted_need_not_be_shown(session, root, more):
    put(root, {"f.txt": f"top\nx = 1\n{FILLER}x = 1\n"})
    session.read(offset=-1)
    assert not session.edit("\nx = 1", "\nx = 2", **more).failed
    assert (root / "f.txt").read_text() == f"top\nx = 1\n{FILLER}x = 2\n"

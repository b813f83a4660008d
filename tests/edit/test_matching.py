"""Tests named after a model's mistake."""

import pytest

from support import Session

FORGIVEN = {
    "spaces for tabs": ("f {\n\tg {\n\t\ta()\n", "    g {\n        a()", "    h()\n    g {\n        b()", "f {\n\th()\n\tg {\n\t\tb()\n"),
    "dedented whole": ("class A:\n    def f():\n        x()\n", "def f():\n    x()", "def f():\n    y()\n    x()", "class A:\n    def f():\n        y()\n        x()\n"),
    "indented too far": ("a()\nb()\n", "    a()\n    b()", "    a()\n    x()\n    b()", "a()\nx()\nb()\n"),
    "alignment inside a line": ("x   = 1\t# one\n", "x = 1 # one", "x = 2 # one", "x   = 2\t# one\n"),
    "blanks on an empty line": ("a\n  \nb\n", "a\n\nb", "a\n\nc", "a\n  \nc\n"),
    "trailing blanks that the file lacks": ("a\nb\n", "a  \nb", "a  \nc", "a\nc\n"),
    "whole lines deleted": ("a\n\tb\n\tc\nd\n", "    b\n    c\n", "", "a\nd\n"),
    "fills a blank line, indented too far": ("a\n \nb\n", "    \n    b", "    x\n    b", "a\nx\nb\n"),
    "starts mid-line": ("x = f(a,  \n      b)\n", "f(a,\n      b)", "g(a,\n      b)", "x = g(a,  \n      b)\n"),
    "one blank for a tab between words": ("x =\ta  b\n", " a b", " c b", "x =\tc  b\n"),
    "a blank at the end for a tab": ("a\tb ab\n", "a ", "c ", "c\tb ab\n"),
    "the next line's indent is not quoted": ("a \n  b\n", "a\n", "c\n", "c \n  b\n"),
    "two changes apart": ("\ta()\n\tb()\n\tc()\n", "  a()\n  b()\n  c()", "  x()\n  b()\n  z()", "\tx()\n\tb()\n\tz()\n"),
    "two changes in an aligned line": ("x   = f(1,  2)\n", "x = f(1, 2)", "y = f(1, 3)", "y   = f(1,  3)\n"),
    "a copied number in a line that stays": ("a|x\nb\n", "1|a|x\nb", "1|a|x\nc", "a|x\nc\n"),
}  # fmt: skip

REFUSED = {
    "a depth that the match does not have": ("f {\n\tb()\n}\n", "    b()", "    if c {\n        b()\n    }", "unclear"),
    "tabs for spaces, then deeper": ("if a:\n    b()\n", "if a:\n\tb()", "if a:\n\tb()\n\tif c:\n\t\td()", "unclear"),
    "half the indent, then deeper": ("if a:\n    b()\n    c()\n", "  b()\n  c()", "  b()\n  if x:\n    c()", "unclear"),
    "left out only the first indent": ("  a() \n  b()\n", "a()\n  b()", "a()\n  c()\n  b()", "unclear"),
    "a number that was never printed": ("alice\nbob\n", "7|alice", "carol", "not found"),
    "a line's own number, where none was printed": ("alice\nbob\n", "2|bob", "carol", "not found"),
    "flattened the nesting": ("if a:\n    b()\nc()\n", "if a:\nb()\nc()", "if a:\nb()\nx()\nc()", "unclear"),
    "a step that fits neither reading": ("if a:\n    b()\n    c()\n", "b()\nc()", "b()\nif x:\n   c()", "unclear"),
    "nested what is level": ("a()\nb()\n", "a()\n  b()", "a()\n  c()\n  b()", "unclear"),
    "moved a line whose indent it left out": ("  a() \n  b()\n", "a()\n  b()", "z()\na()\n  b()", "unclear"),
    "mixed tabs and spaces": ("\ta()\n", "    a()", "    a()\n    \tb()", "unclear"),
    "went left of the margin": ("a()\n", "    a()", "    a()\nb()", "unclear"),
    "went half a tab deeper": ("\ta:\n\t\tb\n", "    a:\n        b", "    a:\n        b\n      c", "unclear"),
    "a file with uneven steps": ("a:\n  b:\n      c\n", "a:\n\tb:\n\t\tc", "a:\n\tb:\n\t\tc:\n\t\t\td", "unclear"),
    "three spaces for a tab": ("\t\ta\n\t\tb\n", "a\nb", "a:\n   b", "unclear"),
    "a number before the middle of a line": ("x = a\n", "1|a", "1|b", "not found"),
    "a row that is data in the file": ("a\n7|b\n", "a\n8|7|b", "c", "not found"),
    "imagined a blank line": ("a\nb\n", "    \n    b", "    x\n    b", "unclear"),
    "left out a space": ("a = 1\n", "a=1", "a=2", "nearest text is at line 1"),
    "an indent is no part of a word": ("ab()\n", "  b()", "  c()", "not found"),
    "flipped a sign": ("if total > limit:\n    stop()\n", "if total < limit:\n    stop()", "x", 'has ">" where you wrote "<"'),
    "a dash for an en dash": ("pages 1\u20135 only\n", "pages 1-5", "x", "U+2013 EN DASH"),
    "missed an invisible character": ("user\u200bname = 1\n", "username = 1", "x", "U+200B"),
    "skipped a line": ("one()\ntwo()\nthree()\nfour()\n", "one()\nthree()\nfour()", "x", '"two()", which you left out'),
    "repeated an edit": ("timeout = 60\n", "timeout = 30", "timeout = 60", "applied already"),
    "several matches": ("x\ny\nx\ny\nx\n", "x", "z", "3 times, at lines 1, 3, 5"),
    "overlapping matches": ("0,0,0\n", "0,0", "1", "2 times"),
    "overlapping loose matches": ("a\ta\ta\n", "a a", "b", "2 times if whitespace is ignored"),
    "blanks alone": ("a\tb\n", "  ", "b", "not found"),
    "a prefix that is data": ("7|a\n", "8|a", "8|b", "not found"),
    "a typo far into a huge line": ("0," * 50_000 + '"colour":"teal",' + "0," * 50_000, '"colour":"tael"', "x", '"teal"'),
}  # fmt: skip


@pytest.mark.parametrize("mistake", FORGIVEN)
def test_forgiven(session, mistake):
    before, old, new, after = FORGIVEN[mistake]
    target = session.given(before)
    text, failed = session.edit(old, new)
    assert not failed, text
    assert target.read_text() == after
    assert "whitespace" in text or "line numbers" in text
    assert text.split("\n")[1][0] in "+-"


@pytest.mark.parametrize("mistake", REFUSED)
def test_refused(session, mistake):
    before, old, new, said = REFUSED[mistake]
    target = session.given(before)
    text, failed = session.edit(old, new)
    assert failed and said in text, text
    assert target.read_bytes().decode() == before


def test_a_short_new_text_that_is_there_by_chance_is_not_called_applied(session):
    session.given("def f(x):\n    return x\n")
    assert "applied" not in session.edit("def f(x):\n    retrun x", "x").text


def test_an_exact_match_wins_over_a_loose_one(session):
    target = session.given("a  b\na b\n")
    assert session.edit("a b", "c") == ("Edited f.txt: line 2, +1 -1", False)
    assert target.read_text() == "a  b\nc\n"


def test_a_failed_batch_names_the_edit(session):
    session.given("alpha\nbeta\n")
    edits = [{"old_string": "alpha", "new_string": "one"}, {"old_string": "alpha", "new_string": "two"}]
    text = session.call("edit_file", {"path": "f.txt", "edits": edits}).text
    assert "Edit 2 of 2 failed, so none was applied" in text and "earlier edit" in text


def test_a_long_batch_reports_the_lines_as_they_end_up(session):
    session.given("".join(f"row {n}.\n" for n in range(1, 61)))
    edits = [{"old_string": f"row {n}.", "new_string": f"new {n}\nmore"} for n in range(60, 0, -1)]
    assert session.call("edit_file", {"path": "f.txt", "edits": edits}).text == (
        "Edited f.txt: 60 replacements at lines 1, 3, 5, 7, 9, 11, 13, 15 and 52 more, +120 -60"
    )


def test_through_that_is_not_there(session):
    session.given("end\nstart\nbody\nfinish()\n")
    assert "through was not found after old_string" in session.edit("start", "", through="end").text
    assert "finish()" in session.edit("start", "", through="finnish()").text


def test_a_setting_adds_a_bounded_diff(root):
    session = Session(root, always_diff=True)
    session.given("a\n" * 100)
    lines = session.edit("a", "b", replace_all=True).text.split("\n")
    assert (lines[1:3], lines[-1], len(lines)) == (["-a", "+b"], "[diff cut short]", 22)


def test_a_miss_among_many_like_lines_finds_the_place(session):
    session.given("x = 0\n" * 20_000 + "limit = 5\n" + "x = 0\n" * 20_000)
    assert 'Line 20001 has "5" where you wrote "6"' in session.edit("x = 0\nlimit = 6\nx = 0", "y").text


def test_a_read_pasted_back_loses_its_numbers_but_data_keeps_its_own(session, root):
    rows = "".join(f"row {n}\n" for n in range(12))
    target = session.given(rows)
    assert "numbers were dropped" in session.write(session.read().text + "\nlast\n").text
    assert target.read_text() == rows + "last\n"
    assert "verbatim" in session.write("1|row 0\n2|row 1\n").text
    session.call("write_file", {"path": "f.txt", "content": "1|row 0\n2|row 1\n", "verbatim": True})
    assert target.read_text() == "1|row 0\n2|row 1\n"
    assert session.read().text == "[f.txt]\n1|1|row 0\n2|2|row 1"


def test_past_the_limit_no_replacement_is_made(session, monkeypatch):
    monkeypatch.setattr("codex_file_tools.edit.match.MAX_REPLACEMENTS", 3)
    target = session.given("a a a a b b b")
    assert "at most 3" in session.edit("a", "x", replace_all=True).text
    assert session.edit("b", "y", replace_all=True).text == "Edited f.txt: 3 replacements at line 1, +1 -1"
    assert target.read_text() == "a a a a y y y"

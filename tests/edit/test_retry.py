"""`retry` mends a refused call. It never deletes by itself, and never reaches an older call."""

import pytest

from support import put

LONG = "a long new line\n" * 20


def call(session, path="f.txt", **arguments):
    return session.call("edit_file", {"path": path, **arguments})


def pair(old, new):
    return {"old_string": old, "new_string": new}


@pytest.mark.parametrize(
    "correction",
    [
        {"retry": 2, "start_at": "c"},
        {"retry": 2, **pair("b\nend", "B\nend")},
        {"edits": [{"retry": 2, "start_at": "c"}]},
    ],
)
def test_a_retry_sends_only_what_must_change(session, correction):
    target = session.given("top\nb\nc\nb\nend\n")
    assert "`retry: 2`" in call(session, edits=[{"after": "top", "new_string": LONG}, pair("b", "B")]).text
    assert "from 1 to 2" in call(session, retry=3).text
    assert not call(session, **correction).failed
    assert target.read_text() == f"top\n{LONG}b\nc\nB\nend\n"
    assert "no refused edit" in call(session, **correction).text


def test_one_refusal_names_every_failing_edit_and_one_retry_mends_them(session):
    target = session.given("k = 1\nk = 1\ntop\nlimit = 2\n")
    edits = [pair("k = 1", "k = 5"), {"after": "top\n", "new_string": LONG}, pair("limit = 3", "limit = 6")]
    text = call(session, edits=edits).text
    assert (
        "Edits 1, 3 of 3 failed" in text and "Edit 1: old_string matches 2" in text and "Edit 3: old_string was" in text
    )
    mended = [{"retry": 1, "replace_all": True}, {"retry": 3, **pair("limit = 2", "limit = 6")}]
    assert "in every edit" in call(session, edits=[mended[0], edits[1]]).text
    assert not call(session, edits=mended).failed
    assert target.read_text() == f"k = 5\nk = 5\ntop\n{LONG}limit = 6\n"


def test_failures_past_those_explained_are_still_named(session):
    session.given("a\n")
    text = call(session, edits=[pair(f"miss {n}", "x") for n in range(12)]).text
    assert "Edits 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12 of 12 failed" in text and "Edit 11:" not in text


def test_every_invalid_edit_is_named(session):
    text = call(session, edits=[{"old_string": "a"}, pair("b", "c"), {"after": "d", "new_string": ""}]).text
    assert "Edit 1 of 3" in text and "Edit 3 of 3" in text


@pytest.mark.parametrize("change", [{"old_string": "import os\nlog()"}, {"before": "import os"}, {"through": "os"}])
def test_a_kept_new_string_never_replaces_other_text(session, change):
    target = session.given("log()\nimport os\nlog()\n")
    assert session.edit("log()", LONG).failed
    assert "send the new_string" in call(session, retry=1, **change).text
    assert not call(session, retry=1, start_at="import").failed
    assert target.read_text() == f"log()\nimport os\n{LONG}\n"


@pytest.mark.parametrize(
    "later",
    [{**pair("c", "C"), "after": "c"}, {**pair("c", "C"), "dryRun": True},
     {"path": "g.txt", **pair("c", "C")}, {"path": "", **pair("c", "C")}, pair("c", "c")],
    ids=["invalid", "unknown argument", "missing file", "no path", "no change"],
)  # fmt: skip
def test_a_retry_never_reaches_past_a_later_call(session, later):
    target = session.given("a\nb\nc\n")
    assert call(session, edits=[pair("a\n", ""), pair("nope", "x")]).failed
    call(session, **later)
    assert "no refused edit" in call(session, retry=2, **pair("c", "C")).text
    assert target.read_text() == "a\nb\nc\n"


def test_a_retry_can_move_an_insert_or_merely_repeat_it(session, root):
    put(root, {"f.txt": "top\n", "g.txt": "top\n"})
    assert "`retry: 1`" in call(session, after="0123456", new_string=LONG).text
    assert "no refused edit" in call(session, "g.txt", retry=1).text
    assert "has not been read" in call(session, retry=1, before="top").text
    assert not call(session, retry=True).failed
    assert (root / "f.txt").read_text() == f"{LONG}top\n"


def test_a_retry_with_both_texts_keeps_start_at_and_asks_about_through(session):
    target = session.given("b\nz\ntop\nb\nz\n")
    assert session.edit("miss", "x", start_at="top", through="z").failed
    assert "had `through`" in call(session, retry=1, **pair("b", "B")).text
    assert not call(session, retry=1, **pair("b", "B"), through="").failed
    assert target.read_text() == "b\nz\ntop\nB\nz\n"


def test_a_retry_can_switch_replace_all_off(session):
    session.given("b\nb\n")
    assert session.edit("miss", "x", replace_all=True).failed
    assert "matches 2 times" in call(session, retry=1, **pair("b", "x"), replace_all=False).text


def test_a_retry_that_fills_in_every_argument_changes_only_those_with_a_value(session):
    target = session.given("b\na\nb\nz\n")
    assert session.edit("b", "kept", through="z").failed
    empty = dict.fromkeys(["old_string", "before", "after", "new_string", "through"], "")
    assert not call(session, retry=1, start_at="a", **empty).failed
    assert target.read_text() == "b\na\nkept\n"

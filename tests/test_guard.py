"""Nothing is lost that the model has not seen."""

import itertools
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codex_file_tools.seen.caller import Caller
from codex_file_tools.seen.guard import Guard
from codex_file_tools.text.document import Document
from support import Session, put

ROWS = "".join(f"row {n}.\n" for n in range(1, 401))
ACTIONS = ["read", "find", "edit", "through", "batch", "write", "insert outside", "change outside", "delete outside"]


@settings(max_examples=300)
@given(st.lists(st.tuples(st.sampled_from(ACTIONS), st.integers(0, 99), st.integers(0, 12)), max_size=25))
def test_no_sequence_of_calls_and_outside_changes_loses_an_unseen_line(tmp_path_factory, steps):
    fresh = (f"<{n}>" for n in itertools.count())
    root = put(tmp_path_factory.mktemp("w").resolve(), {"f.txt": "".join(f"{next(fresh)}\n" for _ in range(24))})
    session, target, known = Session(root, page_lines=8), root / "f.txt", set()
    for action, where, size in steps:
        lines = target.read_text().split()
        at = where % len(lines)
        last, new = lines[min(at + size, len(lines) - 1)], next(fresh)
        if action.endswith("outside"):
            lines[at : at + (action != "insert outside")] = [new] * (action != "delete outside" or len(lines) == 1)
            target.write_text("\n".join(lines) + "\n")
            continue
        tool, arguments = {
            "read": ("read_file", {"offset": at + 1, "limit": size}),
            "find": ("read_file", {"find": lines[at]}),
            "edit": ("edit_file", {"old_string": lines[at], "new_string": new}),
            "through": ("edit_file", {"old_string": lines[at], "new_string": new, "through": last}),
            "batch": (
                "edit_file",
                {
                    "edits": [
                        {"old_string": lines[0], "new_string": f"{lines[0]}\n{new}\n{new}x"},
                        {"old_string": lines[at], "new_string": new, "through": last},
                    ]
                },
            ),
            "write": ("write_file", {"content": f"{new}\n"}),
        }[action]
        reply = session.call(tool, {"path": "f.txt", **arguments})
        # A line that a plain edit quotes in full is known to the model, shown or not.
        typed = {"edit": {lines[at]}, "batch": {lines[0]}}.get(action, set())
        lost = set(lines) - set(target.read_text().split())
        assert lost <= known | typed
        assert not (reply.failed and lost)
        known |= set() if reply.failed else typed
        known |= set(re.findall(r"<\d+>x?", reply.text)) | (set(target.read_text().split()) - set(lines))


def test_reads_are_remembered_per_window_then_per_thread(session, root):
    put(root, {"f.txt": "a\n"})
    session.meta["x-codex-turn-metadata"] = {"turn_trigger": "exec"}

    def overwrite(**ids):
        return not session.call("write_file", {"path": "f.txt", "content": "a\n"}, {**session.meta, **ids}).failed

    session.call("read_file", {"path": "f.txt"}, {**session.meta, "windowId": "t:0", "threadId": "t"})
    session.call("read_file", {"path": "f.txt"}, {**session.meta, "threadId": "u"})
    assert overwrite(windowId="t:0", threadId="t") and overwrite(threadId="u")
    assert not any([overwrite(windowId="t:1", threadId="t"), overwrite(threadId="v"), overwrite()])


def test_a_twin_of_a_shown_line_is_not_seen(session, root):
    put(root, {"f.txt": "start\n0\nend\n0\n0\nstop\n"})
    session.read(limit=3)
    session.read(offset=6)
    put(root, {"f.txt": "start\n0\nend\n0\n0\nstop\nmore\n"})
    assert session.edit("end", "", through="stop").failed


def test_shown_lines_are_followed_when_they_move(session, root):
    put(root, {"f.txt": ROWS})
    session.read(offset=100, limit=20)
    put(root, {"f.txt": "new first line\n" + ROWS})
    assert session.edit("row 102.", "x", through="row 110.") == (
        "Edited f.txt: line 103, +1 -9; `through` replaced old lines 103-111; the file had changed since it was read",
        False,
    )


def test_reading_elsewhere_does_not_excuse_a_changed_line(session, root):
    put(root, {"f.txt": ROWS})
    session.read(limit=5)
    put(root, {"f.txt": ROWS.replace("row 2.", "row 2. important")})
    session.read(offset=300, limit=5)
    text, failed = session.edit("row 2.", "x")
    assert failed and "row 2. important" in text
    assert not session.edit("row 2.", "x").failed


def test_an_overwrite_does_not_undo_a_deletion_made_outside(session, root):
    session.given("a\nb\nc\n").write_text("a\nc\n")
    assert "changed since" in session.write("a\nb\nc\nd\n").text


def test_a_refused_through_shows_what_it_would_remove_page_by_page(session, root):
    put(root, {"f.txt": ROWS})
    session.read(limit=3)
    replies = [session.edit("row 2.", "x", through="row 399.") for _ in range(3)]
    assert [reply.failed for reply in replies] == [True, True, False]
    assert all(f"row {n}." in replies[0].text + replies[1].text for n in range(4, 400))


def test_a_clipped_line_allows_an_edit_but_no_overwrite(session, root):
    put(root, {"f.txt": "x" * 100_000 + "tail\n"})
    assert session.edit("tail", "end").text.endswith("shows any other part]")
    assert not session.edit("tail", "end").failed
    assert "too long to be shown" in session.write("gone").text
    assert "too long to be shown" in session.edit("x" * 100_000, "", through="d").text


def test_a_refused_batch_shows_the_file_on_disk(session, root):
    put(root, {"f.txt": ROWS})
    edits = [{"old_string": "row 1.", "new_string": "a\nb\nc"}, {"old_string": "row 300.", "new_string": "z"}]
    text, failed = session.call("edit_file", {"path": "f.txt", "edits": edits})
    assert failed and "1|row 1." in text and "300|row 300." in text
    assert session.call("edit_file", {"path": "f.txt", "edits": edits}).text == (
        "Edited f.txt: 2 replacements at lines 1, 302, +4 -2"
    )


def test_the_guards_memory_is_bounded():
    guard, caller, document = Guard(max_bytes=10_000), Caller(None), Document.load(b"a\n" * 100, "f")
    for number in range(50):
        guard.remember_write(caller, str(number), document)
    kept = [number for number in range(50) if guard.recall(caller, str(number), document).was_read]
    assert kept == list(range(45, 50))


@pytest.mark.parametrize("deleted", range(4))
def test_a_deletion_made_outside_counts_until_its_place_was_shown(session, deleted):
    lines = ["a\n", "b\n", "c\n", "d\n"]
    session.given("".join(lines)).write_bytes("".join(lines[:deleted] + lines[deleted + 1 :]).encode())
    session.read(offset=3 if deleted < 2 else 1, limit=1)
    assert session.write("".join(lines)).failed
    session.read(offset=max(1, deleted), limit=2 if 0 < deleted < 3 else 1)
    assert not session.write("".join(lines)).failed


def test_an_insertion_made_outside_needs_only_the_new_line(session):
    session.given("a\nb\n").write_bytes(b"a\nnew\nb\n")
    assert "offset=2" in session.write("x\n").text
    session.read(offset=2, limit=1)
    assert not session.write("x\n").failed


def test_a_refusal_that_shows_nothing_is_no_read(session, root):
    put(root, {"f.txt": "alpha\n"})
    assert "Nothing there is close" in session.edit("0123456789", "x").text
    assert "has not been read" in session.edit("alpha", "x").text


def test_a_refusal_does_not_excuse_the_rest_of_a_changed_file(session, root):
    put(root, {"f.txt": ROWS})
    session.read(limit=3)
    put(root, {"f.txt": ROWS + "more\n"})
    assert session.edit("row 100.", "x").failed and session.edit("row 200.", "x").failed
    assert not session.edit("row 100.", "x").failed
    assert session.edit("row 300.", "x").failed


def test_an_edit_needs_no_shown_line_in_a_file_that_was_read(session, root):
    put(root, {"f.txt": ROWS})
    session.read(limit=3)
    assert not session.edit("row 300.", "x").failed


@settings(max_examples=200)
@given(st.lists(st.tuples(st.integers(0, 99), st.sampled_from(["\n", "", ",", "\n\n", "x\n"])), max_size=6), st.data())
def test_no_edit_makes_an_unseen_piece_of_a_line_count_as_seen(tmp_path_factory, edits, data):
    """Separators such as (1) can be replaced unseen. The secrets between them must survive all that follows."""
    content = "head\n" + "".join(f"<s{n}>({n})" + ("\n" if n % 3 == 2 else "") for n in range(9)) + "tail\n"
    root = put(tmp_path_factory.mktemp("w").resolve(), {"f.txt": content})
    session = Session(root)
    shown = session.read(limit=1).text
    for where, new in edits:
        shown += session.edit(f"({where % 9})" + data.draw(st.sampled_from(["", "\n"])), new).text
    shown += (session.write("gone\n") if data.draw(st.booleans()) else session.edit("head", "", through="tail")).text
    assert all(f"<s{n}>" in shown + (root / "f.txt").read_text() for n in range(9))


def test_through_may_cut_an_unseen_line_only_where_it_quotes_it(session, root):
    put(root, {"f.txt": "top\nkeep one\n\ntwo keep\nkeep three hidden four keep\n"})
    session.read(limit=1)
    assert not session.edit("one", "", through="two").failed
    assert "hidden" in session.edit("three", "", through="four").text


@pytest.mark.parametrize(
    ("before", "after", "new_lines"),
    [
        ("0 0 0 mid 0 0 0", "new 0 0 0 mid 0 0 0 new", "lines 1, 9 of"),
        ("0 0 0 1 1 1", "0 0 0 new 1 1 1", "line 4 of"),
        ("0 1 0 1 a 1 0 1 0", "new 0 1 0 1 a 1 0 1 0 0", "lines 1, 11 of"),
    ],
)
def test_twins_are_followed_in_a_run_from_a_unique_line_or_an_end(session, before, after, new_lines):
    session.given(before.replace(" ", "\n")).write_bytes(after.replace(" ", "\n").encode())
    session.read(find="0", limit=1, offset=2)
    assert new_lines in session.write("x\n").text


def test_an_overwrite_after_a_change_of_line_endings_says_to_read_from_the_top(session):
    session.given("a\n").write_bytes(b"a\r\n")
    assert "changed since it was read. Call read_file with offset=1 " in session.write("x\n").text


def test_what_was_seen_stays_seen_through_an_edit_in_several_places(session):
    session.given("a\nx\nb\nx\nc\n")
    assert not session.edit("x", "y\nz", replace_all=True).failed
    assert not session.write("all of it was seen\n").failed


def test_a_refusal_shows_the_part_of_a_huge_line_that_the_edit_touches(session, root):
    put(root, {"f.txt": "top\n" * 1_000 + "x" * 50_000 + " needle " + "x" * 50_000})
    assert "x needle x" in session.edit("needle", "pin").text

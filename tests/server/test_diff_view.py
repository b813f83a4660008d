"""The diff that the person sees."""

import random
import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from codex_file_tools.seen.caller import FileChange
from codex_file_tools.server.call import Call
from codex_file_tools.server.diff_rows import ADDED, KEPT, REMOVED, diff_rows
from codex_file_tools.server.diff_view import TurnDiffs, question_with_diff
from codex_file_tools.server.dispatch import Dispatcher
from codex_file_tools.settings import Settings
from codex_file_tools.text.document import Document
from fake_thread import FakeThread


def change(root, before, after, name="f.txt"):
    old = None if before is None else Document.from_utf8(before.encode(), "typed name")
    return FileChange(str(root / name), old, Document.from_utf8(after.encode(), "typed name"))


def coloured_diff(change, cwd):
    diffs = TurnDiffs()
    return diffs.show(diffs.lay_out(change, cwd))


def plain_diff(change, cwd):
    return re.sub(r"\x1b\[\d+m", "", coloured_diff(change, cwd))


def numbered(count):
    return [f"line {n}\n" for n in range(1, count + 1)]


def check_rows(old, new):
    """Taking the removed lines out of the old text and the added ones out of the new must leave the same."""
    rows = list(diff_rows("".join(old), "".join(new)))
    rest = []
    for lines, sign in ((old, REMOVED), (new, ADDED)):
        assert all(lines[row.number - 1] == row.text for row in rows if row.sign == sign)
        changed = {row.number for row in rows if row.sign == sign}
        rest.append([line for number, line in enumerate(lines, 1) if number not in changed])
    assert rest[0] == rest[1]
    assert all(new[row.number - 1] == row.text for row in rows if row.sign == KEPT)
    numbers = [row.number for row in rows if row.sign in (KEPT, ADDED)]
    assert numbers == sorted(set(numbers))
    return [sum(row.sign == sign for row in rows) for sign in (ADDED, REMOVED)]


def test_numbers_context_and_gaps(root):
    old = "".join(numbered(20))
    new = old.replace("line 2\n", "").replace("line 12\n", "twelve\n\tand more\n")
    assert plain_diff(change(root, old, new), str(root)).split("\n") == [
        "Edited f.txt (+2 -2)",
        " 1  line 1",
        " 2 -line 2",
        " 2  line 3",
        " 3  line 4",
        " ⋮",
        " 9  line 10",
        "10  line 11",
        "12 -line 12",
        "11 +twelve",
        "12 +    and more",
        "13  line 13",
        "14  line 14",
    ]


TEXTS = st.text("ab\n", max_size=200).map(lambda text: text.splitlines(keepends=True))


@given(TEXTS, TEXTS)
def test_the_rows_are_a_true_diff(old, new):
    check_rows(old, new)


@pytest.mark.parametrize("seed", range(30))
def test_scattered_changes_to_a_long_file_do_not_show_as_more(seed):
    chance = random.Random(seed)
    old = [chance.choice([line, line, "\n", "}\n"]) for line in numbered(chance.choice([300, 14_000]))]
    new, added, removed = list(old), 0, 0
    for _ in range(chance.randint(1, 6)):
        start, out, into = (
            chance.randrange(len(new) + 1),
            chance.choice([0, 1, 30, 700]),
            chance.choice([0, 1, 30, 700]),
        )
        added, removed = added + into, removed + out
        new[start : start + out] = [chance.choice([f"new {n}\n", "\n"]) for n in range(into)]
    counts = check_rows(old, new)
    # A few lines that survive between two changes may be counted with them.
    assert sum(counts) <= (added + removed) * 1.1


def test_distant_changes_to_a_huge_file_show_as_what_they_are():
    lines = numbered(60_000)
    assert check_rows(lines, ["first\n", *lines[:30_000], *lines[30_002:], "last\n"]) == [2, 2]


def test_a_block_of_many_lines():
    lines = numbered(30_000)
    assert check_rows(lines, lines[:10] + lines[12_010:]) == [0, 12_000]
    assert check_rows(lines[:10] + lines[12_010:], lines) == [12_000, 0]
    check_rows(lines, ["first\n", *lines[20_000:], "last\n"])


@given(st.text(st.characters(exclude_categories=["Cs"]) | st.sampled_from("\x1b\x9b\r\n\x08\u202e\u2066\u2028")))
def test_no_text_or_name_can_steer_the_terminal(tmp_path_factory, text):
    root = tmp_path_factory.getbasetemp()
    diff = coloured_diff(change(root, None, text.replace("\0", ""), f"x{text}\udcff"), str(root))
    _, *rows = diff.split("\n")
    assert all(re.match(r"\x1b\[32m *\d+ \+", row) for row in rows)
    shown = re.sub(r"\n\x1b\[32m|\x1b\[0m", "", diff)
    assert not [c for c in shown if unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp") or c in "\u202e\u2066"]


def test_a_long_line_is_shown_where_it_changed(root):
    line = "x" * 50_000 + "{}" + "y" * 50_000 + "\n"
    diff = coloured_diff(change(root, line.format("was"), line.format("now")), str(root))
    assert "xwasy" in diff and "xnowy" in diff and "of 100,003]" in diff and len(diff) < 1_200


@pytest.mark.parametrize(
    ("content", "counts", "note"),
    [
        ("a\n" * 3_000, "(+3,000 -0)", "2,801"),
        ("a\n" * 200_000, "(at least +10,000 -0)", "at least 9,801"),
        (("\x01" * 300 + "\n") * 100, "(+100 -0)", "94"),
    ],
    ids=["long", "huge", "wide"],
)
def test_a_diff_is_bounded_and_says_what_it_left_out(root, content, counts, note):
    title, *_, last = plain_diff(change(root, None, content), str(root)).split("\n")
    assert (title, last) == (f"Created f.txt {counts}", f"… {note} more changed lines not shown")


@pytest.mark.parametrize(("lines", "heights"), [(3, [4] * 5 + [1] * 39), (150, [151, 50] + [1] * 42)])
def test_after_the_first_diffs_of_a_turn_each_file_gets_one_line(root, lines, heights):
    dispatcher, thread = Dispatcher(Settings(), []), FakeThread(root)

    def create(name):
        return dispatcher.run(Call("write_file", {"path": name, "content": "a\n" * lines}, thread.script())).diff

    shown = [create(f"f{n}") for n in range(44)]
    assert [len(diff.split("\n")) for diff in shown] == heights
    assert shown[-1] == f"Created f43 (+{lines} -0)"
    thread.turn()
    assert len(create("next").split("\n")) == lines + 1


@pytest.mark.parametrize(("line", "shown"), [("a", 12), ("word " * 20, 6), ("語" * 50, 6)])
def test_a_question_leaves_room_for_its_choices(root, line, shown):
    title, *rows, last = question_with_diff(change(root, None, f"{line}\n" * 50), str(root)).split("\n")
    assert (title, len(rows), last) == ("Create f.txt (+50 -0)?", shown, f"… {50 - shown} more changed lines not shown")


def test_in_a_question_the_changed_lines_come_before_those_around_them(root):
    old = "".join(numbered(60))
    _, *rows = question_with_diff(change(root, old, old.replace("7\n", "x\n")), str(root)).split("\n")
    assert [row[3] for row in rows] == ["-", "+"] * 6


def test_changes_that_show_in_no_line(root):
    assert plain_diff(change(root, "a\n", "a"), str(root)).endswith("1 -a\n1 +a [no newline at the end]")
    assert "only in line endings" in plain_diff(change(root, "a\n", "a\r\n"), str(root))


def test_a_file_outside_the_project_is_named_in_full(root):
    assert str(root / "f.txt") in plain_diff(change(root, None, ""), str(root / "project"))

"""Text that the model did not mean to write: stand-in comments, copied line numbers, and broken syntax."""

import json
import random

import pytest

from support import Session, put

CODE = "".join(f"step({n})\n" for n in range(1, 26))
STAND_INS = [
    "# ... rest of the code unchanged ...",
    "// ...existing code...",
    "/* ... other methods ... */",
    "{/* ... the list ... */}",
    "<!-- ... remaining sections ... -->",
    "function a() { /* ... unchanged ... */ }",
    "pass  # ... validation logic ...",
    '"""... rest unchanged ..."""',
    "    # ... 其余代码不变 ...",
    "-- … Rest unverändert …",
    "// ...",
    "… (unchanged) …",
    "[... same as before ...]",
]
REAL_LINES = [
    "...",
    "...     print(rest, other)",
    "...rest",
    "...other,",
    "[...rest]",
    "# Leave the input unchanged if it is valid.",
    "pass  # The other thread does the rest.",
    '"""Return the rest of the path."""',
    "// The rest of the code assumes a sorted list.",
    "# Loading...",
    "// existing users keep their plan",
    "# Other",
    "// ...and then the rest",
    'print("... rest unchanged ...")',
]


@pytest.mark.parametrize("remark", STAND_INS)
def test_a_stand_in_is_refused_unless_the_model_insists(session, remark):
    target, content = session.given(CODE), f"step(0)\n{remark}\n"
    assert "verbatim" in session.write(content).text
    assert "verbatim" in session.edit("step(1)", content, through="step(25)").text
    assert target.read_text() == CODE
    assert not session.call("write_file", {"path": "f.txt", "content": content, "verbatim": True}).failed
    assert target.read_text("utf-8") == content


@pytest.mark.parametrize("line", REAL_LINES)
def test_a_real_line_is_no_stand_in(session, line):
    session.given(CODE)
    assert not session.write(f"step(0)\n{line}\n").failed


def test_a_stand_in_may_be_written_where_nothing_is_lost_and_may_stay(session):
    session.given(CODE)
    assert not session.write(f"{CODE}// ... existing code ...\n").failed
    assert not session.write("// ... existing code ...\n").failed


def as_read(lines, first=1):
    return [f"{n}|{line}" if n == first or n % 10 == 0 else line for n, line in enumerate(lines, first)]


def test_a_changed_copy_of_a_read_is_written_without_its_numbers_or_not_at_all(root):
    served = 0
    for seed in range(150):
        draw, session = random.Random(seed), Session(root)
        target = session.given(CODE)
        pasted = as_read(CODE.split())
        pasted[0] = draw.choice([pasted[0], "step(1)", "1|first()"])
        for _ in range(draw.randint(0, 3)):
            line = draw.randrange(1, len(pasted))
            pasted[line : line + 1] = draw.choice([[pasted[line] + ";"], ["new()", pasted[line]]])
        path = draw.choice(["f.txt", "f.txt", f"copy{seed}.txt"]) if pasted[0] != "step(1)" else "f.txt"
        if session.write("\n".join(pasted), path).failed:
            assert target.read_text() == CODE and (path == "f.txt" or not (root / path).exists())
        else:
            served += 1
            assert (root / path).read_text().split() == [line.rpartition("|")[2] for line in pasted], seed
    assert served == 100


def test_numbers_are_dropped_from_a_block_that_goes_to_another_file(session, root):
    session.given(CODE)
    assert not session.write("step(9)\n10|step(10)\n", "new.txt").failed
    assert (root / "new.txt").read_text() == "step(9)\nstep(10)\n"


def test_a_number_is_known_after_its_line_has_moved(session):
    target = session.given(CODE)
    assert not session.edit("step(1)\n", "").failed
    assert not session.edit("10|step(10)", "10|ten").failed
    assert target.read_text() == CODE.replace("step(1)\n", "").replace("step(10)", "ten")


def test_a_number_is_not_written_by_a_server_that_has_forgotten_its_replies(root):
    put(root, {"f.txt": CODE})
    assert "line number" in Session(root).edit("step(25)", "step(9)\n10|step(10)").text


def test_numbers_are_dropped_from_a_block_that_is_moved(session):
    target = session.given(CODE)
    text, failed = session.edit("step(25)\n", "step(25)\nstep(9)\n10|step(10)\nstep(11)\n")
    assert not failed and "numbers were dropped" in text
    assert target.read_text() == CODE + "step(9)\nstep(10)\nstep(11)\n"


@pytest.mark.parametrize(
    ("before", "old", "new"),
    [
        ("id|name\n", "id|name", "id|name\n1|alice\n2|bob"),
        ("id|name\n1|alice\n", "1|alice", "1|alice\n2|bob"),
        ("a\nb\n", "b", "2|c"),
        ("a\nb\n", "b", "37|x\ny\nz\n40|w"),
        ("1|alice\nx\ny\n", "x", "10|bob\nx\nz"),
        ("a\nb\n", "b", "b\ncase $1 in\n1|2) x;;\nesac"),
    ],
)
def test_rows_that_are_data_keep_their_numbers(session, before, old, new):
    target = session.given(before)
    assert not session.edit(old, new).failed
    assert target.read_text() == before.replace(old, new)


@pytest.mark.parametrize(
    ("before", "old", "new"),
    [
        ("a\nb\n", "1|a\nb", "1|a\nb\n7|c"),
        ("a\nb\n", "1|a\nb", "1|a\nb\n1|c"),
        ("n|v\n", "1|n|v", "1|alice"),
        ("a\n", "1|a", "1|a\n7|c"),
        ("a\nb\n", "1|a\nb", "1|a\n2|c"),
        ("a\nb\n", "b", "b\nc\nd\n1|a\n7|c"),
        ("alice\nbob\n", "bob", "bob\n1|alice"),
    ],
)
def test_a_row_that_may_be_data_is_not_stripped(session, before, old, new):
    target = session.given(before)
    assert "verbatim" in session.edit(old, new).text
    assert target.read_text() == before


def test_the_models_own_syntax_error_is_written_and_named(session, root):
    target = session.given("a = 1\nb = f(2)\n", "a.py")
    assert "it now has a syntax error at line 2" in session.edit("(2)", "(2", "a.py").text
    assert "syntax" not in session.edit("a = 1", "a = 3", "a.py").text
    assert target.read_text() == "a = 3\nb = f(2\n"
    assert "syntax error at line 1" in session.write("f(\n", "b.py").text


@pytest.mark.parametrize("old", ["b  = f(2)", "1|a = 1\nb = f(2)"])
def test_a_syntax_error_after_an_inference_is_refused(session, old):
    target = session.given("a = 1\nb = f(2)\n", "a.py")
    assert "Nothing was written" in session.edit(old, old[:-1], "a.py").text
    assert target.read_text() == "a = 1\nb = f(2)\n"


def test_a_batch_may_pass_through_a_broken_state(session):
    session.given("a = f(\n    1,\n)\n", "a.py")
    edits = [{"old_string": "a = ", "through": "(", "new_string": "a = ["}, {"old_string": ")", "new_string": "]"}]
    assert not session.call("edit_file", {"path": "a.py", "edits": edits}).failed


def test_a_notebook_stays_json(session, root):
    put(root, {"n.ipynb": json.dumps({"cells": [{"source": ["x = 1"]}]}, indent=1)})
    session.read("n.ipynb")
    for new in ('x = "a"', "x = 1\ny = 2", "x = '\\d'", "x =\t1"):
        assert "valid JSON" in session.edit("x = 1", new, "n.ipynb").text
    assert session.write("{", "n.ipynb").failed and session.write("{", "m.ipynb").failed
    assert not session.edit("x = 1", 'x = \\"a\\"', "n.ipynb").failed
    assert json.loads((root / "n.ipynb").read_text())["cells"] == [{"source": ['x = "a"']}]

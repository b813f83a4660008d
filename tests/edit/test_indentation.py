"""A misquoted indent gives the right depth, or a refusal. The oracle lays out a list of (depth, text) twice."""

import random

import pytest

from support import Session

UNITS = ["  ", "    ", "\t"]


def laid_out(rows, unit, shift=0):
    return "\n".join(unit * (depth + shift) + text for depth, text in rows)


def nested_rows(draw, count, depth, label):
    """Each row that the next one is nested in ends with a colon."""
    rows = []
    for number in range(count):
        opens = number < count - 1 and draw.random() < 0.4
        rows.append((depth, f"{label}{number}x{':' if opens else ''}"))
        depth = depth + 1 if opens else draw.randint(max(rows[0][0], depth - 1), depth)
    return rows


def mistakes(seed):
    """The file, the edit as a model with the wrong picture types it, and the file as it was meant."""
    draw = random.Random(seed)
    rows = [(0, "top:"), (1, "inner:"), *nested_rows(draw, 8, 2, "old"), (0, "bottom")]
    start = draw.randrange(2, 9)
    quoted = rows[start : start + draw.randint(1, 3)]
    place = draw.randrange(len(quoted))
    depth = quoted[place][0] + quoted[place][1].endswith(":")
    wanted = [*quoted[: place + 1], *nested_rows(draw, draw.randint(1, 3), depth, "new"), *quoted[place + 1 :]]
    unit = draw.choice(UNITS)
    typed_unit, shift = draw.choice([(draw.choice(UNITS), 0), (unit, 1), (unit, -min(depth for depth, _ in quoted))])
    old, new = (laid_out(part, typed_unit, shift) for part in (quoted, wanted))
    return laid_out(rows, unit), old, new, laid_out(rows[:start] + wanted + rows[start + len(quoted) :], unit)


def test_new_lines_get_the_depth_that_was_meant(root):
    served = 0
    for seed in range(300):
        before, old, new, after = mistakes(seed)
        session = Session(root)
        target = session.given(before, "a.nim")
        failed = session.edit(old, new, "a.nim").failed
        assert target.read_bytes().decode() == (before if failed else after), (seed, old, new)
        served += not failed
    assert served == 162


NESTED = "def f():\n    if a:\n        x = 1\n        y = 2\n"


@pytest.mark.parametrize(
    ("old", "new", "after"),
    [
        ("x = 1", "x = 1\n        z = 3", NESTED.replace("1\n", "1\n        z = 3\n")),
        ("x = 1", "if b:\n            x = 1", NESTED.replace("x = 1", "if b:\n            x = 1")),
        ("y = 2", "y = 2\n    z = 3", NESTED + "    z = 3\n"),
        ("y = 2", "y = 2\n\n\ndef g():\n    pass", NESTED + "\n\ndef g():\n    pass\n"),
        ("1\n        y = 2", "1\n        y = 2\nz = 3", NESTED + "z = 3\n"),
        ("x = 1\n", "", NESTED.replace("        x = 1\n", "")),
        ("    x = 1\n", "", NESTED.replace("        x = 1\n", "")),
        ("1", "(\n1)", NESTED.replace("1", "(\n1)")),
        ("x = 1\n        y = 2", "x = 1\nz = 3", NESTED.replace("        y = 2", "z = 3")),
        ("x = 1", "x = 1\n\ndef g():", NESTED.replace("1\n", "1\n\ndef g():\n")),
        ("x = 1", "x = 1\n}\ng {", NESTED.replace("1\n", "1\n}\ng {\n")),
        ("y = 2", "y = 2\n\nz = 3", NESTED + "\nz = 3\n"),
        ("    x = 1", "    if b:\n        x = 1", None),
        ("    x = 1", "    x = 1\n    z = 3", None),
        ("y = 2", "y = 2\nz = 3", None),
        ("    y = 2\n", "    y = 2\n\ndef g():\n    pass\n", None),
        ("x = 1", "x = 1\n\nz = 3", None),
        ("x = 1", "if b:\n    x = 1", None),
        ("x = 1\n", "x = 1\nz = 3\n", None),
    ],
)
def test_an_exact_match_that_starts_after_the_margin(session, old, new, after):
    target = session.given(NESTED, "a.py")
    text, failed = session.edit(old, new, "a.py")
    assert (failed, target.read_text()) == (after is None, after or NESTED), text


@pytest.mark.parametrize("path", ["a.md", "a.js", "a.txt"])
def test_a_partly_quoted_indent_is_literal_where_indent_is_no_syntax(session, path):
    target = session.given("a\n  b\n", path)
    assert not session.edit("b", "b\nc", path).failed
    assert target.read_text() == "a\n  b\nc\n"


def test_new_text_that_has_the_files_indent_is_not_indented_again(session):
    session.given("a:\n    b:\n        c: 1\n", "a.yaml")
    assert "unclear" in session.edit("  b:\n    c: 1", "    b:\n        c: 2", "a.yaml").text


def test_no_line_inside_a_string_is_moved(session):
    target = session.given("def f():\n\ta()\n\tb()\n", "a.py")
    assert "unclear" in session.edit("    a()\n    b()", '    a("""\n    text\n    """)\n    b()', "a.py").text
    assert not session.edit("    a()\n    b()", '    a(\n    "text"\n    )\n    b()', "a.py").failed
    assert target.read_text() == 'def f():\n\ta(\n\t"text"\n\t)\n\tb()\n'

"""`through` ends where the model meant, or is refused."""

import ast
import asyncio
import random
from pathlib import Path

import pytest

from support import Session, put

GO = "package a\n\nfunc f() int {\n\tif a {\n\t\treturn 0\n\t}\n\treturn 0\n}\n\nfunc g() {\n}\n"
RUBY = "class A\n  def f\n    if a\n      send_it\n    end\n    b\n  end\n\n  def g\n  end\nend\n"
RIGHT = {
    "at the end that mends the file": ("a.js", "function f() {\n  if (a) {\n  b()\n}\nfunction g() {\n  b()\n}\n", "function f", "b()\n}", "c()", "c()\nfunction g() {\n  b()\n}\n"),
    "not at a twin past the block that it starts in": ("a.py", "def f():\n    if a:\n        b()\n        if c:\n            d()\n            e()\n    d()\n", "b()", "d()", "if z:\n            y()", "def f():\n    if a:\n        if z:\n            y()\n            e()\n    d()\n"),
    "not at deeper closers that differ only in indent": ("a.js", "function f() {\n  if (a) {\n    if (b) {\n    }\n  }\n}\n", "function f", "}\n}", "c();", "c();\n"),
    "before the definition's own closer": ("a.rb", "def f\n  if a\n  end\nend\n", "def f", "end", "def g\n  b", "def g\n  b\nend\n"),
    "past an inner brace": ("a.go", GO, "func f(", "}", "func f() {}", "package a\n\nfunc f() {}\n\nfunc g() {\n}\n"),
    "at the brace of an inner block": ("a.go", GO, "if a {", "}", "b()", GO.replace("if a {\n\t\treturn 0\n\t}", "b()")),
    "past an inner end": ("a.rb", RUBY, "def f", "end", "def h\n  end", "class A\n  def h\n  end\n\n  def g\n  end\nend\n"),
    "past a brace at the margin of a string": ("a.js", "function f() {\n  a(`\n}\n`);\n}\nb();\n", "function f", "}", "c();", "c();\nb();\n"),
    "inside a function, with no rival": ("a.py", "def f():\n    a()\n    b()\n", "def f(", "a()", "def g():\n    c()", "def g():\n    c()\n    b()\n"),
    "not into the next function": ("a.py", "def f():\n    a()\n\ndef g():\n    a()\n", "def f(", "a()", "pass", "pass\n\ndef g():\n    a()\n"),
    "over several functions": ("a.py", "def f():\n    a()\n\ndef g():\n    b()\nc()\n", "def f(", "b()\n", "", "c()\n"),
    "between statements, at the next twin": ("a.py", "a()\nz()\nb()\nz()\n", "a()", "z()", "y()", "y()\nb()\nz()\n"),
    "a block with no grammar, at its own end": ("f.txt", "f {\n  a\n\n  b\n}\ng {\n}\n", "f {", "}", "x", "x\ng {\n}\n"),
    "an inner block with no grammar": ("f.txt", "f {\n  a {\n  }\n  b {\n  }\n}\n", "a {", "}", "x", "f {\n  x\n  b {\n  }\n}\n"),
    "right after old_string": ("f.txt", "f(a)\nf(c)\n", "f(a", ")", "x", "x\nf(c)\n"),
    "not at its own text earlier in old_string": ("f.txt", "a; b\nc;\n", "a; b", ";", "x", "x\n"),
    "from a line break on": ("f.txt", "top\n  a {\n  }\n  b {\n  }\n", "\n  a {", "}", "", "top\n  b {\n  }\n"),
    "past many inner braces": ("a.js", "function f() {\n" + "  if (a) {\n  }\n" * 9 + "}\n", "function f", "}\n", "b();\n", "b();\n"),
    "a function of one line": ("a.py", "def f(): pass\nb = 1\n", "def f(", "def f(): pass", "a = 1", "a = 1\nb = 1\n"),
    "with other whitespace": ("f.txt", "start\nx\nthe\tend\nrest\n", "start", "the end", "y", "y\nrest\n"),
    "with another indent": ("f.txt", "start\n\tend\nrest\n", "start", "    end", "y", "y\nrest\n"),
    "an indent picks the depth": ("f.txt", "a {\n  b {\n  }\n}\nc\n", "a {", "\n}", "y", "y\nc\n"),
    "with a copied line number": ("f.txt", "start\n" + "x\n" * 8 + "end\nrest\n", "start", "10|end", "y", "y\nrest\n"),
    "from the middle of a word": ("f.txt", "start\nweekend\nrest\n", "start", "kend", "y", "y\nrest\n"),
    "in text without blanks": ("f.txt", "开始中间结束之后\n", "开始", "结束", "新", "新之后\n"),
    "whole lines, quoted without the indent": ("a.py", "if a:\n    b()\n    c()\n    d()\n", "b()", "c()\n", "", "if a:\n    d()\n"),
}  # fmt: skip
REFUSED = {
    "an early return in a block": ("a.go", GO, "func f(", "return 0", "func f() int {\n\treturn 1", "lines 5, 7"),
    "an early return": ("a.py", "def f():\n    if a:\n        return 0\n    return 0\n", "def f(", "return 0", "def f():\n    pass", "lines 3, 4"),
    "the same, before a comment at the margin": ("a.py", "def f():\n    a()\n# b\n    a()\n", "def f(", "a()", "def f():\n    pass", "lines 2, 4"),
    "the same, from inside the function": ("a.py", "def f():\n    x = 1\n    if a:\n        return x\n    return x\n", "x = 1", "return x", "pass", "lines 4, 5"),
    "the start of a longer statement": ("a.py", "def f():\n    return r + 1\n    return r\n", "def f(", "return r", "def f():\n    return 2", "lines 2, 3"),
    "an inner brace, with no grammar": ("f.txt", "f {\n  a {\n  }\n}\n", "f {", "}", "g {}", "lines 3, 4"),
    "an early return, with no grammar": ("f.txt", "f:\n" + "  x\n" * 60 + "  if a:\n    stop\n\n  stop\ng:\n  stop\n", "f:", "stop", "y", "lines 63, 65:"),
    "the same, in the branch before an else": ("f.txt", "if a:\n  stop\nelse:\n  stop\n", "if a:", "stop", "y", "lines 2, 4:"),
    "many ends": ("f.txt", "f:\n" + "  a\n" * 12, "f:", "a", "y", "11, 12, 13:"),
    "no end gives code that parses": ("a.go", GO, "func f(", "}", "func f( {", "could end at lines 6, 8"),
    "the block's end has more on its line": ("a.js", "if (a) {\n  if (b) {\n  }\n} c();\n", "if (a", "}", "d();", "lines 3, 4"),
    "one of several matches is unclear": ("f.txt", "f {\n}\nf {\n  {\n  }\n}\n", "f {", "}", "y", "lines 5, 6:"),
    "the new text lacks its last brace": ("a.go", GO, "func f(", "}", "func f() int {\n\tb()", "lines 6, 8"),
    "only a part of a name": ("a.py", "def f():\n    return r2\n\ndef g():\n    return r\n", "def f(", "return r", "pass", "inside a name, at line 2"),
    "the end of old_string again": ("a.py", "a(1)\nb(1)\n", "a(1)", "(1)", "c()", "lines 1, 2"),
    "an end that leaves an error": ("a.py", "a = [\n    1,\n]\n", "a = ", "1,", "a = 2", "syntax error"),
    "an inner bracket, and more on the line": ("a.py", "x = f(g(1), 2) + h(3)\n", "f(g", ")", "0", "could end at line 1"),
}  # fmt: skip


@pytest.mark.parametrize("name", RIGHT)
def test_right(session, name):
    path, before, old, through, new, after = RIGHT[name]
    target = session.given(before, path)
    text, failed = session.edit(old, new, path, through=through)
    assert not failed and "`through` replaced old line" in text, text
    assert target.read_bytes().decode() == after


@pytest.mark.parametrize("name", REFUSED)
def test_refused(session, name):
    path, before, old, through, new, said = REFUSED[name]
    target = session.given(before, path)
    text, failed = session.edit(old, new, path, through=through, replace_all=before.count(old) > 1)
    assert failed and said in text, text
    assert target.read_bytes().decode() == before


def test_a_part_of_a_name_is_passed_over_within_the_function(session):
    target = session.given("def f():\n    if a:\n        return r_2\n    return r\n", "a.py")
    assert not session.edit("def f(", "pass", "a.py", through="return r").failed
    assert target.read_text() == "pass\n"


def test_the_reply_numbers_the_lines_as_they_were_read(session):
    session.given("a\nb\nc\nd\n")
    edits = [{"old_string": "a", "new_string": "x\ny\nz"}, {"start_at": "b", "through": "d", "new_string": "e"}]
    assert session.call("edit_file", {"path": "f.txt", "edits": edits}).text.endswith("replaced old lines 2-4")


def test_replace_all_takes_each_stretch_once(session):
    target = session.given("a <1 <2> b <3> c\n<4\n5>\n")
    assert not session.edit("<", "-", through=">", replace_all=True).failed
    assert target.read_text() == "a - b - c\n-\n"


def test_no_function_of_the_standard_library_is_cut_wrongly(root):
    """The oracle is Python's own parser. benchmarks/real_edits.py has more functions and languages."""
    outcomes = []
    for name in ("locks", "queues", "futures", "streams", "timeouts", "subprocess"):
        source = Path(asyncio.__file__).with_name(f"{name}.py").read_text("utf-8")
        lines, session = source.split("\n"), Session(root)
        functions = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef)]
        functions = [node for node in functions if source.count(f"def {node.name}(") == 1]
        for node in random.Random(1).sample(functions, min(12, len(functions))):
            put(root, {"a.py": source})
            session.read("a.py", offset=node.lineno, limit=250)
            indent, last = " " * node.col_offset, lines[node.end_lineno - 1].strip()
            outcomes.append(session.edit(f"def {node.name}(", f"def new():\n{indent}    pass", "a.py", through=last))
            new = [f"{indent}def new():", f"{indent}    pass"]
            expected = "\n".join(lines[: node.lineno - 1] + new + lines[node.end_lineno :])
            assert (root / "a.py").read_text("utf-8") == (source if outcomes[-1].failed else expected)
    assert len(outcomes) > 30 and sum(reply.failed for reply in outcomes) <= 0.12 * len(outcomes)

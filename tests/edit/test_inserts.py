"""Edits that retype nothing: `before`, `after`, `append` and `start_at`."""

import pytest

from support import put

CLASS = "class A:\n    # Why.\n    @cached\n    def f(self):\n        return 1\n\n    def g(self):\n        return 1\n"
METHOD = "    def h(self):\n        pass\n"
RIGHT = {
    "beside each match": ("a\nb\na\n", {"after": "a", "replace_all": True}, "x\n", "a\nx\nb\na\nx\n", "as whole lines"),
    "a last line without a break": ("a\n", {"after": "a\n"}, "x", "a\nx", ""),
    "into an empty list": ("a = []\n", {"after": "["}, "\n    1,\n", "a = [\n    1,\n]\n", ""),
    "a line after a line": ("a\nb\n", {"after": "a"}, "x\n", "a\nx\nb\n", "as whole lines"),
    "the same, with the break in front": ("a\nb\n", {"after": "a"}, "\nx", "a\nx\nb\n", ""),
    "after a last line without a break": ("a", {"after": "a"}, "x\n", "a\nx\n", "as whole lines"),
    "within a line": ("f(a)\n", {"after": "f(a"}, ", b", "f(a, b)\n", ""),
    "at the end of a line": ("import a\n", {"after": "import a"}, ", b", "import a, b\n", ""),
    "to the letter": ("v = 1\n", {"after": "v = 1", "verbatim": True}, "0", "v = 10\n", ""),
    "to the letter, in front": ("v\n", {"before": "v", "verbatim": True}, "_", "_v\n", ""),
    "a comment at the end of a line": ("a = 1\n", {"after": "a = 1"}, "  # b", "a = 1  # b\n", ""),
    "lines in the middle of a line": ("f(b)\n", {"before": "b)"}, "a,\n  ", "f(a,\n  b)\n", ""),
    "the same, ending in text": ("f(b)\n", {"before": "b)"}, "a,\n  *", "f(a,\n  *b)\n", ""),
    "two lines that hand the indent on": ("if a:\n  b\n", {"before": "b"}, "x\n  y\n  ", "if a:\n  x\n  y\n  b\n", ""),
    "a plain definition before another": ("def f(): pass\n", {"before": "def f"}, "x = 1\n\n", "x = 1\n\ndef f(): pass\n", ""),
    "beside text whose own indent is not quoted": ("if a:\n  b  = 1\n  c\n", {"after": "b = 1\n  c"}, "  d\n", "if a:\n  b  = 1\n  c\n  d\n", "whitespace"),
    "a line before a line": ("a\nb\n", {"before": "b"}, "x\n", "a\nx\nb\n", ""),
    "before an indented line": ("if a:\n  b\n", {"before": "b"}, "  x\n", "if a:\n  x\n  b\n", "as whole lines"),
    "the same, handing the indent on": ("if a:\n  b\n", {"before": "b"}, "x\n  ", "if a:\n  x\n  b\n", ""),
    "before a line break": ("a\nb\n", {"before": "\nb"}, "\nx", "a\nx\nb\n", ""),
    "in front of a word": ("def f(): pass\n", {"before": "def"}, "async ", "async def f(): pass\n", ""),
    "before an argument": ("f(b)\n", {"before": "b)"}, "a,", "f(a,b)\n", ""),
    "a method before a decorated one": (CLASS, {"before": "def f("}, METHOD + "\n", CLASS.replace("    # Why", METHOD + "\n    # Why"), "above the definition's"),
    "a decorator": (CLASS, {"before": "def f("}, "    @more\n", CLASS.replace("    def f", "    @more\n    def f"), "as whole lines"),
    "a first statement": (CLASS, {"after": "def f(self):"}, "        x()\n", CLASS.replace("f(self):\n", "f(self):\n        x()\n"), "as whole lines"),
    "beside text with other blanks": ("a  = 1\n", {"after": "a = 1"}, "b\n", "a  = 1\nb\n", "different whitespace"),
    "at the end": ("a\n", {"append": True}, "x\n", "a\nx\n", ""),
    "at an end without a break": ("a", {"append": True}, "x\n", "a\nx\n", "started a new line"),
    "in the file's line endings": ("a\r\n", {"append": True}, "x\ny\n", "a\r\nx\r\ny\r\n", ""),
    "in an empty file": ("", {"append": True}, "x\n", "x\n", ""),
    "with the text in append itself": ("a\n", {"append": "x\n"}, None, "a\nx\n", ""),
    "the first match from start_at": (CLASS, {"start_at": "def g", "old_string": "1"}, "2", CLASS[:-2] + "2\n", ""),
    "though more follow": (CLASS, {"start_at": "def f", "old_string": "1"}, "2", CLASS.replace("1", "2", 1), ""),
    "all from start_at": ("x\na\nx\nx\n", {"start_at": "a", "old_string": "x", "replace_all": True}, "y", "x\na\ny\ny\n", ""),
    "start_at as a whole name": ("ab\nx\na\nx\n", {"start_at": "a", "after": "x"}, "y\n", "ab\nx\na\nx\ny\n", "as whole lines"),
    "a match that takes in start_at": ("f(a)\nf(b)\n", {"start_at": "(a", "old_string": "f("}, "g(", "g(a)\nf(b)\n", ""),
    "a loose match only from start_at on": ("x  = 1\ns\nx\t= 1\n", {"start_at": "s", "old_string": "x = 1", "replace_all": True}, "x = 2", "x  = 1\ns\nx\t= 2\n", "whitespace"),
    "a loose match on the line of start_at": ("if a:\n\tb = 1\n", {"start_at": "b =", "old_string": "    b = 1"}, "    b = 2", "if a:\n\tb = 2\n", "whitespace"),
    "an exact match before a loose one": ("s\nx = 1\nx  = 1\n", {"start_at": "s", "old_string": "x = 1"}, "x = 2", "s\nx = 2\nx  = 1\n", ""),
    "the first of two on one line": ("s(x, x)\n", {"start_at": "s", "old_string": "x"}, "y", "s(y, x)\n", ""),
    "not one that ends before start_at": ("x(s, x)\n", {"start_at": "(s", "old_string": "x"}, "y", "x(s, y)\n", ""),
    "a loose match at the very end": ("s\nx  = 1", {"start_at": "s", "old_string": "x = 1"}, "x = 2", "s\nx  = 2", "whitespace"),
    "start_at as the start of a name": ("_a\nx\na\nx\n", {"start_at": "a", "old_string": "x"}, "y", "_a\nx\na\ny\n", "whole name"),
    "a near match before a far exact one": ("def s():\n  x  = 1\nx = 1\n", {"start_at": "def s", "old_string": "x = 1"}, "x = 2", "def s():\n  x  = 2\nx = 1\n", "whitespace"),
    "an exact match before a nearer one in the same function": ("def s():\n  x  = 1\n  x = 1\n", {"start_at": "def s", "old_string": "x = 1"}, "x = 2", "def s():\n  x  = 1\n  x = 2\n", ""),
}  # fmt: skip
REFUSED = {
    "a statement that would leave its function": ("def f():\n    x = 1\n", {"after": "x = 1"}, "\ndone.set()", "its indent"),
    "a function that would keep a decorator": ("a\n@login\ndef f(): ...\n", {"before": "def f"}, "def g(): ...\n# F\n", "part a definition"),
    "a line without its break": ("a\nb\n", {"after": "a\n"}, "x", "would join"),
    "lines that lack their last break": ("a\nb\n", {"before": "b"}, "x\ny", "would join"),
    "a line after the start of a line": ("a = 1\nb\n", {"after": "a ="}, "x\n", "would split"),
    "a line before the end of a line": ("a = 1\n", {"before": "= 1"}, "x\n", "would split"),
    "a method after the start of another": (CLASS, {"after": "def f("}, "\n" + METHOD, "would split"),
    "a statement among the arguments": ("f(a)\n", {"after": "f(a"}, "\nb = 1", "syntax error"),
    "a near match and a far exact one, in no definition": ("s\nx  = 1\nx = 1\n", {"start_at": "s", "old_string": "x = 1"}, "x = 2", "at lines 2, 3"),
    "a line or a part of one": ("import a\n", {"after": "import a"}, "import b", "would join"),
    "the same, indented": ("if a:\n  b\n", {"after": "b"}, "  c", "would join"),
    "the same, in front": ("import a\n", {"before": "import a"}, "import b", "would join"),
    "the same, as the start of a body": ("if a:\n  b\n", {"after": "if a:"}, "  c", "would join"),
    "a split line": ("import a.b\n", {"after": "import a"}, "\nimport c", "would split"),
    "no indent for an indented place": ("if a:\n  b\n", {"before": "b"}, "c\n", "its indent"),
    "another indent than the file's": ("if a:\n\tb\n", {"after": "    b"}, "    c\n", "`after` matches only with other indentation"),
    "twins": ("a\na\n", {"before": "a"}, "x\n", "before matches 2 times"),
    "a miss": ("alpha\n", {"after": "alpah"}, "x\n", "after was not found in a.py"),
    "twins for start_at": ("a\nb\na\nb\n", {"start_at": "a", "old_string": "b"}, "x", "start_at matches 2 times"),
    "a miss for start_at": ("a\n", {"start_at": "zzz", "old_string": "a"}, "x", "start_at was not found"),
    "a match only above start_at": ("a\nb\n", {"start_at": "b", "old_string": "a"}, "x", "not found after start_at"),
}  # fmt: skip


@pytest.mark.parametrize("name", RIGHT)
def test_right(session, name):
    before, arguments, new, after, said = RIGHT[name]
    target = session.given(before, "a.py")
    text, failed = session.call("edit_file", {"path": "a.py", "new_string": new, **arguments})
    assert not failed and (said in text if said else ";" not in text), text
    assert target.read_bytes().decode() == after


@pytest.mark.parametrize("name", REFUSED)
def test_refused(session, name):
    before, arguments, new, said = REFUSED[name]
    target = session.given(before, "a.py")
    text, failed = session.call("edit_file", {"path": "a.py", "new_string": new, **arguments})
    assert failed and said in text, text
    assert target.read_bytes().decode() == before


@pytest.mark.parametrize("place", [{"before": "last"}, {"after": "last"}, {"append": True}])
def test_an_insert_needs_a_read_like_any_edit(session, root, place):
    put(root, {"f.txt": "first\nlast\n"})
    arguments = {"path": "f.txt", "new_string": "x\n", **place}
    text, failed = session.call("edit_file", arguments)
    assert failed and "has not been read" in text and "last" in text
    assert session.call("edit_file", arguments).text.startswith("Edited")


def test_start_at_does_not_reach_a_twin_that_was_not_shown(session, root):
    put(root, {"f.txt": "one\nx = 1\n" + "-\n" * 20 + "two\nx = 2\n"})
    session.read(limit=2)
    text, failed = session.edit("x = 2", "x = 3", start_at="one")
    assert failed and "`start_at`" in text and "two" in text


SUITE = "test('outer', (t) => {\n  t.test('a', () => {\n    a()\n  })\n\n  t.test('b', () => {\n    b()\n  })\n})\n"
CASE = "  t.test('new', () => {\n    c()\n  })\n"
NESTED = {
    "before a test case within another": ("a.js", SUITE, {"before": "  t.test('b'"}, CASE + "\n", "  t.test('b'"),
    "before a short function within another": ("a.py", "def f():\n    x()\n    def g(): pass\n", {"before": "    def g"}, "    y()\n\n", "    def g"),
    "before a field": ("a.py", "class A:\n    x = 1\n    y = 2\n", {"before": "    y ="}, "    z = 3\n\n", "    y ="),
    "before a key": ("a.toml", "[t]\nx = 1\ny = 2\n", {"before": "y ="}, "z = 3\n\n", "y ="),
    "after a heading": ("a.md", "# A\n\n    code\n\ntext\n", {"after": "# A\n"}, "new\n", "\n    code"),
}  # fmt: skip


@pytest.mark.parametrize("name", NESTED)
def test_an_insert_is_not_moved_to_the_edge_of_what_holds_its_anchor(session, name):
    path, before, place, new, follows = NESTED[name]
    target = session.given(before, path)
    assert not session.call("edit_file", {"path": path, "new_string": new, **place}).failed
    assert target.read_bytes().decode() == before.replace(follows, new + follows)


@pytest.mark.parametrize("place", [{"after": "a"}, {"before": "b"}, {"old_string": "b", "through": "z"}])
def test_a_refusal_names_its_file(session, place):
    session.given("a\nb\na\n", "named.txt")
    text, failed = session.call("edit_file", {"path": "named.txt", "new_string": "x", **place})
    assert failed and text.count("named.txt") == 1

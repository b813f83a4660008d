"""An edit that is taken to the letter must not cut a definition off from its decorators, its comment or its body."""

import ast
import random

import pytest

from support import REPOSITORY

ADMIN = "import a\n\n@route\n@login\ndef admin():\n    return 1\n"
NEW = "def health():\n    return 2\n"
TESTS = "use a;\n#[test]\nfn a() {\n}\n"
NESTED = "function f() {\n  if (a) {\n  }\n}\n"
# The file's name and text, the place, the new text, and the text that it must end up in front of.
PLACED = {
    "below a comment that opens the file": ("a.rb", "# frozen\nclass A\nend\n", {"before": "class A"}, "require 'a'\n", "class A"),
    "below a licence, above a decorator": ("a.py", "# MIT\n@route\ndef a():\n    pass\n", {"before": "def a"}, NEW, "@route"),
    "above Javadoc and an annotation": ("a.java", "class A {\n  /** F. */\n  @Test\n  void f() {\n  }\n}\n", {"before": "  void f"}, "  void g() {}\n", "  /** F"),
    "above Rust's doc comment": ("a.rs", "use a;\n/// F.\nfn f() {\n}\n", {"before": "fn f"}, "fn g() {}\n", "/// F"),
    "a statement under its comment": ("a.js", "a();\n// Later\nb();\n", {"before": "b()"}, "c();\n", "b()"),
    "a heading under a heading": ("a.md", "# A\n- a\n", {"after": "# A\n"}, "## B\n", "- a"),
    "above decorators, with no blank line": ("a.py", ADMIN, {"before": "def admin"}, NEW, "@route"),
    "above all decorators, when the second is quoted": ("a.py", ADMIN, {"before": "@login"}, NEW, "@route"),
    "above a field's attribute": ("a.rs", "struct A {\n    #[skip]\n    b: u8,\n}\n", {"before": "    b:"}, "    a: u8,\n", "    #[skip]"),
    "above a doc comment": ("a.go", "package a\n\n// F does.\nfunc F() {}\n", {"before": "func F"}, "func G() {}\n", "// F"),
    "a decorator of several lines stays at the name": ("a.py", ADMIN, {"before": "def admin"}, "@more(\n    1,\n)\n", "def admin"),
    "a function that takes over an attribute and writes it anew": ("a.rs", TESTS, {"before": "fn a"}, "fn b() {\n}\n\n#[test]\n", "fn a"),
    "a directive at the top of a body": ("a.c", "void f(void) {\n    a();\n}\n", {"after": "(void) {\n"}, "#ifdef A\n    b();\n#endif\n", "    a()"),
    "above a statement's attribute": ("a.rs", "use a;\n#[cfg(test)]\nuse b;\n", {"before": "use b"}, "use c;\n", "#[cfg"),
    "a line that opens a block for those below": ("a.py", "def f():\n    a()\n    b()\n", {"before": "    b()"}, "def g():\n", "    b()"),
    "a last case": ("a.go", "func f() {\n\tswitch a {\n\tcase 1:\n\t\tb()\n\t}\n}\n", {"after": "b()\n"}, "\tcase 2:\n\t\tc()\n", "\t}"),
    "a key at the top of a table": ("a.toml", "[a]\nx = 1\n", {"after": "[a]\n"}, "z = 3\n", "x = 1"),
    "a constant under its group's comment": ("a.py", "a()\n# Sizes\nB = 2\n", {"after": "# Sizes\n"}, "A = 1\n", "B = 2"),
}  # fmt: skip
# The file's name and text, the arguments, and what the refusal says.
REFUSED = {
    "a value under a doc comment, which may head a group": ("a.js", "a();\n/** Exports. */\nexports.b = b;\n", {"before": "exports.b", "new_string": "exports.c = c;\n"}, "part a definition"),
    "a table at the top of a table": ("a.toml", "[a]\nx = 1\n\n[b]\n", {"after": "[a]\n", "new_string": "\n[c]\nz = 3\n"}, "cut the lines below"),
    "a key above a list that is not indented": ("a.yml", "a:\n- 1\nb: 2\n", {"after": "a:\n", "new_string": "c:\n- 3\n"}, "cut the lines below"),
    "a function above another's brace": ("a.php", "<?php\nfunction f()\n{\n}\nf();\n", {"after": "function f()\n", "new_string": "function g()\n{\n}\n"}, "cut the lines below"),
    "a function below another's first line": ("a.py", ADMIN, {"after": "@login\ndef admin():\n", "new_string": NEW}, "cut the lines below"),
    "a function below a plain comment, which may be a heading": ("a.py", "a = 1\n# Pages\ndef b():\n    pass\n", {"before": "def b", "new_string": NEW}, "part a definition"),
    "after a decorator": ("a.py", ADMIN, {"after": "@login\n", "new_string": NEW}, "part a definition"),
    "a statement that lacks its indent": ("a.py", ADMIN, {"after": "admin():\n", "new_string": "x = 1\n"}, "cut the lines below"),
    "a step that would take another's keys": ("a.yml", "- name: a\n  run: b\n", {"after": "name: a\n", "new_string": "- name: c\n"}, "cut the lines below"),
    "a function after an inner brace": ("a.js", NESTED, {"start_at": "function f", "after": "}\n", "new_string": "function g() {}\n"}, "cut the lines below"),
    "a method that lacks its indent": ("a.py", "class A:\n    a = 1\n    b = 2\n", {"after": "a = 1\n", "new_string": NEW}, "cut the lines below"),
    "a function that would take in a method": ("a.py", "class A:\n    a = 1\n    def b(self): pass\n", {"before": "    def b", "new_string": NEW}, "cut the lines below"),
    "a function after a comment in a body": ("a.py", "def a():\n    b()\n    # step\n    c()\n", {"after": "# step\n", "new_string": NEW}, "cut the lines below"),
    "a comment that would swallow a line": ("a.py", ADMIN, {"before": "    return 1", "new_string": "    # Give it back."}, "would join"),
    "a name with a dot in front": (".gitignore", "dist\n", {"after": "dist", "new_string": ".env"}, "would join"),
    "an indented item": ("a.md", "- a\n", {"after": "- a", "new_string": "  - b"}, "would join"),
    "a twin with a deeper indent": ("a.py", "def f():\n    if a:\n        b()\n    b()\n", {"start_at": "def f", "old_string": "    b()", "new_string": "    c()"}, "lines 3, 4"),
    "a twin inside a longer name": ("a.py", "def f():\n    max_n = 1\n    n = 1\n", {"start_at": "def f", "old_string": "n = 1", "new_string": "n = 2"}, "lines 2, 3"),
    "the next function's decorator": ("a.py", ADMIN + "\n@login\n" + NEW, {"start_at": "def admin", "old_string": "@login\n", "new_string": ""}, "not found in the definition"),
    "the start of a function's last line": ("a.py", "def f():\n    return a + 1\n", {"old_string": "def f(", "through": "return a", "new_string": "def f():\n    return 5"}, "end of its line"),
    "an indent that would be doubled": ("a.yml", "a:\n  b:\n    x: 1\n  c: 2\n", {"old_string": "c: 2", "new_string": "  c: 3"}, "depth of new_string"),
}  # fmt: skip


@pytest.mark.parametrize("name", PLACED)
def test_placed(session, name):
    path, before, place, new, follows = PLACED[name]
    target = session.given(before, path)
    text, failed = session.call("edit_file", {"path": path, "new_string": new, **place})
    assert not failed, text
    assert target.read_bytes().decode() == before.replace(follows, new + follows)


@pytest.mark.parametrize("name", REFUSED)
def test_refused(session, name):
    path, before, arguments, said = REFUSED[name]
    target = session.given(before, path)
    text, failed = session.call("edit_file", {"path": path, **arguments})
    assert failed and said in text, text
    assert target.read_bytes().decode() == before


def test_through_says_when_the_rest_of_its_line_stays(session):
    target = session.given("One is\nhere. Two.\n", "a.md")
    assert "kept the rest of the line" in session.edit("One", "Gone.", "a.md", through="here.").text
    assert target.read_bytes() == b"Gone. Two.\n"


def test_a_comma_ends_the_quoted_line(session):
    target = session.given('[\n  "a"\n]\n', "a.json")
    assert not session.call("edit_file", {"path": "a.json", "after": '"a"', "new_string": ',\n  "b"\n'}).failed
    assert target.read_bytes() == b'[\n  "a",\n  "b"\n\n]\n'


def test_copied_numbers_are_dropped_from_what_is_appended(session):
    before = "".join(f"v{n}\n" for n in range(1, 13))
    target = session.given(before)
    assert not session.call("edit_file", {"path": "f.txt", "append": True, "new_string": "v9\n10|v10\nv11\n"}).failed
    assert target.read_bytes().decode() == before + "v9\nv10\nv11\n"


def functions_of(source):
    return [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef)]


@pytest.mark.parametrize("module", ["text/lines.py", "syntax/tree.py"])
def test_a_function_put_beside_any_other_leaves_each_as_python_parsed_it(session, module):
    source = (REPOSITORY / "codex_file_tools" / module).read_text(encoding="utf-8")
    lines, chance = source.split("\n"), random.Random(module)
    original = {ast.dump(node) for node in functions_of(source)}
    unique = [node for node in functions_of(source) if source.count(lines[node.lineno - 1]) == 1]
    unique = [node for node in unique if node.end_lineno > node.lineno]
    assert any(node.decorator_list for node in unique)
    for node in unique:
        indent = " " * node.col_offset
        new = f"{indent}def added():\n{indent}    pass\n" + chance.choice(["", "\n"])
        target, anchor = session.given(source, "a.py"), lines[node.lineno - 1]
        assert session.call("edit_file", {"path": "a.py", "after": anchor, "new_string": new}).failed
        reply = session.call("edit_file", {"path": "a.py", "before": anchor, "new_string": new})
        assert not reply.failed, reply.text
        assert original < {ast.dump(one) for one in functions_of(target.read_bytes())}

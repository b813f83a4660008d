"""The reply says when an edit defines a name a second time in one scope."""

import pytest

# The file's name, and its text with the new part between « and ».
REPEATED = [
    ("a.py", "def x():\n    pass\n«def x():\n    return 1\n»"),
    ("a.py", "class A:\n    @mark\n    def x(self): ...\n«    def x(self): ...\n»"),
    ("a.py", "x = 1\n«x = 2\n»"),
    ("a.py", "d = {\n    'x': 1,\n«    \"x\": 2,\n»}\n"),
    ("a.js", "function x() {}\n«export const x = () => 1\n»"),
    ("a.ts", "class A {\n  x() {}\n«  async x() {}\n»}\n"),
    ("a.go", "package a\nfunc (a A) x() {}\n«func (a *A) x() {}\n»"),
    ("a.rs", "#[test]\nfn x() {}\n«#[test]\nfn x() {}\n»"),
    ("a.rb", "class A\n  def x\n  end\n«  def x\n  end\n»end\n"),
    ("a.java", "class A {\n  void x(int a) {}\n«  void x(int a) { b(); }\n»}\n"),
    ("a.sh", "x() {\n  a\n}\n«x() {\n  b\n}\n»"),
    ("a.lua", "function x() end\n«function x() end\n»"),
    ("a.json", '{«"x": 2, »"x": 1}\n'),
    ("a.yml", "a:\n  x: 1\n«  x: 2\n»"),
    (".env", "x=1\n«x=2\n»"),
    ("a.ini", "[a]\nx = 1\n«x = 2\n»"),
]
ALLOWED = [
    ("a.py", "class A:\n    def x(self): ...\n«class B:\n    def x(self): ...\n»"),
    ("a.py", "«@overload\ndef x(a: int): ...\n»def x(a): ...\n"),
    ("a.py", "class A:\n    @property\n    def x(self): ...\n«    @x.setter\n    def x(self, a): ...\n»"),
    ("a.py", "if a:\n    def x(): ...\n«else:\n    def x(): ...\n»"),
    ("a.py", "x = [1]\n«x = x + [2]\n»"),
    ("a.py", "a.x = 1\n«b.x = 2\n»"),
    ("a.py", "def f():\n    x = 1\n«    x = 2\n»"),
    ("a.py", "def x(): ...\ndef x(«a»): ...\n"),
    ("a.js", "class A {\n  get x() {}\n«  set x(a) {}\n»}\n"),
    ("a.ts", "«function x(a: string): void\n»function x(a) {}\n"),
    ("a.go", "package a\nfunc (a A) x() {}\nfunc init() {}\n«func (b B) x() {}\nfunc init() {}\n»"),
    ("a.rs", "struct X;\n«impl X {}\n»"),
    ("a.rs", "#[cfg(unix)]\nfn x() {}\n«#[cfg(windows)]\nfn x() {}\n»"),
    ("a.java", "class A {\n  int x;\n  void x(int a) {}\n«  void x(long a) {}\n»}\n"),
    ("a.c", "«void x(void);\n»void x(void) {}\n"),
    ("a.css", "a {\n}\n«a {\n}\n»"),
    ("a.json", '[{"x": 1}«, {"x": 2}»]\n'),
    ("a.yml", "- x: 1\n«- x: 2\n»"),
    ("a.toml", "[[bin]]\nx = 1\n«[[bin]]\nx = 2\n»"),
    ("a.ini", "[a]\nx = 1\n«[b]\nx = 2\n»"),
]


def reply_to(session, path, marked):
    head, new, tail = marked.replace("»", "«").split("«")
    session.given(head + tail, path)
    text, failed = session.edit(head + tail, head + new + tail, path)
    assert not failed, text
    return text


@pytest.mark.parametrize(("path", "marked"), REPEATED)
def test_a_second_definition_is_named(session, path, marked):
    assert "more than once in one scope: `x` (line" in reply_to(session, path, marked)


@pytest.mark.parametrize(("path", "marked"), ALLOWED)
def test_a_name_may_come_again(session, path, marked):
    assert ";" not in reply_to(session, path, marked)

"""Names, strings, doubt and bounds."""

import random

import pytest

from codex_file_tools.syntax import Kind, added_error, structure
from codex_file_tools.syntax.languages import LANGUAGES
from codex_file_tools.text.document import Document


def load(name, text):
    return Document.from_utf8(text.encode(), name)


@pytest.mark.parametrize(
    ("name", "text", "parents"),
    [
        ("a.py", "class A:\n  class B:\n    def run(self): ...", ("A", "B")),
        ("a.go", "package a\nfunc (c *Cart[T]) run() {}", ("Cart",)),
        ("a.rs", "impl<T> Job for Cart<T> {\n  fn run() {}\n}", ("Cart",)),
        ("a.cc", "namespace n {\nint &Cart::run() {}\n}", ("n", "Cart")),
        ("a.ts", "class Cart {\n  /* é */ run = () => {}\n}", ("Cart",)),
        ("a.js", "Cart.prototype.run = function () {}", ("Cart",)),
        ("a.java", "class Cart {\n  void run() {}\n}", ("Cart",)),
        ("a.cs", "class Cart {\n  void run() {}\n}", ("Cart",)),
        ("a.rb", "module Cart\n  def run\n  end\nend", ("Cart",)),
        ("a.php", "<?php class Cart {\n  function run() {}\n}", ("Cart",)),
        ("a.swift", "extension Cart {\n  func run() {}\n}", ("Cart",)),
        ("a.kt", "class Cart {\n  fun run() {}\n}", ("Cart",)),
        ("a.scala", "object Cart {\n  def run() = 1\n}", ("Cart",)),
        ("a.lua", "function Cart:run() end", ("Cart",)),
        ("a.sql", "CREATE FUNCTION cart.run() AS 'x';", ("cart",)),
    ],
)
def test_a_method_has_its_name_and_parents(name, text, parents):
    document = load(name, text + "\n")
    line = document.line_at(text.index("run"))
    column = document.lines[line].index("run")
    assert structure(document).header(line)[:3] == (range(column, column + 3), Kind.FUNCTION, parents)


@pytest.mark.parametrize(
    ("name", "text", "inside"),
    [
        ("a.py", 'a = """\n  b\n"""\nc = 1', [1, 2]),
        ("a.js", "a = `\n${f(\n  1)}\n`\nb", [1, 3]),
        ("a.sh", "cat <<EOF\n  b\nEOF\nc", [1, 2]),
        ("a.rb", "a = <<~EOS\n  b\nEOS\nc", [1, 2]),
        ("a.yml", "a: |\n  b\n  c\nd: 1", [1, 2]),
        ("a.pl", "print <<END;\n  b\nEND\nc", [1, 2]),
    ],
)
def test_lines_inside_strings(name, text, inside):
    document = load(name, text + "\n")
    assert list(filter(structure(document).inside_string, range(len(document.lines)))) == inside


def test_a_guess_is_marked():
    assert not structure(load("a.js", "function f() {\n  a(;\n}\n")).around(1).is_sure
    assert not structure(load("a.zig", "fn f() void {\n  a();\nb();\n}\n")).around(0).is_sure
    assert structure(load("a.zig", "fn f() void {\n  a();\n}\n")).around(0).is_sure


def test_a_hit_far_up_in_a_long_comment_does_not_walk_to_the_statement():
    assert structure(load("a.sql", "-- a\n" * 1000 + "SELECT 1;\n")).around(5).lines == range(5, 6)


def test_a_long_section_gives_the_list_item():
    document = load("CHANGELOG.md", "# 1.0\n" + "- one\n  more\n" * 30)
    assert structure(document).around(12).lines == range(11, 13)


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.yml", "- " * 300 + "a"), ("a.java", "a<" * 9000), ("a.sh", "a |\n" * 9000), ("a.py", "a\n" * 40_000)],
    ids=["deep", "generics", "pipes", "long"],
)
def test_what_would_overwhelm_a_grammar_gets_the_fallback(name, text):
    found = structure(load(name, text))
    assert not found.has_grammar and 0 in found.around(0).lines


@pytest.mark.parametrize("suffix", [*(min(language.files) for language in LANGUAGES), ".sql", ".md", ".rst", ".txt"])
def test_any_text_gets_an_answer_that_holds_the_hit(suffix):
    pieces = [*"(){}[]\"'`#:=;,\n\n\n\n\té\0", "  ", "a", "def f", "class A", "end", "/*", "*/", "<<<<<<< a\n", "---"]
    chance = random.Random(suffix)
    for _ in range(25):
        before, after = (load("a" + suffix, "".join(chance.choices(pieces, k=40))) for _ in range(2))
        found, lines = structure(after), range(len(after.lines))
        for line in lines:
            block = found.around(line).lines
            assert line in block and block.stop <= len(lines)
            found.header(line)
        assert all(line in lines for line, _, _ in found.outline(lines))
        problem = added_error(before, after)
        assert problem is None or problem.line in lines


@pytest.mark.parametrize("line", range(7))
def test_a_data_driven_case_runs_to_the_next_case(line):
    case = "[case testA]\n[x] = f()\n\n[file a.py]\ndef f(): ...\n[out]\nerror\n"
    assert structure(load("a.test", f"{case}\n-- More\n[case testB]\nb\n")).around(line).lines == range(7)

"""`find`: whole definitions, and nothing left out in silence."""

import pytest

from codex_file_tools.read import tuning
from support import Session, put

CARTS = """\
class Cart:
    def total(self):
        return 'of cart'


class Order(Cart):
    def total(self):
        return 'of order'


class Gift(Order):
    pass
"""


def function(name, length, last="pass"):
    return f"def {name}():\n" + "    a = 1\n" * (length - 2) + f"    {last}\n"


def test_a_definition_longer_than_a_page_comes_whole(session, root):
    put(root, {"m.py": function("f", 900, "return 'end'") + function("g", 3)})
    text = session.read("m.py", find="def f").text
    assert text.endswith("900|    return 'end'")
    assert len(text.split("\n")) == 901


def test_a_text_in_a_long_function_gives_the_part_at_the_hit(root):
    put(root, {"m.py": function("f", 302, "needle") + "    a = 1\n" * 300})
    text = Session(root, page_bytes=2_000).read("m.py", find="needle").text
    assert "302|    needle" in text
    assert text.startswith("[m.py]\n1|def f():\n[in f 1-602]\n282|") and text.endswith(
        "320|    a = 1\n    a = 1\n    a = 1"
    )


def test_a_long_function_is_folded_to_the_lines_that_lead_to_the_hit(session, root):
    filler = "            a = 1\n" * 100
    put(root, {"m.py": f"def f(\n    x,\n):\n    b = 2\n    for y in x:\n        if y:\n{filler}            needle\n"})
    text = session.read("m.py", find="needle").text
    assert text.startswith("[m.py]\n1|def f(\n5|    for y in x:\n        if y:\n[in f 1-107]\n87|")


def test_a_named_definition_that_is_longer_than_a_reply_gives_its_start_and_its_range(root):
    put(root, {"m.py": function("f", 900)})
    text = Session(root, page_bytes=2_000).read("m.py", find="def f").text
    assert text.startswith("[m.py]\n[in f 1-900]\n1|def f():") and "100|" in text


def test_a_long_class_is_folded_to_its_members(session, root):
    methods = "".join(f"    def m{n}(self):\n" + "        a = 1\n" * 80 for n in range(5))
    put(root, {"m.py": f"class Big:\n{methods}\n\ndef small():\n    return 'small'\n"})
    text = session.read("m.py", find=["class Big", "def small"]).text
    assert "return 'small'" in text
    assert text.startswith("[m.py]\n[in Big 1-406]\n1|class Big:\n    def m0(self):\n…\n83|    def m1(self):\n164|")


def test_definitions_that_do_not_fit_are_named(root):
    put(root, {name: function("run", 100) for name in ("a.py", "b.py")})
    text = Session(root, page_bytes=2_000).read(".", find="def run").text
    assert "[b.py]\n[in run 1-100]\n1|def run():" in text and text.count("    pass") == 1


@pytest.mark.parametrize("term", ["Order.total", "Order::total", "Order#total", "def Order.total(", "shop.Order.total"])
def test_a_method_of_one_class(session, root, term):
    put(root, {"shop.py": CARTS})
    assert (
        session.read(".", find=term).text == "[shop.py]\n[in Order]\n7|    def total(self):\n        return 'of order'"
    )


def test_methods_of_one_name_say_their_class(session, root):
    put(root, {"shop.py": CARTS})
    text = session.read("shop.py", find="def total").text
    assert "[in Cart]\n2|" in text and "[in Order]\n7|" in text


def test_an_inherited_method_is_found_in_other_classes(session, root):
    put(root, {"shop.py": CARTS})
    text = session.read("shop.py", find="Gift.total").text
    assert "[in Order]\n7|    def total(self):\n        return 'of order'" in text
    assert text.endswith('[no "Gift.total"; shown is that name in other classes]')


def test_a_dotted_text_that_occurs_is_not_taken_for_a_method_of_another_class(session, root):
    put(root, {"shop.py": CARTS, "use.py": "print(basket.total)\n"})
    assert session.read(".", find="basket.total").text == "[use.py]\n1|print(basket.total)"


@pytest.mark.parametrize("term", ["func Get", "Mux.Get"])
def test_a_go_method_without_its_receiver(session, root, term):
    put(root, {"m.go": "package m\n\nfunc (m *Mux) Get() int {\n\treturn 1\n}\n\nfunc GetAll() int {\n\treturn 2\n}\n"})
    text = session.read(".", find=term).text
    assert "return 1" in text and "return 2" not in text


def test_the_start_of_a_name_gives_each_definition(session, root):
    put(root, {f"t{n}.py": function(f"test_fee_{n}", 15, f"return {n}") for n in range(8)})
    text = session.read(".", find="def test_fee").text
    assert all(f"return {n}" in text for n in range(8))


def test_a_folder_gives_the_definition_and_for_a_bare_name_its_uses(session, root):
    put(root, {
        "a.py": function("caller", 90, "return total(a)") + "def subtotal():\n    return totals\n",
        "z/lib.py": "def total(x):\n    return x\n",
        "ignored.py": "def total(): ...\n",
        ".gitignore": "ignored.py\n",
        "blob.bin": b"\0\1total",
    })  # fmt: skip
    text = session.read(".", find="total").text
    assert text == (
        "[a.py]\n[in caller 1-90]\n84|" + "    a = 1\n" * 6 + "90|    return total(a)\n"
        "[z/lib.py]\n1|def total(x):\n    return x\n"
        "[longer names: subtotal, totals]"
    )
    assert session.read(".", find="def total").text == "[z/lib.py]\n1|def total(x):\n    return x"
    assert not session.write("gone\n", "z/lib.py").failed
    assert session.write("gone\n", "a.py").failed


def test_uses_past_the_allowance_are_counted_by_file(session, root):
    put(root, {"lib.py": function("thing", 2), **{f"m{n:02}.py": "use(thing)\n" * 5 for n in range(20)}})
    text = session.read(".", find="thing").text
    assert text.count("use(thing)") == tuning.USES
    assert "[94 more matching lines in m06.py (5), " in text


def test_a_definition_in_source_comes_whole_and_one_in_a_test_as_a_line(session, root):
    put(root, {"tests/fake.py": function("run", 3, "fake"), "z.py": function("run", 3, "real")})
    text = session.read(".", find="def run").text
    assert text == "[z.py]\n1|def run():\n    a = 1\n    real\n[tests/fake.py]\n[in run 1-3]\n1|def run():"


def test_many_hits_are_all_shown_but_not_with_whole_definitions(session, root):
    put(root, {"m.py": "".join(function(f"f{n}", 50, "needle") for n in range(8))})
    text = session.read("m.py", find="needle").text
    hits = [f"[in f{n} {50 * n + 1}-{50 * n + 50}]\n{50 * n + 50}|    needle" for n in range(8)]
    assert text == "\n".join(["[m.py]", *hits])


def test_text_is_literal_and_found_in_any_encoding(session, root):
    russian = "// Проверка остатка товара на складе\n"
    put(root, {"a.c": russian.encode("cp1251"), "b.c": russian.encode("utf-16"), "c.c": "x = --flag(.*)\r\ny\r\n"})
    text = session.read(".", find=["остатка", "--flag(.*)\ny"]).text
    assert all(f"[{name}.c]" in text for name in "abc")


def test_each_miss_is_named_with_near_names(session, root):
    put(root, {"a.py": function("compute_total", 2)})
    text = session.read(".", find=["def compute_totel", "pass", "zzz"]).text
    assert text.endswith('[no "def compute_totel", "zzz"; near names: compute_total]')


@pytest.mark.parametrize("term", ["alpha|gamma", "ALPHA"])
def test_a_missed_text_gets_no_second_reading(session, root, term):
    put(root, {"f.txt": "alpha\n"})
    text = session.read(find=term).text
    assert text.startswith(f'[no "{term}" in f.txt') and "\n" not in text


def test_a_guessed_end_is_said_to_be_one(session, root):
    put(root, {"a.unknown": "proc f {\n  a\nstray\n  b\n}\n"})
    assert "[unsure where this definition ends]" in session.read("a.unknown", find="proc f").text


def test_offset_and_limit_confine_a_search(session, root):
    put(root, {"f.txt": "".join(f"row {n}\n\n" for n in range(1, 50))})
    text = session.read(find=["row", "row 40"], offset=5, limit=4).text
    assert [line for line in text.split("\n") if "|" in line] == ["5|row 3", "7|row 4"]
    assert '[no "row 40" in those lines]' in text


def test_limit_alone_bounds_the_reply(session, root):
    put(root, {"m.py": "\n" * 100 + function("f", 40, "end")})
    text = session.read("m.py", find="def f", limit=3).text
    assert text == "[m.py]\n[in f 101-140]\n101|def f():\n    a = 1\n    a = 1\n[no room for m.py:104-140]"


def test_a_rare_text_and_a_definition_survive_a_common_text(session, root, monkeypatch):
    monkeypatch.setattr(tuning, "MAX_FILES", 10)
    put(root, {f"a{n:02}.py": "use(common)\n" * 400 for n in range(30)})
    put(root, {"y.py": "use(common)\n" * 400 + function("common", 2, "return 'it'"), "z.py": "use(rare)\n"})
    text = session.read(".", find=["common", "rare"]).text
    assert "use(rare)" in text and "return 'it'" in text
    assert "[over " in text


def test_a_file_too_large_for_a_folder_search_is_named(session, root, monkeypatch):
    monkeypatch.setattr(tuning, "MAX_FOUND_FILE_BYTES", 100)
    put(root, {"big.txt": "needle\n" * 50, "small.txt": "needle\n"})
    text = session.read(".", find="needle").text
    assert text == "[small.txt]\n1|needle\n[may match too, but too large or too many to search: big.txt]"


def test_each_text_gets_a_part_of_a_huge_line(session, root):
    put(root, {"f.txt": ("0," * 3_000).join(f"key{n}" for n in range(7)) + ",rare"})
    text = session.read(find=["key", "rare"]).text
    assert "key0" in text and "rare" in text and "line clipped" in text and len(text) < 1_000
    assert session.write("gone\n").failed


NOTICE = "// Code generated by tablegen. DO NOT EDIT."


@pytest.mark.parametrize("call", [{"find": "Rate40"}, {"regex": "Rate40"}, {"offset": 30, "limit": 3}])
def test_an_excerpt_of_a_generated_file_says_so(session, root, call):
    rates = "".join(f"func Rate{n}() int {{\n\treturn 1\n}}\n" for n in range(80))
    put(root, {"made.go": f"// Licence\n{NOTICE}\n\n{rates}", "own.go": f"// Reads ids generated by users.\n\n{rates}"})
    assert f"Line 2 says: {NOTICE}]" in session.read("made.go", **call).text
    assert "enerated" not in session.read("own.go", **call).text
    assert session.read("made.go", limit=5).text.count(NOTICE) == 1


@pytest.mark.parametrize(
    ("line", "is_notice"),
    [
        ("# Generated by Django 4.2", True),
        ("/* This file was automatically generated */", True),
        ("// <auto-generated>", True),
        (" * @generated", True),
        ("# generated by a method call, and not by a literal", False),
        ("# These helpers do not modify their arguments.", False),
        ("# Hides auto-generated ids.", False),
    ],
)
def test_what_counts_as_a_notice(session, root, line, is_notice):
    put(root, {"f.txt": f"{line}\n\nneedle\n"})
    assert (line.strip() in session.read(regex="needle").text) == is_notice


def test_a_class_comes_without_a_long_manual_above_it(session, root):
    put(root, {"a.rb": "# Example.\n" * 30 + "class Cop\n  LIMIT = 1\nend\n"})
    assert session.read("a.rb", find="class Cop").text == "[a.rb]\n[in Cop 1-33]\n31|class Cop\n  LIMIT = 1\nend"


def test_a_method_is_found_among_very_many_of_its_name(session, root, monkeypatch):
    monkeypatch.setattr(tuning, "MAX_FILES", 5)
    put(root, {f"m{n}.py": f"class C{n}:\n    def run(self):\n        return {n}\n" for n in range(10, 30)})
    assert session.read(".", find="C29.run").text == "[m29.py]\n[in C29]\n2|    def run(self):\n        return 29"


def test_a_constant_is_found_however_its_sign_is_lined_up(session, root):
    put(root, {"m.rb": "SIZES  = {\n  large: 9,\n}\n"})
    assert session.read(".", find="SIZES =").text == "[m.rb]\n1|SIZES  = {\n  large: 9,\n}"


def test_a_few_uses_come_with_their_short_functions(session, root):
    put(root, {"m.py": "LIMIT = 3\n\n\n" + function("loop", 3, "return LIMIT") + function("other", 2)})
    text = session.read("m.py", find="LIMIT").text
    assert text == "[m.py]\n1|LIMIT = 3\n4|def loop():\n    a = 1\n6|    return LIMIT"


@pytest.mark.parametrize(
    ("name", "source", "text"),
    [
        ("A.java", "class A { A() {\n" + "foo();\n" * 70 + "}\n@Deprecated void foo() { it(); }\n}\n", "A.foo"),
        ("a.ts", "class A {\n  #foo() { it(); }\n}\n", "A.#foo"),
        ("a.go", "package a\nfunc Use() {}\nfunc (e *E) Use() { it(); }\n", "func Use"),
        ("a.rb", "class A\n  def set; end\n  def self.set\n    it();\n  end\nend\n", "def set"),
    ],
)  # fmt: skip
def test_a_definition_is_found_however_it_is_written(session, root, name, source, text):
    put(root, {name: source})
    assert "it();" in session.read(".", find=text).text


def test_a_keyword_does_not_bring_in_a_variable_of_that_name(session, root):
    put(root, {"a.py": function("total", 2), "b.py": "total = 5\n"})
    assert session.read(".", find="def total").text == "[a.py]\n1|def total():\n    pass"


def test_a_class_keeps_its_many_decorators(session, root):
    put(root, {"a.py": "@mark\n" * 25 + "class A:\n    pass\n"})
    assert session.read("a.py", find="class A").text.count("@mark") == 25


def test_a_definition_whose_line_only_mentions_the_name_is_not_taken_for_it(session, root):
    others = "Grid.prototype.map = function (a) {\n  return 1\n}\nfunction make (Grid) {\n  return 2\n}\n"
    put(root, {"a.js": "function Grid () {\n}\n" + others})
    assert session.read("a.js", find="function Grid").text == "[a.js]\n1|function Grid () {\n}"

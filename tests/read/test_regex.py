"""`regex`: the hits of `rg`, each under the name of its function."""

import re
import subprocess

import pytest

from codex_file_tools.read import dialect
from support import put

TEXT = "foo bar\nfoobar\n  Foo(1)\n\nbar\nx = {e}\nZürich 12\na|b\ntab\there\nend foo"


def function(name, length, at, text):
    body = [f"    v{n} = 1\n" for n in range(2, length + 1)]
    body[at - 2] = f"    {text}\n"
    return f"def {name}():\n{''.join(body)}"


def hit_lines(text):
    return [int(number) for number in re.findall(r"^(\d+)\|", text, re.MULTILINE)]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "pattern",
    [
        *("foo", "(?i)^ *foo|BAR$", r"\bfoo\b", r"\<bar", r"foo\>", r"\)\s+bar", r"r[^x]*Foo", "^$", "^", r"\Abar"),
        *(r"[[:upper:]]\w+", r"\p{Lu}ü", r"\x{fc}", r"\d{2}", r"\{e\}", r"a\|b", "[a|]{2}", "(foo|x) (bar|=)"),
        *("[a-z&&[^a-w]]", r"b\th", "foo(?i)BAR|zü", "o{2,}b"),
    ],
)
def test_the_same_lines_as_ripgrep(session, root, pattern, ending):
    put(root, {"f.txt": TEXT.replace("\n", ending), "plain/f.txt": TEXT})
    found = subprocess.run(["rg", "--no-config", "-n", "-e", pattern, "plain/f.txt"], cwd=root, capture_output=True)
    assert found.returncode < 2
    expected = [int(line.partition(b":")[0]) for line in found.stdout.splitlines()]
    assert hit_lines(session.read(".", regex=pattern, context=0, exclude="plain").text) == expected


@pytest.mark.parametrize(
    ("pattern", "lines"), [(r"foo(?!bar)", [1, 10]), (r"(o)\1b", [2]), ("= {e}", [6]), (r"bar\n +Foo", [2])]
)
def test_what_ripgrep_refuses_is_served(session, root, pattern, lines):
    put(root, {"f.txt": TEXT.replace("\n", "\r\n")})
    assert hit_lines(session.read(".", regex=pattern, context=0).text) == lines


def test_a_legacy_file_is_found(session, root):
    put(root, {"a.c": "// Проверка остатка товара на складе\n".encode("cp1251")})
    assert "остатка" in session.read(".", regex=r"(?i)ОСТАТ\w+").text


@pytest.mark.parametrize(
    "pattern",
    ["a(", "*a", "[a", "a{9999999999}", "((a{999}){999}){999}", "(?R)", "(" * 1_500 + ")" * 1_500, "a" * 5_000],
)
def test_a_bad_pattern_is_refused_alone_and_named_in_a_list(session, root, pattern):
    put(root, {"f.txt": "fine\n"})
    text, failed = session.read(regex=pattern)
    assert failed and pattern[:20] in text
    text, failed = session.read(regex=[pattern, "fine"])
    assert not failed and "not valid" in text and "1|fine" in text


def test_a_pattern_that_would_never_end_is_stopped(session, root, monkeypatch):
    monkeypatch.setattr(dialect, "_SECONDS", 0.2)
    put(root, {"f.txt": "a" * 80 + "!b\nfine\n"})
    text = session.read(regex=r"^(a|aa|\w)+$|fine").text
    assert "took too long" in text and "2|fine" in text


def test_each_alternative_that_missed_is_named(session, root):
    put(root, {"f.txt": "alpha\n"})
    assert session.read(regex=["alpha|beta", "g(am|ma)"]).text == '[f.txt]\n1|alpha\n[no "beta", "g(am|ma)"]'


def test_a_gap_is_marked_where_numbers_do_not_show_it(session, root):
    put(root, {"f.txt": "a\nhit\nb\nc\nd\ne\nhit\nf\n"})
    assert session.read(regex="hit", **{"-C": 1}).text == "[f.txt]\n1|a\n2|hit\nb\n…\n6|e\n7|hit\nf"


@pytest.mark.parametrize(
    "arguments",
    [
        {"regex": "ALPHA$", "-i": True, "glob": "*.py"},
        {"find": "ALPHA", "case_sensitive": False, "whole_word": True, "include": ["src/*.{py,js}"]},
        {"pattern": "a.pha$", "regex": True, "glob": "!*.md", "-n": True},
        {"regex": '["alpha$"]', "path": '["src/a.py"]'},
        {"find": "alpha\n", "regex": "^alpha$", "path": "*.py"},
    ],
)
def test_habits_from_other_tools_are_served(session, root, arguments):
    put(root, {"src/a.py": "alpha\n", "b.py": "alphabet\n", "c.md": "alpha\n"})
    assert session.call("read_file", arguments) == ("[src/a.py]\n1|alpha", False)


def test_arguments_without_effect_are_named(session, root):
    put(root, {"f.txt": "alpha\n"})
    assert session.read(".", regex="a", type="py", offset=9).text.startswith("[ignored: type, offset")
    assert session.read(find="alpha", context="to see it").text == "[ignored: context]\n[f.txt]\n1|alpha"
    assert session.read(context=3).text == "[ignored: context]\n[f.txt]\n1|alpha"


@pytest.mark.parametrize("regex", ["name.*TODO", r"M\w+ller", '"[^"]+" '])
def test_a_wildcard_matches_the_letters_of_a_legacy_file_in_a_folder(session, root, regex):
    put(root, {"a.py": '# Größe der Übersicht prüfen\nname = "Müller"  # TODO\n'.encode("cp1252")})
    assert '2|name = "Müller"' in session.read(".", regex=regex).text
